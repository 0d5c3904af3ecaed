# SPDX-License-Identifier: GPL-2.0
"""Writes the C of a hardened file, in which each line keeps its number."""

import re
from collections.abc import Sequence

from .arguments import Argument
from .plan import Entry
from .unit import Unit

SUFFIX = "__entry"
# appendix() puts these two words in the preprocessor's input, so that joined()
# can cut its output in three: the file itself, the headers that only the
# entries need, and the entries.
HEADERS, ENTRIES = "__kdefer_headers_follow", "__kdefer_entries_follow"
MARKER = re.compile(r'^(# \d+ "(?:[^"\\\n]|\\.)*")( [12])?.*$', re.M)
# This faults, in the module's own code, on a pointer that is an ERR_PTR() or
# is within a megabyte of NULL. It is one line, and it needs no header.
TEST = ("static __inline__ __attribute__((__always_inline__, "
        "__no_instrument_function__)) void *__kdefer_followed(const void *p) "
        "{ if (__builtin_expect((unsigned long)p + 4095 < 0x100000, 0)) "
        "(void)*(const volatile char *)p; return (void *)p; }")


def prototype(entry: Entry) -> str:
    parameters = ", ".join(entry.signature.parameters) or "void"
    return (f" static {entry.signature.result} "
            f"{entry.function}{SUFFIX}({parameters}); ")


def edited(unit: Unit, entries: Sequence[Entry],
           tested: Sequence[Argument]) -> str:
    """The file's preprocessed text, with two kinds of edit.

    Each use of a function f that gets an entry becomes f__entry, and each
    tested argument p becomes __kdefer_followed(p).
    """
    insertions = []
    if tested:
        first = min(argument.declaration for argument in tested)
        insertions.append((unit.start_of_statement(first), f" {TEST} "))
    for argument in tested:
        insertions += [(argument.text.start, "__kdefer_followed("),
                       (argument.text.stop, ")")]
    for entry in entries:
        first = min(use.declaration for use in entry.uses)
        insertions.append((unit.start_of_statement(first), prototype(entry)))
        insertions += [(use.offset + len(entry.function), SUFFIX)
                       for use in entry.uses]
    parts, at = [], 0
    for offset, addition in sorted(insertions):
        parts += [unit.text[at:offset], addition]
        at = offset
    return "".join([*parts, unit.text[at:]])


def definition(unit: Unit, entry: Entry) -> str:
    failure, types = entry.failure, entry.signature.parameters
    head = [entry.function + SUFFIX, entry.function,
            " | ".join(failure.flags) or "0"]
    file, line = unit.place(entry.uses[0].offset)
    # The function's name may have become a macro since it was used.
    start = f'#undef {entry.function}\n#line {line} "{file}"\n'
    if not failure.is_body:
        arguments = ", ".join([*head, failure.code, *types])
        return f"{start}DEFINE_KDEFER_ENTRY_FLAGS({arguments});\n"
    pairs = [f"{of}, arg{number}" for number, of in enumerate(types, 1)]
    # The second #line makes a compiler's message about the body point to the
    # row of the table that the body came from.
    return (f"{start}DEFINE_KDEFER_ENTRY_RECOVER_FLAGS"
            f"({', '.join(head + pairs)})\n"
            f'#line {failure.row.line} "{failure.row.file}"\n'
            f"{{ {failure.code} }}\n")


def appendix(unit: Unit, entries: Sequence[Entry]) -> str:
    """The source that defines the entries, to follow the file's own."""
    headers = dict.fromkeys(["<linux/kdefer/entry.h>", *(
        header for entry in entries
        for header in entry.failure.row.words("include"))])
    return "".join([f"{HEADERS}\n",
                    *(f"#include {header}\n" for header in headers),
                    f"{ENTRIES}\n",
                    *(definition(unit, entry) for entry in entries)])


def joined(text: str, second_pass: str) -> str:
    """The edited text, and then the preprocessed appendix, if there is one.

    The ordinary compilation has already shown the file's warnings, and a
    compiler gives more of them for code whose macros are expanded. To silence
    those, each line marker before the entries gets the flag 3, which means
    "system header".
    """
    headers, _, entries = second_pass.partition(HEADERS)[2].partition(ENTRIES)
    first, _, text = text.partition("\n")
    # gcc gives its working folder in a marker that must have no flag.
    quiet = MARKER.sub(lambda marker: marker[0] if marker[1].endswith('//"')
                       else f"{marker[1]}{marker[2] or ''} 3", text)
    # The appendix is cut from a longer output, so its markers lose the flags 1
    # and 2, for entering and leaving a file, which would not pair up.
    return "".join([first, "\n", quiet, MARKER.sub(r"\1 3", headers),
                    MARKER.sub(r"\1", entries)])
