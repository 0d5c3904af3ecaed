# SPDX-License-Identifier: GPL-2.0
"""Lists every Debian package that a make target may come to need.

need() refuses a package that is not listed here, so the lists stay whole.
"""

import os
from collections.abc import Iterable

from ..base.arch import Arch
from ..base.options import chosen_arches
from ..bench.measure import WITH_KUNIT
from ..machines.kernels import (CLANG, DEBUG, LLVM_PACKAGES, MATRIX,
                                STOCK_SERIES, Recipe, stock_packages)
from ..packaging import chroot, deb, override
from . import survey
from .demo import chosen_stock

COCCINELLE = ("coccinelle", "libpython3-dev", "xz-utils")
LIBCLANG = "python3-clang"
LINTERS = ("git", "perl", "sparse", "shellcheck", "flake8", "mypy")
PYTEST = ("python3-pytest", "python3-pytest-xdist")
PYTEST_TARGETS = ("check", "fuzz", "stress", "test", "test-drgn",
                  "test-in-tree", "test-matrix")


def for_guests(arch: Arch) -> list[str]:
    """The judge unpacks the kernel's source, for its parser of results."""
    return [arch.qemu_package, "cpio", "xz-utils"]


def for_kernels(recipes: Iterable[Recipe], stock: bool = True) -> list[str]:
    """What builds and boots these kernels, and by default the stock ones."""
    arches = chosen_arches()
    return [*(p for arch in arches for p in for_guests(arch)),
            *(p for recipe in recipes if recipe.arch in arches
              for p in recipe.packages()),
            *(p for arch in arches for series in STOCK_SERIES if stock
              for p in stock_packages(series, arch))]


def for_campaign() -> list[str]:
    """The guests run a program of the campaign's, which is linked here."""
    return [LIBCLANG, "exfatprogs",
            *(arch.libc_package for arch in chosen_arches())]


def of(target: str) -> list[str]:
    return [*(PYTEST if target in PYTEST_TARGETS else ()), *for_work(target)]


def for_work(target: str) -> list[str]:
    match target:
        case "demo" | "shell":
            series, arch = chosen_stock()
            hardens = target == "demo" or os.environ.get("M")
            return [*stock_packages(series, arch), arch.qemu_package, "cpio",
                    *([LIBCLANG] if hardens else [])]
        case "test":
            return [*for_kernels(DEBUG.values()), *LLVM_PACKAGES, *COCCINELLE,
                    *deb.TOOLS, *chroot.TOOLS, *override.TOOLS, "sparse",
                    *for_campaign()]
        case "check":
            return [*LINTERS, *(p for arch in chosen_arches()
                                for p in DEBUG[arch].packages())]
        case "fuzz":
            return for_kernels([*DEBUG.values(), *CLANG.values()])
        case "stress":
            return for_kernels(DEBUG.values(), stock=False)
        case "campaign":
            return [*for_kernels([]), *for_campaign()]
        case "survey":
            return [*stock_packages(override.own_series(), survey.native()),
                    *chroot.TOOLS, *override.TOOLS, LIBCLANG]
        case "bench":
            return [*for_kernels(WITH_KUNIT.values()), *for_campaign()]
        case "test-matrix":
            return [*for_kernels(MATRIX), LIBCLANG]
        case "test-in-tree":
            return for_kernels(MATRIX)
        case "test-drgn":
            return [*for_kernels(MATRIX), "mmdebstrap", "mount"]
        case "test-debian-13":
            return ["mmdebstrap", "mount"]
        case "htmldocs":
            return ["python3-sphinx", "perl", "xz-utils"]
        case "coccicheck":
            return [*COCCINELLE]
        case _:
            return [*deb.TOOLS]
