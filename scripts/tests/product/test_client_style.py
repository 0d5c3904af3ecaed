# SPDX-License-Identifier: GPL-2.0
"""Checks that the kernel's own tools work on code that uses kdefer.

sparse, checkpatch and the compilers must accept the clients in kunit/clients,
and must still complain when a mistake is planted in them.
"""

import re
from functools import partial

import pytest

from harness.base.host import ROOT, folder_of, step
from harness.base.packages import need
from harness.machines.kernels import source, stock, stock_for

from ..support.choices import FIRST
from ..support.parameters import table

FOLDER = ROOT / "kunit/clients"
EDU = ROOT / "Documentation/examples/edu/edu.c"
CLIENTS = {path.name: path.read_text()
           for path in [*sorted(FOLDER.glob("*.c")), EDU]}

CONDITIONAL = ("mutex_try", "mutex_intr", "spinlock_irqsave_try")
GUARD = ("DEFINE_KDEFER_CLASS({0}); "
         "static __used void take_{0}(void *p) {{ kdefer_guard({0}, p); }}")
# Each function body misuses kdefer_keep(), and maps to the error it must get.
BAD_KEEPS = {
    "KDEFER_FRAME(int); kdefer_keep(undo, recovers); kreturn(0);":
        "kdefer_keep() cannot recover",
    "KDEFER_FRAME(int); kdefer_keep(undo, wide, 0); kreturn(0);":
        "aligned to at most 8 bytes",
    "KDEFER_FRAME(bool); kdefer_keep(undo, kfree, NULL); kreturn(0);":
        "kdefer_keep() needs KDEFER_FRAME(type)",
    "KDEFER_FRAME(int); kdefer_keep(&undo, kfree, NULL); kreturn(0);":
        "incompatible pointer type",
}
KEEP_PRELUDE = """
#include <linux/kdefer/teardown.h>
DEFINE_KDEFER_RECOVER(recovers) { }
DEFINE_KDEFER(wide, __int128, n) { }
"""


def compile_only(kernel, files, *arguments):
    """Compile each file to an object, and return what the tools printed."""
    objects = [name.replace(".c", ".o") for name in files]
    kbuild = (f"obj-m := {' '.join(objects)}\n"
              "kdefer-dir := $(KDEFER)\n"
              "include $(KDEFER)/scripts/track.mk\n")
    with folder_of({**files, "Kbuild": kbuild}) as folder:
        return step(f"compiling {' '.join(files)} for {kernel.name}",
                    [*kernel.make, f"M={folder}", f"KDEFER={ROOT}", "W=1",
                     *arguments, *objects], allowed=(0, 2))


def without_unlocks(text):
    """Replace each deferred unlock with a call that does nothing."""
    text = re.sub(r"(kdefer\w*\((?:held, )?)\w*unlock.*;", r"\1idle);", text)
    return text.replace("\nstatic ", "\nDEFINE_KDEFER(idle) { }\nstatic ", 1)


def test_sparse_accepts_clients(arch):
    need("sparse")
    said = compile_only(stock("6.12", arch), CLIENTS, "C=2")
    assert not said.strip(), said


def test_sparse_finds_each_lost_unlock(arch):
    need("sparse")
    locks = CLIENTS["locks.c"]
    said = compile_only(stock("6.12", arch),
                        {"locks.c": without_unlocks(locks)}, "C=2")
    for name in re.findall(r"__used \w+ (\w+)\(", locks):
        assert f"context imbalance in '{name}'" in said, said


def test_clang_accepts_clients():
    said = compile_only(stock_for(FIRST, llvm=True), CLIENTS)
    assert not said.strip(), said


@table("get_kernel", {"6.1": partial(stock, "6.1", FIRST),
                      "6.12": partial(stock, "6.12", FIRST),
                      "6.1 with clang": partial(stock_for, FIRST, llvm=True)})
def test_kdefer_guard_refuses_just_the_classes_that_can_fail(get_kernel):
    """The generated file has one class a line, so an error's line names it."""
    names = [*CONDITIONAL, "mutex"]
    said = compile_only(get_kernel(), {"guards.c": "\n".join([
        "#include <linux/kdefer/cleanup.h>", "#line 1",
        *map(GUARD.format, names), ""])})
    refused = {names[int(line) - 1] for line in re.findall(
        r"guards\.c:(\d+):\d+: (?:error|note: in expansion)", said)}
    assert refused == set(CONDITIONAL), said
    for error in re.findall(r"error: .*", said):
        assert "a conditional class" in error, said


def test_each_misuse_of_kdefer_keep_gets_its_error(kernel):
    functions = "".join(
        f"static __used int keep_{n}(struct kdefer_teardown *undo)\n"
        f"{{ {body} }}\n" for n, body in enumerate(BAD_KEEPS))
    said = compile_only(kernel, {"keeps.c": KEEP_PRELUDE + functions})
    errors = "\n".join(re.findall(r"error: .*", said))
    for body, cause in BAD_KEEPS.items():
        assert cause in errors, f"{body}\n{said}"


def checkpatch(name, text):
    need("perl")
    with folder_of({name: text}) as folder:
        return step(f"running checkpatch on {name}",
                    [source("6.12") / "scripts/checkpatch.pl", "--no-tree",
                     "--strict", "--terse", "--show-types", "-f", name],
                    folder, allowed=(0, 1))


@pytest.mark.parametrize("name", CLIENTS)
def test_strict_checkpatch_accepts(name):
    said = checkpatch(name, CLIENTS[name])
    assert not said.strip(), said


def test_checkpatch_wants_a_comment_beside_a_lone_kdefer():
    """The manual says so. Removing the comment confirms it."""
    bare = re.sub(r"\t\t/\*.*\*/\n", "", CLIENTS["forms.c"])
    said = checkpatch("forms.c", bare)
    assert re.findall(r"(?:ERROR|WARNING|CHECK):(\w+)", said) == ["BRACES"]


@pytest.mark.parametrize("header", [
    "linux/kdefer.h", "linux/kdefer/cleanup.h", "linux/kdefer/teardown.h",
    "kunit/kdefer.h"])
def test_the_clients_use_each_macro_of(header):
    names = re.findall(r"^ \* (\w+)\(\) - ",
                       (ROOT / "include" / header).read_text(), re.M)
    used = re.findall(r"(\w+)\(", "".join(CLIENTS.values()))
    assert names and not set(names) - set(used)


def test_the_driver_suite_uses_each_ready_made_name():
    header = ROOT / "include/linux/kdefer/driver.h"
    suite = ROOT / "kunit/defer/driver_test.c"
    names = re.findall(r"^_*DEFINE_KDEFER\w*\((\w+)", header.read_text(), re.M)
    used = re.findall(r"kdefer_scoped\((\w+),", suite.read_text())
    assert names and not set(names) - set(used)
