# SPDX-License-Identifier: GPL-2.0
"""Measures the bytes of stack and of text that functions take."""

import re
from pathlib import Path

from ..base.arch import Arch
from ..base.host import Failure, folder_of, output, step
from ..campaign.building import Form, unedited
from ..campaign.subjects import Subject
from ..machines import modules
from ..machines.kernels import Kernel, source
from .figures import Figures

IN_TREE_FILE, IN_TREE_FUNCTION = "fs/bfs/file.c", "bfs_get_block"
SMALL_FILESYSTEM = Subject("bfs", "fs/bfs/*.[ch]")
# These turn a function that drops one mutex at one label into one that defers.
CONVERSION = {
    r"(?m)^\w+:\n\tmutex_unlock\(.*\);\n": "",
    r"\tmutex_lock\((.*)\);\n": r"\g<0>\tkdefer(mutex_unlock, \1);\n",
    r"goto \w+;": "return err;",
    r"\breturn (.*);": r"kreturn(\1);",
    r"(?s)\A.*?\n\n": r"\g<0>\tKDEFER_FRAME(int);\n",
}


def sizes(arch: Arch, binary: Path) -> Figures:
    """The .su files that -fstack-usage writes must lie beside the binary."""
    figures = Figures()
    for usage in binary.parent.glob("*.su"):
        for name, size in re.findall(r":(\w+)[\w.]*\t(\d+)",
                                     usage.read_text()):
            figures[f"stack:{name}"] = int(size)
    symbols = output([f"{arch.cross_compile}nm", "--print-size", "--radix=d",
                      binary])
    # gcc may split a function, and calls the rest of it name.cold.
    for size, name in re.findall(r" (\d+) [tT] (\w+)", symbols):
        figures[f"text:{name}"] = figures.get(f"text:{name}", 0) + int(size)
    return figures


def converted(text: str) -> str:
    found = re.search(rf"(?ms)^static \w+ {IN_TREE_FUNCTION}\(.*?^}}", text)
    body = found[0] if found else ""
    for pattern, replacement in CONVERSION.items():
        body, count = re.subn(pattern, replacement, body)
        if not found or not count:
            raise Failure(f"{IN_TREE_FUNCTION}() has changed: it has no "
                          f"match for {pattern}")
    assert found
    return f"#include <linux/kdefer.h>\n{text.replace(found[0], body)}"


def in_tree_sizes(kernel: Kernel, series: str) -> Figures:
    """The sizes of one of the kernel's functions, before and after."""
    file, figures = source(series) / IN_TREE_FILE, Figures()
    kbuild = ("include $(KDEFER)/scripts/kdefer.mk\nobj-m := file.o\n"
              f"ccflags-y += -fstack-usage -I{file.parent}\n")
    for name, text in (("in_tree", file.read_text()),
                       ("converted", converted(file.read_text()))):
        with folder_of({"file.c": text, "Kbuild": kbuild}) as folder:
            step(f"compiling {IN_TREE_FILE} for {kernel.name}",
                 [*kernel.make, f"M={folder}",
                  f"KDEFER={modules.kdefer(kernel)}", "file.o"])
            found = sizes(kernel.arch, folder / "file.o")
        for kind in ("stack", "text"):
            figures[f"{kind}:{name}"] = found[f"{kind}:{IN_TREE_FUNCTION}"]
    return figures


def hardened_sizes(kernel: Kernel) -> Figures:
    """The bytes of code in a whole filesystem, plain and hardened."""
    figures = Figures()
    for form in (Form.PLAIN, Form.HARDENED):
        sections = output([f"{kernel.arch.cross_compile}size", "-A",
                           unedited(kernel, SMALL_FILESYSTEM, form)])
        figures[f"{form.value}:text"] = sum(map(int, re.findall(
            r"(?m)^(?:\.init|\.exit)?\.text\S* +(\d+)", sections)))
    return figures
