# SPDX-License-Identifier: GPL-2.0
"""Turns the facts about a function into reports of misuse."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from .escapes import PANIC, Escapes
from .facts import NOWHERE, Function, Place

UNTIL_RETURN = ("kdefer", "kdefer_on_error", "kdefer_named")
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


def frame(f: Function) -> Place:
    return next((call.at for call in f.calls("KDEFER_FRAME")), NOWHERE)


def skipped(f: Function, escapes: Escapes) -> Iterator[tuple[Place, str]]:
    """Find the locks that a panic would leave held.

    A recovery in the same function does not help, as it skips the unlock too.
    """
    deferred = {deferral.name for deferral in f["deferral"]}
    for lock, facts in groupby(f["held"], lambda fact: fact.at):
        for call in sorted(f.call_at(fact.to) for fact in facts
                           if fact.name not in deferred):
            if escapes.raised_by(f, call):
                yield lock, (f"a panic from {call.name}() on line "
                             f"{call.at[0]} would skip the release of this "
                             f"{f.call_at(lock).name}(); defer the unlock")
                break


def bare(f: Function, escapes: Escapes) -> Iterator[tuple[Place, str]]:
    """Find the __cleanup() variables that a panic could skip.

    Nothing at run time knows of these, and nearly any line may fault below an
    entry or a recovery. So a report does not wait for a call that can panic.
    """
    recovers = any(PANIC in stops for _, stops in escapes.recoveries(f))
    for variable in f["bare"]:
        fatal = any(f.in_scope(barrier.at, variable.at)
                    for barrier in f.calls("kpanic_barrier"))
        if not fatal and not (recovers and variable.at < frame(f)):
            yield variable.at, ("a panic or a fault would skip the "
                                f"__cleanup() of '{variable.name}' unseen; "
                                "use kdefer_scoped() or CLASS()")


def leaves_unannounced(f: Function, start: Place, end: Place) -> bool:
    """Whether a void function can end in a range without a kreturn()."""
    outermost = f.block_end(frame(f))
    falls_off = end == outermost and not any(
        f.block_end(call.at) == outermost and call == f["call"][-1]
        for call in f.calls("kreturn"))
    return bool(f["void_frame"]) and (
        falls_off or any(start < r.at < end for r in f["void_return"]))


def order(f: Function, _: Escapes) -> Iterator[tuple[Place, str]]:
    """Find nested kdefer()s that a return would run after an older clean-up.

    Such a call has no cleanup function of its own, so it runs with that of the
    next older kdefer() in the outermost block, or else with the frame's.
    """
    outermost = f.block_end(frame(f))
    deferrals = [call for call in f.calls(*UNTIL_RETURN) if frame(f) < call.at]
    direct = [d.at for d in deferrals if f.block_end(d.at) == outermost]
    older = [(v.at, f.block_end(v.at), v.name) for v in f["class"]]
    older += [(v.at, f.block_end(v.at), "__free") for v in f["free"]]
    older += [(v.at, v.to, v.name) for v in f["iterator"]]
    for call in (d for d in deferrals if d.at not in direct):
        for start, end, name in sorted(older, reverse=True):
            if (not frame(f) < start < call.at < end
                    or any(start < at < call.at for at in direct)):
                continue
            if ((name, end) != ("guard", outermost)
                    and leaves_unannounced(f, call.at, end)):
                yield call.at, ("on a return, this call would run after the "
                                f"older {name}() on line {start[0]}; leave "
                                "the function with kreturn()")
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


CHECKS = {"skipped": skipped, "bare": bare, "order": order,
          "dangling": dangling, "return": plain_return}


def find(functions: list[Function]) -> list[Report]:
    escapes = Escapes(functions)
    return sorted({Report(f.file, line, kind, text)
                   for f in functions for kind, check in CHECKS.items()
                   for (line, _), text in check(f, escapes)})
