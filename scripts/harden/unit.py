# SPDX-License-Identifier: GPL-2.0
"""One preprocessed C file, as libclang sees it."""

import bisect
import functools
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from . import PACKAGE, Problem

# The bindings have no annotations.
Cursor = Any
Type = Any

MARKER = re.compile(r'^# (\d+) "((?:[^"\\\n]|\\.)*)".*\n', re.M)
NOT_CODE = re.compile(r'''\n#.*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*\'''')
NAME = re.compile(r"[A-Za-z_$][\w$]*")
# The kernel's style puts the braces of a function, and no others, in column 0.
INLINE_BODY = re.compile(r"(?<=\)\n\{\n)(?:(?: .*)?\n)+(?=\}\n)")
# The compiler that preprocessed the text may be newer than libclang, or be
# gcc. None of these words changes where the address of a function goes.
DIALECT = ("-D__typeof_unqual__=__typeof__", "-D__seg_gs=", "-D__seg_fs=",
           "-D__builtin_counted_by_ref(x)=((void *)0)",
           "-D__builtin_has_attribute(...)=0", "-D_Static_assert(...)=")


@functools.cache
def libclang() -> Any:
    try:
        from clang import cindex  # type: ignore
        cindex.Index.create()
    except Exception:
        # The bindings raise a class of their own if the library is absent.
        raise Problem("hardening needs libclang for Python; on Debian and "
                      "Ubuntu, run: apt install python3-clang")
    return cindex


def kind(node: Cursor | Type) -> str:
    try:
        return str(node.kind.name)
    except ValueError:
        # The bindings lack a few of the kinds that their library has.
        return "UNEXPOSED"


def span(cursor: Cursor) -> range:
    extent = cursor.extent
    if extent.start.offset or kind(cursor) != "UNEXPOSED_EXPR":
        return range(extent.start.offset, extent.end.offset)
    # libclang gives no extent to ".member = value" for a member of an
    # anonymous struct or union.
    parts = [part for part in map(span, cursor.get_children()) if part]
    return range(parts[0].start, parts[-1].stop) if parts else range(0)


@functools.cache
def foreign_folders() -> tuple[str, ...]:
    """Where the headers of the kernel and of kdefer are."""
    folders = [os.path.join(os.environ.get(tree, "."), name)
               for tree in ("srctree", "objtree")
               for name in ("include", "arch")]
    return tuple(os.path.realpath(folder) + "/"
                 for folder in (*folders, str(PACKAGE.parents[1] / "include")))


@functools.cache
def is_own_file(name: str) -> bool:
    return not (name.startswith("<")
                or os.path.realpath(name).startswith(foreign_folders()))


def blank(match: re.Match[str]) -> str:
    return " " * len(match[0])


@dataclass(frozen=True)
class Region:
    """A run of lines from one file."""

    start: int
    end: int
    file: str
    line: int


@dataclass
class Function:
    name: str
    own: bool
    declarations: list[Cursor] = field(default_factory=list)
    definition: Cursor | None = None

    @property
    def cursor(self) -> Cursor:
        return (self.declarations[-1] if self.definition is None
                else self.definition)


class Unit:
    """A preprocessed file, with its declarations and functions.

    The text must have one character for each byte, as Latin-1 gives, because
    libclang's offsets count bytes.
    """

    def __init__(self, text: str, flags: Sequence[str]) -> None:
        self.text = text
        markers = list(MARKER.finditer(text))
        ends = [marker.start() for marker in markers[1:]] + [len(text)]
        self.regions = [Region(marker.end(), end, marker[2], int(marker[1]))
                        for marker, end in zip(markers, ends)]
        self._starts = [region.start for region in self.regions]
        self.code = self._own_code()
        self._parsed = libclang().Index.create().parse(
            "unit.c", ["-undef", "-w", "-ferror-limit=0", *DIALECT, *flags],
            [("unit.c", self._abridged())])
        self.functions: dict[str, Function] = {}
        self.own_declarations: list[Cursor] = []
        for cursor in self._parsed.cursor.get_children():
            self._note(cursor)

    def _own_code(self) -> str:
        """The text with all but the module's own code replaced by spaces.

        String and character literals are blanked too. Every offset stays as it
        is.
        """
        parts, at = [], 0
        for region in self.regions:
            if is_own_file(region.file):
                parts += [" " * (region.start - 1 - at), NOT_CODE.sub(
                    blank, self.text[region.start - 1:region.end - 1])]
                at = region.end - 1
        return "".join(parts).ljust(len(self.text))

    def _abridged(self) -> bytes:
        """The text without the kernel's inline code, which is slow to parse.

        Every offset stays as it is.
        """
        parts, at = [], 0
        for region in self.regions:
            if not is_own_file(region.file):
                parts += [self.text[at:region.start], INLINE_BODY.sub(
                    blank, self.text[region.start:region.end])]
                at = region.end
        return "".join([*parts, self.text[at:]]).encode("ascii", "replace")

    def _note(self, cursor: Cursor) -> None:
        own = self.is_own(cursor)
        if own:
            self.own_declarations.append(cursor)
        if kind(cursor) == "FUNCTION_DECL":
            name = cursor.spelling
            function = self.functions.setdefault(name, Function(name, own))
            function.declarations.append(cursor)
            if own and cursor.is_definition():
                function.definition, function.own = cursor, True

    def _region(self, offset: int) -> Region:
        return self.regions[bisect.bisect(self._starts, offset) - 1]

    def is_own(self, cursor: Cursor) -> bool:
        return is_own_file(self.file_of(cursor))

    def file_of(self, cursor: Cursor) -> str:
        return self._region(cursor.location.offset).file

    def place(self, offset: int) -> tuple[str, int]:
        region = self._region(offset)
        return region.file, region.line + self.text.count("\n", region.start,
                                                          offset)

    def names(self, where: range) -> Iterator[re.Match[str]]:
        """Each identifier in a part of the module's code."""
        return NAME.finditer(self.code, where.start, where.stop)

    def head(self, function: Function) -> str:
        """The text of a function's declarations, with their attributes."""
        parts = []
        for cursor in function.declarations:
            start = self.start_of_statement(span(cursor).start)
            end = re.compile("[;{]|$").search(self.code,
                                              cursor.location.offset)
            assert end
            if self.is_own(cursor):
                parts.append(self.text[start:end.start()])
        return " ".join(parts)

    def start_of_statement(self, offset: int) -> int:
        """Where the declaration at this offset begins, attributes and all."""
        index = bisect.bisect(self._starts, offset) - 1
        while index and is_own_file(self.regions[index - 1].file):
            index -= 1
        floor = self.regions[index].start
        return max(floor, *(self.code.rfind(end, floor, offset) + 1
                            for end in ";}"))

    def reach(self, function: Function) -> set[str] | None:
        """The identifiers in a function, and in the functions it reaches.

        It reaches each function of the module's that it names, directly or
        through others. The result is None if one of those is defined in
        another file.
        """
        found, pending = {function.name}, [function]
        while pending:
            definition = pending.pop().definition
            if definition is None:
                return None
            names = {name[0] for name in self.names(span(definition))} - found
            found |= names
            pending += [self.functions[name]
                        for name in names & self.functions.keys()
                        if self.functions[name].own]
        return found
