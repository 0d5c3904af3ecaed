# SPDX-License-Identifier: GPL-2.0
"""Turns the facts about a function into reports of misuse."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from .escapes import Escapes
from .facts import END, NOWHERE, Fact, Function, Place

# Each form of cleanup.h maps to the form of kdefer that a panic does not skip.
SAFE = {"guard": "kdefer_guard()", "scoped_guard": "kdefer_guard()",
        "CLASS": "kdefer_class()", "ACQUIRE": "kdefer_class()",
        "scoped_cond_guard": "kdefer_class()", "__free": "kdefer_free()"}
UNLOCK = re.compile(r"unlock|^up(_read|_write)?$"
                    r"|^(preempt|migrate|local_bh|local_irq)_(enable|restore)")
# This matches an argument once its spaces are removed: any casts, an optional
# "&", a variable with its members and indices, and an optional offset.
POINTER = re.compile(r"(?:\(\w+\*+\))*(&?)((\w+)(?:\.\w+|\[[^]]*\])*)"
                     r"(?:[+-]\w+)?")


@dataclass(frozen=True, order=True)
class Report:
    file: str
    line: int
    kind: str
    text: str


@dataclass(frozen=True)
class Hold:
    """A lock or a cleanup variable, and the calls made while it is held."""

    at: Place
    name: str
    calls: list[Fact]


def cleanups(f: Function) -> Iterator[Hold]:
    for fact in f["class"]:
        yield Hold(fact.at, fact.name,
                   [c for c in f["call"] if f.in_scope(fact.to, c.at)])
    for fact in f["iterator"]:
        yield Hold(fact.at, fact.name,
                   [c for c in f["call"] if fact.at < c.at < fact.to])
    for at, facts in groupby(f["owning"], lambda fact: fact.at):
        yield Hold(at, "__free", [f.call_at(fact.to) for fact in facts
                                  if f.in_scope(at, fact.to)])


def locks(f: Function, escapes: Escapes) -> Iterator[tuple[Hold, list[Fact]]]:
    """Yield each lock that a call takes, and the deferrals that release it."""
    def releases(deferral: Fact, lock: Fact) -> bool:
        if lock.name == deferral.name or lock.detail == deferral.detail != "":
            return True
        return any(UNLOCK.search(call.name)
                   for body in escapes.definitions(f, deferral.name)
                   for call in body["call"])

    for at, group in groupby(f["held"], lambda fact: fact.at):
        facts = list(group)
        yield (Hold(at, f.call_at(at).name, [f.call_at(x.to) for x in facts]),
               [f.call_at(d.at) for d in f["deferral"]
                if releases(d, facts[0])])


def frame(f: Function) -> Place:
    return next((call.at for call in f.calls("KDEFER_FRAME")), NOWHERE)


def unprotected(f: Function, lock: Hold, deferrals: list[Fact]) -> Hold:
    """Narrow a hold to the calls made before its unlock is deferred."""
    if any(d.name != "kdefer_named" and f.in_scope(d.at, lock.at)
           for d in deferrals):
        return Hold(lock.at, lock.name, [])
    ends = [call.at for call in lock.calls if call.at > lock.at
            and (call in deferrals or call.name == "kdefer_rearm")]
    return Hold(lock.at, lock.name, [c for c in lock.calls if not ends
                                     or lock.at < c.at < min(ends)])


def skipped(f: Function, escapes: Escapes) -> Iterator[tuple[Place, str]]:
    """Find the locks and cleanup variables that a panic would not release."""
    # A recovery resumes at KDEFER_FRAME(), so the compiler still cleans up any
    # variable that is declared above the frame.
    holds = [(hold, hold.at if hold.at > frame(f) else NOWHERE,
              f"use {SAFE.get(hold.name, 'kdefer_scoped()')}")
             for hold in cleanups(f)]
    holds += [(unprotected(f, *lock), END, "defer the unlock")
              for lock in locks(f, escapes)]
    for hold, after, remedy in holds:
        for call in hold.calls:
            if escapes.leaving(f, call, after):
                yield hold.at, (f"a panic from {call.name}() on line "
                                f"{call.at[0]} would skip the release of this "
                                f"{hold.name}(); {remedy}")
                break


def late(f: Function, escapes: Escapes) -> Iterator[tuple[Place, str]]:
    """Find the recoveries that are deferred while a lock is held."""
    def is_over(lock: Hold, deferrals: list[Fact], place: Place) -> bool:
        return any(call.name == "kdefer_run" or call in deferrals
                   and call.name == "kdefer_scoped"
                   and not f.in_scope(call.at, place)
                   for call in lock.calls if lock.at < call.at < place)

    guards: list[tuple[Hold, list[Fact]]] = [
        (hold, []) for hold in cleanups(f)
        if hold.name.endswith("guard") and hold.at > frame(f)]
    guards += [(Hold(g.at, g.name, [c for c in f["call"]
                                    if f.in_scope(g.at, c.at)]), [])
               for g in f.calls("kdefer_guard")]
    for place, _ in escapes.recoveries(f):
        for lock, deferrals in (*locks(f, escapes), *guards):
            if (lock.at < place and f.call_at(place) in lock.calls
                    and not is_over(lock, deferrals, place)):
                yield place, (f"this recovery is deferred after {lock.name}() "
                              f"on line {lock.at[0]}; defer it first")
                break


def pointee(f: Function, argument: str) -> str | None:
    """The variable that an argument points into, if it is plain to see."""
    match = POINTER.fullmatch(argument.replace(" ", ""))
    if not match:
        return None
    address, path, variable = match.groups()
    decayed = [path[:n] for n, char in enumerate(path) if char == "["]
    arrays = {fact.name.replace(" ", "") for fact in f["array"]}
    inside = arrays.issuperset(decayed if address else [*decayed, path])
    return variable if inside else None


def dangling(f: Function, _: Escapes) -> Iterator[tuple[Place, str]]:
    """Find deferred pointers to variables that end before the call runs."""
    for argument in f["argument"]:
        if f.block_end(argument.at) == f.block_end(frame(f)):
            continue
        name = pointee(f, argument.name)
        declared = [v.at for v in f["local"] if v.name == name and (
            f.in_scope(v.at, argument.at) if v.to == NOWHERE
            else v.at < argument.at < v.to)]
        if declared and declared[-1] > frame(f) != NOWHERE:
            yield argument.at, (f"'{name}' is gone when this call runs; "
                                "declare it above KDEFER_FRAME(), or use "
                                "kdefer_scoped()")


def plain_return(f: Function, _: Escapes) -> Iterator[tuple[Place, str]]:
    for fact in f["return"]:
        yield fact.at, "plain return after a typed frame; use kreturn()"


CHECKS = {"skipped": skipped, "late": late, "dangling": dangling,
          "return": plain_return}


def find(functions: list[Function]) -> list[Report]:
    escapes = Escapes(functions)
    return sorted({Report(f.file, line, kind, text)
                   for f in functions for kind, check in CHECKS.items()
                   for (line, _), text in check(f, escapes)})
