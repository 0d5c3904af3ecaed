# SPDX-License-Identifier: GPL-2.0
"""Puts an entry in place of each function that a module hands to the kernel.

Only operations tables and the arguments of calls are changed. The script knows
C's types, but not what each caller expects; subjects.py tells it that.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

# A name counts only if the module defines a function of that name.
IN_TABLE = re.compile(r"^\t\.(?P<role>\w+)\s*=\s*(?:shared_)?(?P<name>\w+),",
                      re.M)
AS_ARGUMENT = re.compile(r"^\t.*, (?P<name>(?P<role>\w+))\);", re.M)
# This macro makes shared_NAME(), which has the kernel call NAME() back.
DIR_ITERATOR = re.compile(r"^(?P<role>WRAP_DIR_ITER)\((?P<name>\w+)\)", re.M)
DEFINITION = re.compile(
    r"^(?:static )?(?P<result>\w[\w *]*?[\s*]+)(?P<name>\w+)"
    r"\((?P<parameters>[^()]*)\)\n\{", re.M)
PARAMETER = re.compile(r"\s*(.*?)(\w+)(\[\])?\s*", re.S)
# Something at file scope begins after a blank line, and is not a label.
TOP_LEVEL = re.compile(r"\n\n(?=[\w/])(?!\w+:)")


@dataclass(frozen=True)
class Body:
    """Statements for an entry's body. {0}, {1}, ... are its arguments."""

    text: str


# An operation fails with a value or by a body. None leaves it as it is.
Failures = Mapping[str, str | Body | None]


@dataclass(frozen=True)
class Function:
    name: str
    result: str
    parameters: list[tuple[str, str]]

    def usual_failure(self) -> str:
        if "*" in self.result:
            return "ERR_PTR(-EIO)"
        return "(void)0" if self.result.strip() == "void" else "-EIO"

    def entry(self, failure: str | Body) -> str:
        names = [f"{self.name}_entry", self.name]
        if isinstance(failure, str):
            types = [kind for kind, _ in self.parameters]
            words = ", ".join([*names, failure, *types])
            return f"DEFINE_KDEFER_ENTRY({words});\n\n"
        words = ", ".join([*names, *map(", ".join, self.parameters)])
        body = failure.text.format(*(name for _, name in self.parameters))
        body = body.replace("; ", ";\n\t")
        return f"DEFINE_KDEFER_ENTRY_RECOVER({words})\n{{\n\t{body}\n}}\n\n"


def functions_in(text: str) -> dict[str, Function]:
    found = {}
    for match in DEFINITION.finditer(text):
        parts = [PARAMETER.fullmatch(part)
                 for part in match["parameters"].split(",")]
        found[match["name"]] = Function(match["name"], match["result"], [
            (" ".join(p[1].split()) + ("*" if p[3] else ""), p[2])
            for p in parts if p and p[1]])
    return found


def wrap_file(text: str, functions: Mapping[str, Function],
              failures: Failures) -> str:
    insertions: list[tuple[int, str]] = []
    defined = set()
    uses = [use for pattern in (IN_TABLE, AS_ARGUMENT, DIR_ITERATOR)
            for use in pattern.finditer(text)]
    for use in sorted(uses, key=re.Match.start):
        function = functions.get(use["name"])
        if not function:
            continue
        failure = failures.get(use["role"], function.usual_failure())
        if not failure:
            continue
        if function.name not in defined:
            defined.add(function.name)
            *_, start = TOP_LEVEL.finditer(text, 0, use.end())
            insertions.append((start.end(), function.entry(failure)))
        insertions.append((use.end("name"), "_entry"))
    if insertions:
        *_, include = re.finditer(r"^#include.*\n", text, re.M)
        insertions.append((include.end(), "#include <linux/kdefer/entry.h>\n"))
    for position, addition in sorted(insertions, reverse=True):
        text = text[:position] + addition + text[position:]
    return text


def wrap(files: Mapping[str, str], failures: Failures) -> dict[str, str]:
    """A table's operation goes by its field, and a callback by its name."""
    functions = functions_in("\n".join(files.values()))
    return {name: wrap_file(text, functions, failures)
            if name.endswith(".c") else text for name, text in files.items()}
