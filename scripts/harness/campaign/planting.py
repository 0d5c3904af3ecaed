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
POINTER = re.compile(r"[ \t(]\*+(\w+) *[,;=)]")
# A name that is read, and is neither a member nor the tag of a struct.
USED = re.compile(r"(?<![.\w])(?<!->)(?<!struct )(?<!sizeof\(\*)"
                  r"(\w+)\b(?! =[^=])")


@dataclass(frozen=True)
class Place:
    number: int
    file: str
    line: int
    function: str
    # This is the first of the function's pointers that the line uses, if any.
    pointer: str = ""

    def __str__(self) -> str:
        return f"{self.file}:{self.line} in {self.function}()"


def statements(text: str) -> Iterator[tuple[int, str, str]]:
    """Yield each one's line, from 0, with its function and its pointer."""
    code = COMMENT_OR_STRING.sub(lambda m: "\n" * m[0].count("\n"), text)
    function, inside, brackets, before = "", False, 0, ""
    pointers: set[str] = set()
    for index, line in enumerate(map(str.rstrip, code.split("\n"))):
        if line in ("{", "}"):
            inside = line == "{"
        elif not inside and (head := FUNCTION_HEAD.match(line)):
            function, pointers = head[1], set(POINTER.findall(line))
            inside = line.endswith(") {")
        elif not inside or (DECLARATION.match(line) and line[1] != "\t"):
            pointers.update(POINTER.findall(line.partition("=")[0] + ";"))
        elif (not brackets and STATEMENT.match(line)
              and not DECLARATION.match(line)
              and BEFORE_A_STATEMENT.search(before)):
            yield index, function, next(
                (name for name in USED.findall(line) if name in pointers), "")
        brackets += line.count("(") - line.count(")")
        before = line or before


def plant(files: Mapping[str, str]) -> tuple[dict[str, str], list[Place]]:
    """Return the files with their bugs. No line changes its number."""
    planted = dict(files)
    places: list[Place] = []
    for name in sorted(name for name in files if name.endswith(".c")):
        lines = files[name].split("\n")
        for index, function, pointer in statements(files[name]):
            places.append(
                Place(len(places) + 1, name, index + 1, function, pointer))
            spoil = pointer and f"{pointer} = PLANTER_NULL_POINTER"
            lines[index] = (f"\tPLANTED({len(places)}, {spoil}); "
                            + lines[index].lstrip())
        planted[name] = "\n".join(lines)
    return planted, places
