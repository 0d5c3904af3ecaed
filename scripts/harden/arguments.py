# SPDX-License-Identifier: GPL-2.0
"""Finds the pointer arguments that a kernel function is sure to dereference.

The "followed:" rows of contracts.txt list them. A fault inside the kernel's
function cannot be survived, since nobody knows what that function holds by
then. So rewrite.py adds a test of each, which faults in the module first.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from .contracts import Table
from .unit import Function, Unit, kind, span
from .uses import MEMBER

CALL = re.compile(r"\b(\w+)\s*\(")
PUNCTUATION = re.compile(r"[][(){},]")
# A function's body may declare a function, which looks much like a call.
PARAMETER = re.compile(r"\s*(const|struct)\b")
EMPTY_DEFINITION = re.compile(r"\w+\s*\([^()]*\)\s*\{\s*\}")


@dataclass(frozen=True)
class Argument:
    text: range
    declaration: int  # where the enclosing function begins


def split(code: str, start: int) -> Iterator[range]:
    """The range of each argument of a call; start is just after its "("."""
    depth = 0
    for mark in PUNCTUATION.finditer(code, start):
        if not depth and mark[0] in ",)":
            yield range(start, mark.start())
            start = mark.end()
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if depth < 0:
            return


def takes_struct(callee: Function, number: int) -> bool:
    """Whether parameter number, counted from 1, points to a struct or union.

    A row may have been written for another version of the kernel, in which the
    function has other parameters.
    """
    types = [each.type.get_canonical()
             for each in callee.cursor.get_arguments()]
    return (number <= len(types)
            and kind(types[number - 1].get_pointee()) == "RECORD")


def does_nothing(unit: Unit, callee: Function) -> bool:
    """Whether the callee is an empty stub, which dereferences nothing.

    A header has such a stub where the architecture needs no such function.
    """
    return any(EMPTY_DEFINITION.match(unit.text, each.location.offset)
               for each in callee.declarations)


def followed(unit: Unit, table: Table) -> Iterator[Argument]:
    for caller in unit.functions.values():
        body = range(0) if caller.definition is None else span(caller.cursor)
        for call in CALL.finditer(unit.code, body.start, body.stop):
            numbers = table.followed.get(call[1])
            callee = unit.functions.get(call[1])
            if not numbers or not callee or callee.own or MEMBER.search(
                    unit.code, max(call.start() - 80, 0), call.start()):
                continue
            if does_nothing(unit, callee):
                continue
            for number, text in enumerate(split(unit.code, call.end()), 1):
                if (number in numbers and takes_struct(callee, number)
                        and not PARAMETER.match(unit.code, text.start)):
                    yield Argument(text, body.start)
