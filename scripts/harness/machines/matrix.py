# SPDX-License-Identifier: GPL-2.0
"""Lists the rows of "make test-matrix": each kernel, with its compiler."""

from collections.abc import Callable

from ..base.arch import ARM64, X86_64, Arch
from ..base.options import chosen, chosen_arches
from .compilers import with_newest_gcc, with_oldest_gcc
from .kernels import MATRIX, UBUNTU, Kernel

# Each row has its architecture, and a function that gives its kernel.
ROWS: dict[str, tuple[Arch, Callable[[], Kernel]]] = {
    **{recipe.name.removeprefix("kunit-"): (recipe.arch, recipe.build)
       for recipe in MATRIX},
    "oldest-gcc-x86_64":
        (X86_64, lambda: with_oldest_gcc(UBUNTU[X86_64].build())),
    "newest-gcc-x86_64":
        (X86_64, lambda: with_newest_gcc(UBUNTU[X86_64].build())),
    "newest-gcc-arm64":
        (ARM64, lambda: with_newest_gcc(UBUNTU[ARM64].build())),
}


def chosen_rows() -> list[str]:
    return chosen("ROW", (row for row, (arch, _) in ROWS.items()
                          if arch in chosen_arches()))
