# SPDX-License-Identifier: GPL-2.0
"""Builds kdefer and its clients, outside the checkout."""

import functools
import hashlib
import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ..base.host import CACHE, ROOT, Failure, locked, step
from .kernels import Kernel

# Each checkout builds in its own folder, so that two can run at once.
WORK = CACHE / "work" / hashlib.sha256(bytes(ROOT)).hexdigest()[:8]
SOURCE_NAMES = ("*.[chS]", "Kbuild", "*.mk", "*.awk")
SUITE_FILES = sorted(ROOT.glob("kunit/*/*_test.c"))
# These folders of kunit/ are built with kdefer. The others hold clients, and
# each of those is built as a tree of its own.
SUITE_FOLDERS = sorted({"support", *(f.parent.name for f in SUITE_FILES)})


def sources(folder: Path, patterns: Iterable[str]) -> dict[str, bytes]:
    """The source files that match, by their path in the folder."""
    return {str(path.relative_to(folder)): path.read_bytes()
            for pattern in patterns for path in folder.glob(pattern)
            if any(map(path.match, SOURCE_NAMES))
            and not path.name.endswith(".mod.c")}


def kdefer_sources() -> dict[str, bytes]:
    files = sources(ROOT, ["Kbuild", "kmod/**/*", "include/**/*",
                           "scripts/*.*", "kunit/Kbuild",
                           *(f"kunit/{name}/*" for name in SUITE_FOLDERS)])
    hardening = [ROOT / "scripts/kdefer-harden",
                 *ROOT.glob("scripts/harden/*.*")]
    return files | {str(path.relative_to(ROOT)): path.read_bytes()
                    for path in hardening}


def build(kernel: Kernel, name: str, files: Mapping[str, bytes],
          arguments: Sequence[str] = (), harmless: str = "^$") -> Path:
    """Build a tree of these files and return it.

    A warning is a failure, unless it matches the pattern for harmless ones.
    """
    tree = WORK / kernel.name / name
    manifest = tree / ".files"
    with locked(tree):
        built = manifest.read_text().splitlines() if manifest.exists() else []
        if not built:
            shutil.rmtree(tree, ignore_errors=True)
        for gone in set(built) - files.keys():
            (tree / gone).unlink(missing_ok=True)
        for relative, content in files.items():
            path = tree / relative
            path.parent.mkdir(parents=True, exist_ok=True)
            if not path.exists() or path.read_bytes() != content:
                path.write_bytes(content)
        manifest.write_text("\n".join(files))
        title = f"building {name} for {kernel.name}"
        strictness = [] if kernel.users_own else ["W=1", "KCFLAGS=-Werror"]
        said = step(title, [*kernel.make, f"M={tree}", *strictness,
                            "CONFIG_DEBUG_INFO_BTF_MODULES=", *arguments,
                            "modules"])
        if strictness and not all(re.search(harmless, line)
                                  for line in said.splitlines()):
            # objtool warns only as it builds an object, so the next run must
            # build that object again.
            for warned in re.findall(r"^(\S+\.o): warning", said, re.M):
                (tree / warned).unlink(missing_ok=True)
            raise Failure(f"{said}\n{title}: warnings")
    return tree


@functools.cache
def kdefer(kernel: Kernel) -> Path:
    """The tree with kdefer.ko and, if the kernel has KUnit, its suites."""
    files = kdefer_sources()
    if kernel.users_own:
        del files["kunit/Kbuild"]
    return build(kernel, "kdefer", files)


def client(kernel: Kernel, folder: str, arguments: Sequence[str] = ()) -> Path:
    """Build a folder of the checkout as a user's own module tree."""
    return build(kernel, Path(folder).name, sources(ROOT / folder, ["*"]),
                 [f"KDEFER={kdefer(kernel)}", *arguments])
