# SPDX-License-Identifier: GPL-2.0
"""Tests the checks of "make check" on small trees with planted mistakes."""

from collections.abc import Mapping, Sequence

from ..base.host import folder_of, output
from ..base.jobs import Job
from ..base.packages import need
from ..base.tally import Tally
from . import checkpatch, imports, layers

# In this tree every dependency runs downwards, or within one layer.
GOOD_MODULE = {
    "main.c": '#include "panic/raise.h"\nvoid init(void) { up(); }\n',
    "panic/raise.h": "void up(void);\n",
    "panic/raise.c": '#include "raise.h"\n#include "defer/pool.h"\n'
                     "void up(void) { down(); }\n",
    "defer/pool.h": "void down(void);\n",
    "defer/pool.c": "void printk(void);\nvoid down(void) { printk(); }\n",
    "arch/x86/machine.h": "",
}
# Each case adds one file to that tree. It then gives what the check of
# includes and the check of symbols must say, or "" if that check must pass.
MODULE_CASES = (
    ("stack/a.c", "void down(void);\nvoid a(void) { down(); }", "", ""),
    ("track/a.h", '#include "machine.h"', "", ""),
    ("defer/a.c", '#include "panic/raise.h"',
     "kmod/defer/a.c includes kmod/panic/raise.h", ""),
    ("defer/a.h", "# include <panic/raise.h>",
     "kmod/defer/a.h includes kmod/panic/raise.h", ""),
    ("arch/x86/a.h", '#include "../../defer/pool.h"',
     "kmod/arch/x86/a.h includes kmod/defer/pool.h", ""),
    ("defer/a.c", "void up(void);\nvoid a(void) { up(); }",
     "", "kmod/defer/a.c uses up from kmod/panic/raise.c"),
    ("defer/a.c", "__attribute__((weak)) void up(void) { }",
     "", "kmod/defer/a.c uses up from kmod/panic/raise.c"),
    ("testing/a.c", "void init(void);\nvoid a(void) { init(); }",
     "", "kmod/testing/a.c uses init from kmod/main.c"),
    ("misc/a.h", "", "kmod/misc/a.h is in no layer", "is in no layer"),
)

GOOD_PACKAGE = {
    "pkg/top/a.py": "from ..middle import b\nfrom . import other\n",
    "pkg/middle/b.py": "from ..bottom.c import name\n",
}
# Each case gives the text of pkg/bottom/c.py, and what the check must say.
PACKAGE_CASES = (
    ("import top\nfrom .sibling import name", ""),
    ("from ..middle.other import name", "bottom/c.py imports middle"),
    ("from .. import top", "middle/b.py imports bottom"),
    ("def late():\n    import pkg.top.other", "bottom/c.py imports top"),
)

CALLS_BUG = ("// SPDX-License-Identifier: GPL-2.0\n"
             "static void f(void)\n{\n\tBUG();\n}\n")
BUG_CASES = {"kmod/panic/fatal.c": "", "kmod/panic/jump.c": "AVOID_BUG",
             "kunit/panic/panic_test.c": "AVOID_BUG"}


def expect(result: Tally, complaint: str, planted: str) -> Tally:
    """The result must have this complaint, or pass if that is empty."""
    tally, said = Tally(), "\n".join(result.failures)
    tally.check(complaint in said if complaint else result.passed and not said,
                f"for {planted!r}, expected {complaint or 'a pass'}, "
                f"got {said or 'a pass'}")
    return tally


def judge_module(files: Mapping[str, str]) -> Sequence[Tally]:
    with folder_of(files) as kmod:
        for file in kmod.rglob("*.c"):
            output(["gcc", f"-I{kmod}", "-c", file.name], file.parent)
        return layers.check_includes(kmod), layers.check_symbols(kmod, "nm")


def test_layers() -> Tally:
    need("gcc")
    tally = Tally()
    for name, text, *complaints in MODULE_CASES:
        results = judge_module({**GOOD_MODULE, name: text})
        for result, complaint in zip(results, complaints):
            tally += expect(result, complaint, text)
    return tally


def test_imports() -> Tally:
    tally = Tally()
    for text, complaint in PACKAGE_CASES:
        with folder_of({**GOOD_PACKAGE, "pkg/bottom/c.py": text}) as folder:
            tally += expect(imports.check(folder / "pkg"), complaint, text)
    return tally


def test_checkpatch() -> Tally:
    tally = Tally()
    for name, complaint in BUG_CASES.items():
        with folder_of({name: CALLS_BUG}) as root:
            tally += expect(checkpatch.check([name], root), complaint, name)
    return tally


def jobs() -> list[Job]:
    return [Job("the check of layers, on planted trees", test_layers),
            Job("the check of imports, on planted trees", test_imports),
            Job("the check for BUG(), on planted files", test_checkpatch)]
