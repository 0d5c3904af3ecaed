# SPDX-License-Identifier: GPL-2.0
"""Turns the facts about a function into reports of misuse."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from .escapes import FAULT, Escapes
from .facts import DEREFERENCE, END, NOWHERE, Fact, Function, Place
from .kbuild import is_tracked

# Each form of cleanup.h maps to the form of kdefer that a panic does not skip.
SAFE = {"guard": "kdefer_guard()", "scoped_guard": "kdefer_scoped_guard()",
        "CLASS": "kdefer_class()", "ACQUIRE": "kdefer_class()",
        "scoped_cond_guard": "kdefer_class()", "__free": "kdefer_free()"}
# In a tracked file, a panic runs all of these by itself.
TRACKED = SAFE.keys() - {"__free"} | {"scoped_class"}
UNLOCK = re.compile(r"unlock|^up(_read|_write)?$|^release_sock$"
                    r"|^(preempt|migrate|local_bh|local_irq)_(enable|restore)")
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


@dataclass(frozen=True)
class Hold:
    """A lock or a cleanup variable, and the steps taken while it is held."""

    at: Place
    name: str
    calls: list[Fact]


def cleanups(f: Function) -> Iterator[Hold]:
    for fact in f["class"]:
        yield Hold(fact.at, fact.name,
                   [c for c in f.steps if f.in_scope(fact.to, c.at)])
    for fact in f["iterator"]:
        yield Hold(fact.at, fact.name,
                   [c for c in f.steps if fact.at < c.at < fact.to])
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
        reached = {fact.to for fact in facts}
        yield (Hold(at, f.call_at(at).name,
                    [step for step in f.steps if step.at in reached]),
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


def cause(f: Function, escapes: Escapes, hold: Hold, after: Place) -> str:
    """What could unwind past a hold, if anything. A panic comes first."""
    raised = [(step, escapes.leaving(f, step, after)) for step in hold.calls]
    for step, kinds in raised:
        if kinds - {FAULT}:
            return f"a panic from {step.name}() on line {step.at[0]}"
    # Nearly every line may fault. That is only worth a report where a recovery
    # would go ahead without a word, which tracking prevents.
    for step, kinds in raised:
        if (kinds and step.at > hold.at and not is_tracked(f.file)
                and escapes.is_covered(f, step.at)):
            where = "" if step.name == DEREFERENCE else f" in {step.name}()"
            return f"a recovered fault{where} on line {step.at[0]}"
    return ""


def skipped(f: Function, escapes: Escapes) -> Iterator[tuple[Place, str]]:
    """Find the locks and cleanup variables that a panic would not release."""
    # A recovery resumes at KDEFER_FRAME(), so the compiler still cleans up any
    # variable that is declared above the frame.
    holds = [(hold, hold.at if hold.at > frame(f) else NOWHERE,
              f"use {SAFE.get(hold.name, 'kdefer_scoped()')}"
              + ", or KDEFER_TRACK" * (hold.name in TRACKED))
             for hold in cleanups(f)
             if not (hold.name in TRACKED and is_tracked(f.file))]
    holds += [(unprotected(f, *lock), END, "defer the unlock")
              for lock in locks(f, escapes)]
    for hold, after, remedy in holds:
        if what := cause(f, escapes, hold, after):
            yield hold.at, (f"{what} would skip the release of this "
                            f"{hold.name}(); {remedy}")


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
            if not is_tracked(f.file) and end == outermost:
                remedy = f"use {SAFE.get(name, 'kdefer_scoped()')}"
            elif (is_tracked(f.file) and (name, end) != ("guard", outermost)
                  and leaves_unannounced(f, call.at, end)):
                remedy = "leave the function with kreturn()"
            else:
                continue
            yield call.at, ("on a return, this call would run after the older "
                            f"{name}() on line {start[0]}; {remedy}")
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


CHECKS = {"skipped": skipped, "late": late, "order": order,
          "dangling": dangling, "return": plain_return}


def find(functions: list[Function]) -> list[Report]:
    escapes = Escapes(functions)
    return sorted({Report(f.file, line, kind, text)
                   for f in functions for kind, check in CHECKS.items()
                   for (line, _), text in check(f, escapes)})
