# SPDX-License-Identifier: GPL-2.0
"""Puts a bug, which can be switched on, before each statement of a module.

This relies on the kernel's coding style, and does not parse C. It leaves out
declarations, and a statement that is the whole body of an "if" or a loop.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

COMMENT_OR_STRING = re.compile(r'/\*.*?\*/|//[^\n]*|"(?:[^"\\\n]|\\.)*"', re.S)
FUNCTION_HEAD = re.compile(r"(?:\w[\w *]*\b)?(\w+)\(")
STATEMENT = re.compile(r"\t+(?!(?:else|case|default)\b)[\w*(]")
# The line before ends a statement, opens or closes a block, or is a label.
BEFORE_A_STATEMENT = re.compile(r"([;}]|(?<!= )\{|^\s*(case .*|\w+):)$")
DECLARATION = re.compile(
    r"\t+(?!(?:return|goto|do)\b)(?:\w+[ *]+)+\**\w+\s*[;,=[]|\t+DECLARE_")


@dataclass(frozen=True)
class Place:
    number: int
    file: str
    line: int
    function: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line} in {self.function}()"


def statements(text: str) -> Iterator[tuple[int, str]]:
    """Yield the index of each line that begins one, and its function."""
    code = COMMENT_OR_STRING.sub(lambda m: "\n" * m[0].count("\n"), text)
    function, inside, brackets, before = "", False, 0, ""
    for index, line in enumerate(map(str.rstrip, code.split("\n"))):
        if line in ("{", "}"):
            inside = line == "{"
        elif not inside and (head := FUNCTION_HEAD.match(line)):
            function = head[1]
        elif (inside and not brackets and STATEMENT.match(line)
              and not DECLARATION.match(line)
              and BEFORE_A_STATEMENT.search(before)):
            yield index, function
        brackets += line.count("(") - line.count(")")
        before = line or before


def plant(files: Mapping[str, str]) -> tuple[dict[str, str], list[Place]]:
    """Return the files with their bugs. No line changes its number."""
    planted = dict(files)
    places: list[Place] = []
    for name in sorted(name for name in files if name.endswith(".c")):
        lines = files[name].split("\n")
        for index, function in statements(files[name]):
            places.append(Place(len(places) + 1, name, index + 1, function))
            lines[index] = f"\tPLANTED({len(places)}); {lines[index].lstrip()}"
        planted[name] = "\n".join(lines)
    return planted, places
