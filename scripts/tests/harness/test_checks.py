# SPDX-License-Identifier: GPL-2.0
"""Tests the checks of "make check" on small trees with planted mistakes."""

from dataclasses import replace

from harness.base.host import folder_of, output
from harness.base.packages import need
from harness.checks import checkpatch, imports, layers, tables

from ..support.parameters import table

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
GOOD_PACKAGE = {
    "pkg/top/a.py": "from ..middle import b\nfrom . import other\n",
    "pkg/middle/b.py": "from ..bottom.c import name\n",
}
CALLS_BUG = ("// SPDX-License-Identifier: GPL-2.0\n"
             "static void f(void)\n{\n\tBUG();\n}\n")
GOOD_TABLES = tables.Sources(
    manual="""
.. list-table::
   :name: table-of-kinds

   * - Holding
     - Outcome
   * - ``mutex``, ``rwsem for
       reading``
     - released
     - Also through ``inode_lock()``.
   * - ``RTNL``
     - refused

.. list-table::
   :name: table-of-fields

   * - Holding
     - Outcome
   * - ``block plug``
     - refused
""",
    kinds="""
KIND(MUTEX, "mutex", OWNED | RELEASED, true, mutex_unlock(object))
KIND(RWSEM_READ, "rwsem for reading", RELEASED, true, up_read(object))
KIND(RTNL, "RTNL", 0, true, 0)
""",
    fields='\n\tF(plug, unsigned long, "block plug", task->plug)\n')


def assert_says(found, complaint):
    """The check must make this complaint, or none if that is empty."""
    if complaint:
        assert complaint in "\n".join(found)
    else:
        assert not found


@table("name, text, by_includes, by_symbols", {
    "a call downwards":
        ("stack/a.c", "void down(void);\nvoid a(void) { down(); }", "", ""),
    "a header of the architecture":
        ("track/a.h", '#include "machine.h"', "", ""),
    "an include upwards": ("defer/a.c", '#include "panic/raise.h"',
                           "kmod/defer/a.c includes kmod/panic/raise.h", ""),
    "an include in brackets":
        ("defer/a.h", "# include <panic/raise.h>",
         "kmod/defer/a.h includes kmod/panic/raise.h", ""),
    "a relative include": ("arch/x86/a.h", '#include "../../defer/pool.h"',
                           "kmod/arch/x86/a.h includes kmod/defer/pool.h", ""),
    "a call upwards": ("defer/a.c", "void up(void);\nvoid a(void) { up(); }",
                       "", "kmod/defer/a.c uses up from kmod/panic/raise.c"),
    "a weak symbol": ("defer/a.c", "__attribute__((weak)) void up(void) { }",
                      "", "kmod/defer/a.c uses up from kmod/panic/raise.c"),
    "a call into main.c":
        ("testing/a.c", "void init(void);\nvoid a(void) { init(); }",
         "", "kmod/testing/a.c uses init from kmod/main.c"),
    "a new folder":
        ("misc/a.h", "", "kmod/misc/a.h is in no layer", "is in no layer"),
})
def test_layers_with(name, text, by_includes, by_symbols):
    need("gcc")
    with folder_of({**GOOD_MODULE, name: text}) as kmod:
        for file in kmod.rglob("*.c"):
            output(["gcc", f"-I{kmod}", "-c", file.name], file.parent)
        assert_says(layers.violations(kmod, layers.by_includes(kmod)),
                    by_includes)
        assert_says(layers.violations(kmod, layers.by_symbols(kmod, "nm")),
                    by_symbols)


@table("text, complaint", {
    "no cycle": ("import top\nfrom .sibling import name", ""),
    "two folders":
        ("from ..middle.other import name", "bottom/c.py imports middle"),
    "three folders": ("from .. import top", "middle/b.py imports bottom"),
    "an import in a function":
        ("def late():\n    import pkg.top.other", "bottom/c.py imports top"),
})
def test_imports_with(text, complaint):
    with folder_of({**GOOD_PACKAGE, "pkg/bottom/c.py": text}) as folder:
        assert_says(imports.cycle_in(folder / "pkg"), complaint)


@table("name, complaint", {
    "a listed file": ("kmod/panic/fatal.c", ""),
    "another file": ("kmod/panic/jump.c", "AVOID_BUG"),
    "a suite": ("kunit/panic/panic_test.c", "AVOID_BUG"),
})
def test_a_call_of_bug_in(name, complaint):
    with folder_of({name: CALLS_BUG}) as root:
        assert_says(checkpatch.complaints(name, root), complaint)


@table("columns, complaint", {
    "100 columns": (100, ""),
    "101 columns": (101, "LONG_LINE"),
})
def test_a_line_of(columns, complaint):
    line = "int ".ljust(columns - 1, "a")
    text = f"// SPDX-License-Identifier: GPL-2.0\n{line};\n"
    with folder_of({"wide.c": text}) as root:
        assert_says(checkpatch.complaints("wide.c", root), complaint)


@table("file, old, new, complaint", {
    "another note": ("manual", "Also", "And", ""),
    "a lost row": ("manual", "``mutex``, ", "", 'lacks "mutex"'),
    "an extra row":
        ("manual", "``RTNL``", "``RTNL``, ``BKL``", 'has "BKL", which'),
    "a row twice":
        ("manual", "``RTNL``", "``RTNL``, ``RTNL``", "more than once"),
    "another outcome":
        ("manual", "released", "refused", '"mutex" is released in'),
    "a lost table":
        ("manual", "table-of-fields", "fields", 'lacks "block plug"'),
    "another trait":
        ("kinds", '"RTNL", 0', '"RTNL", REFERENCE', '"RTNL" is pinned in'),
    "a new kind": ("kinds", "KIND(RTNL", 'KIND(A, "a", 0, 1, 0)\nKIND(RTNL',
                   'lacks "a"'),
    "an unreadable kind":
        ("kinds", "KIND(RTNL", "KIND(A, WORDS)\nKIND(RTNL", "3 of the 4 rows"),
    "a new field":
        ("fields", "\n\tF(", '\n\tF(b, u8, "b", 0)\n\tF(', 'lacks "b"'),
    "a renamed field":
        ("fields", '"block plug"', '"plug"', 'has "block plug", which'),
})
def test_tables_with(file, old, new, complaint):
    planted = replace(GOOD_TABLES, **{
        file: getattr(GOOD_TABLES, file).replace(old, new)})
    assert_says(list(tables.mismatches(planted)), complaint)
