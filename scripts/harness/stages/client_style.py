# SPDX-License-Identifier: GPL-2.0
"""Checks that the kernel's own tools work on code that uses kdefer.

sparse, checkpatch and the compilers must accept the clients in kunit/clients,
and must still complain when a mistake is planted in them.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from ..base.arch import Arch
from ..base.host import ROOT, folder_of, step
from ..base.jobs import Job
from ..base.packages import need
from ..base.tally import Tally
from ..machines.kernels import Kernel, source, stock, stock_for

FOLDER = ROOT / "kunit/clients"
EDU = ROOT / "Documentation/examples/edu/edu.c"
FORM_HEADERS = ("linux/kdefer.h", "linux/kdefer/cleanup.h",
                "linux/kdefer/teardown.h", "kunit/kdefer.h")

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


def clients() -> dict[str, str]:
    return {path.name: path.read_text()
            for path in [*sorted(FOLDER.glob("*.c")), EDU]}


def compile_only(kernel: Kernel, files: Mapping[str, str],
                 *arguments: str) -> str:
    """Compile each file to an object, and return what the tools printed."""
    objects = [name.replace(".c", ".o") for name in files]
    kbuild = (f"obj-m := {' '.join(objects)}\n"
              "kdefer-dir := $(KDEFER)\n"
              "include $(KDEFER)/scripts/track.mk\n")
    with folder_of({**files, "Kbuild": kbuild}) as folder:
        return step(f"compiling {' '.join(files)} for {kernel.name}",
                    [*kernel.make, f"M={folder}", f"KDEFER={ROOT}", "W=1",
                     *arguments, *objects], allowed=(0, 2))


def without_unlocks(text: str) -> str:
    """Replace each deferred unlock with a call that does nothing."""
    text = re.sub(r"(kdefer\w*\((?:held, )?)\w*unlock.*;", r"\1idle);", text)
    return text.replace("\nstatic ", "\nDEFINE_KDEFER(idle) { }\nstatic ", 1)


def sparse(arch: Arch) -> Tally:
    need("sparse")
    kernel, tally = stock("6.12", arch), Tally()
    said = compile_only(kernel, clients(), "C=2")
    tally.check(not said.strip(), f"complaints about good code:\n{said}")

    locks = clients()["locks.c"]
    said = compile_only(kernel, {"locks.c": without_unlocks(locks)}, "C=2")
    for name in re.findall(r"__used \w+ (\w+)\(", locks):
        tally.check(f"context imbalance in '{name}'" in said,
                    f"sparse missed the lost unlock in {name}():\n{said}")
    return tally


def clang(arch: Arch) -> Tally:
    said, tally = compile_only(stock_for(arch, True), clients()), Tally()
    tally.check(not said.strip(), f"complaints about good code:\n{said}")
    return tally


def conditional_guards(get_kernel: Callable[[], Kernel]) -> Tally:
    """kdefer_guard() must refuse the classes that can fail, and no other.

    The generated file has one class a line, so an error's line names it.
    """
    names, tally = [*CONDITIONAL, "mutex"], Tally()
    said = compile_only(get_kernel(), {"guards.c": "\n".join([
        "#include <linux/kdefer/cleanup.h>", "#line 1",
        *map(GUARD.format, names), ""])})
    refused = {names[int(line) - 1] for line in re.findall(
        r"guards\.c:(\d+):\d+: (?:error|note: in expansion)", said)}
    errors = re.findall(r"error: .*", said)
    tally.check(refused == set(CONDITIONAL)
                and all("a conditional class" in error for error in errors),
                f"kdefer_guard() refused {refused}:\n{said}")
    return tally


def bad_keeps(arch: Arch) -> Tally:
    functions = "".join(
        f"static __used int keep_{n}(struct kdefer_teardown *undo)\n"
        f"{{ {body} }}\n" for n, body in enumerate(BAD_KEEPS))
    said = compile_only(stock("6.12", arch),
                        {"keeps.c": KEEP_PRELUDE + functions})
    errors, tally = re.findall(r"error: .*", said), Tally()
    for body, cause in BAD_KEEPS.items():
        tally.check(any(cause in error for error in errors),
                    f'no "{cause}" for {body}\n{said}')
    return tally


def complaints(name: str, text: str) -> str:
    with folder_of({name: text}) as folder:
        return step(f"running checkpatch on {name}",
                    [source("6.12") / "scripts/checkpatch.pl", "--no-tree",
                     "--strict", "--terse", "--show-types", "-f", name],
                    folder, allowed=(0, 1))


def checkpatch() -> Tally:
    """Client code must pass checkpatch --strict with no rule waived."""
    need("perl")
    tally = Tally()
    for name, text in clients().items():
        said = complaints(name, text)
        tally.check(not said.strip(), said)

    # The manual says that checkpatch objects to braces around a lone kdefer()
    # unless they also hold a comment. Remove the comment to confirm that.
    bare = re.sub(r"\t\t/\*.*\*/\n", "", clients()["forms.c"])
    found = re.findall(r"(?:ERROR|WARNING|CHECK):(\w+)",
                       complaints("forms.c", bare))
    tally.check(found == ["BRACES"], f"a lone kdefer() in braces: {found}")
    return tally


def coverage() -> Tally:
    """Every public macro and ready-made name must appear in a checked file."""
    def check_used(names: Sequence[str], pattern: str, text: str,
                   where: str) -> None:
        unused = [n for n in names if not re.search(pattern.format(n), text)]
        tally.check(names and not unused, f"{where} does not use {unused}")

    tally = Tally()
    for header in FORM_HEADERS:
        check_used(re.findall(r"^ \* (\w+)\(\) - ",
                              (ROOT / "include" / header).read_text(), re.M),
                   r"\b{}\(", "".join(clients().values()), "kunit/clients")
    check_used(re.findall(r"^_*DEFINE_KDEFER\w*\((\w+)",
                          (ROOT / "include/linux/kdefer/driver.h").read_text(),
                          re.M),
               r"kdefer_scoped\({},",
               (ROOT / "kunit/defer/driver_test.c").read_text(),
               "driver_test.c")
    return tally


def jobs(arches: Sequence[Arch]) -> list[Job]:
    first = arches[0]
    kernels = {"6.1": partial(stock, "6.1", first),
               "6.12": partial(stock, "6.12", first),
               "6.1 with clang": partial(stock_for, first, True)}
    return [
        *(Job(f"sparse on clients for {arch.name}", partial(sparse, arch))
          for arch in arches),
        Job("clang on clients", partial(clang, first)),
        *(Job(f"conditional guards on {name}",
              partial(conditional_guards, get_kernel))
          for name, get_kernel in kernels.items()),
        Job("misuse of kdefer_keep()", partial(bad_keeps, first)),
        Job("checkpatch on clients", checkpatch),
        Job("forms and names in use", coverage),
    ]
