# SPDX-License-Identifier: GPL-2.0
"""Decides for each function whether it gets an entry, and how that fails.

Within a file, either every use of a function's address is replaced by the
entry, or none is. So a comparison such as "work->func == f" stays true.
"""

import re
from dataclasses import dataclass, field

from . import Problem
from .contracts import TABLE, Row, Table
from .notes import Note, Outcome
from .signature import Signature, signature_of
from .unit import Function, Unit, libclang
from .uses import Finder, Goes, Role, Use, is_entry

ARGUMENT = re.compile(r"\$(\w+)")
POINTER_VALUE = re.compile(r"NULL|ERR_PTR\(.*")
# An entry lies in .text, which must not refer to code in these sections.
SPECIAL_SECTION = re.compile(
    r'section_*\s*\(\s*"(\.(?:init|exit|noinstr|cpuidle)\.text)')


@dataclass(frozen=True)
class Failure:
    """How an entry fails: a row's value or body, as C for one function."""

    code: str
    is_body: bool
    flags: tuple[str, ...]
    row: Row = field(compare=False)

    def __str__(self) -> str:
        code = f"{{ {self.code} }}" if self.is_body else self.code
        return " ".join([code, *self.flags])


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    reason: str = ""
    failure: Failure | None = None


@dataclass(frozen=True)
class Entry:
    function: str
    signature: Signature
    failure: Failure
    uses: list[Use]


COMPARED = Verdict(Outcome.INTERNAL, "it is only compared")
INTERNAL = Verdict(Outcome.INTERNAL, "the module keeps its address")


def with_arguments(code: str, signature: Signature) -> str | None:
    """The code with each $2 or $folio replaced by the name of that argument.

    The result is None if the function has no such argument.
    """
    numbers = {str(n): n for n in range(1, len(signature.structs) + 1)}
    for number, struct in enumerate(signature.structs, 1):
        numbers.setdefault(struct, number)
    if not numbers.keys() >= set(ARGUMENT.findall(code)):
        return None
    return ARGUMENT.sub(lambda name: f"arg{numbers[name[1]]}", code)


def code_for(row: Row, signature: Signature) -> str | None:
    """The value or body of a row, if that suits the function's types."""
    text, result = row.text, signature.result_class
    if row.action == "body":
        gives_result = bool(re.search(r"\breturn\s*[^\s;]", text))
        suits = gives_result == (result != "void")
        return with_arguments(text, signature) if suits else None
    if text == "errno":
        return {"signed": "-EIO", "pointer": "ERR_PTR(-EIO)"}.get(result)
    if text == "nothing":
        return "(void)0" if result == "void" else None
    if POINTER_VALUE.fullmatch(text):
        return text if result == "pointer" else None
    return text if result in ("signed", "other") else None


class Planner:
    def __init__(self, unit: Unit, table: Table) -> None:
        self.unit, self.table = unit, table
        self.notes: list[Note] = []
        self.entries: list[Entry] = []
        by_function: dict[str, list[Use]] = {}
        for use in Finder(unit).uses():
            by_function.setdefault(use.function, []).append(use)
        for name, uses in by_function.items():
            self._plan(unit.functions[name], uses)

    def _plan(self, function: Function, uses: list[Use]) -> None:
        signature = signature_of(function)
        verdicts = [(use, self._by_role(function, signature, role))
                    for use in uses for role in use.roles]
        verdict = self._overall(function, signature, uses,
                                [verdict for _, verdict in verdicts])
        if verdict.failure:
            self.entries.append(Entry(function.name, signature,
                                      verdict.failure, uses))
        roles = dict.fromkeys(role.names[0] for use in uses
                              for role in use.roles if role.names)
        compared = [use for use, each in verdicts if each is COMPARED]
        self.notes.append(Note(
            function.name, self._place(uses[0]), " ".join(roles) or "-",
            verdict.outcome, str(verdict.failure or verdict.reason),
            function.cursor.linkage == libclang().LinkageKind.EXTERNAL,
            self._place(compared[0]) if compared else ""))

    def _place(self, use: Use) -> str:
        file, line = self.unit.place(use.offset)
        return f"{file}:{line}"

    def _by_role(self, function: Function, signature: Signature,
                 role: Role) -> Verdict:
        if role.goes == Goes.TO_COMPARISON:
            return COMPARED
        if role.goes == Goes.TO_SYMBOL:
            return Verdict(Outcome.INTERNAL, "others know it by its symbol")
        if role.goes == Goes.UNKNOWN:
            return Verdict(Outcome.UNKNOWN, "one use of it is not understood")
        rows = list(self.table.rows(function.name, role.names))
        for row in rows:
            if verdict := self._by_row(function, signature, row):
                return verdict
            if row.file != TABLE and f"{function.name}()" in row.roles:
                raise Problem(f"{row.file}:{row.line}: this row does not suit "
                              f"the result or arguments of {function.name}()")
        if role.goes == Goes.TO_MODULE:
            return INTERNAL
        return Verdict(Outcome.UNKNOWN, (
            f"no row for {role.names[0]} suits its types" if rows
            else f"no row for {role.names[0]}"))

    def _by_row(self, function: Function, signature: Signature,
                row: Row) -> Verdict | None:
        if unless := row.words("unless"):
            reach = self.unit.reach(function)
            if reach is None or reach.intersection(unless):
                return None
        if row.action == "compared":
            return COMPARED
        if row.action == "leave":
            return Verdict(Outcome.LEFT, row.text)
        if row.action == "ignore":
            return Verdict(Outcome.INTERNAL, row.text)
        code = code_for(row, signature)
        if code is None:
            return None
        return Verdict(Outcome.ENTRY, failure=Failure(
            code, row.action == "body", tuple(row.words("flags")), row))

    def _overall(self, function: Function, signature: Signature,
                 uses: list[Use], verdicts: list[Verdict]) -> Verdict:
        if is_entry(self.unit, function.cursor):
            return Verdict(Outcome.BY_HAND, "it is an entry already")
        for outcome in (Outcome.UNKNOWN, Outcome.LEFT):
            for verdict in verdicts:
                if verdict.outcome == outcome:
                    return verdict
        wanted = {verdict for verdict in verdicts if verdict.failure}
        others = [verdict for verdict in verdicts if not verdict.failure
                  and verdict is not COMPARED and verdict is not INTERNAL]
        if not wanted:
            return [*others, *verdicts][0]
        if any(role.goes == Goes.TO_SYMBOL
               for use in uses for role in use.roles):
            return Verdict(Outcome.LEFT, "it is exported, and other modules "
                           "may compare its address")
        if section := SPECIAL_SECTION.search(self.unit.head(function)):
            return Verdict(Outcome.LEFT, f"it is in {section[1]}")
        if signature.obstacle:
            return Verdict(Outcome.LEFT, signature.obstacle)
        if len(wanted) > 1 or others:
            return Verdict(Outcome.UNKNOWN, "its roles fail in different ways")
        return wanted.pop()
