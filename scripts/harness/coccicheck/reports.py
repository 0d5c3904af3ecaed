# SPDX-License-Identifier: GPL-2.0
"""Turns the facts about a function into reports of misuse."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from .escapes import PANIC, Escapes
from .facts import END, NOWHERE, Fact, Function, Place

# A panic runs these. Any other scoped loop hides a __free(), which it skips.
GUARD_LOOPS = ("scoped_guard", "scoped_cond_guard", "scoped_class")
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
    """A lock or a cleanup variable, and the calls made while it is held."""

    at: Place
    name: str
    calls: list[Fact]


def loops(f: Function) -> Iterator[Hold]:
    for fact in f["iterator"]:
        yield Hold(fact.at, fact.name,
                   [c for c in f["call"] if fact.at < c.at < fact.to])


def frees(f: Function) -> Iterator[Hold]:
    yield from (loop for loop in loops(f) if loop.name not in GUARD_LOOPS)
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
                    [call for call in f["call"] if call.at in reached]),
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
    """Find the locks and __free() variables that a panic would not release."""
    # A recovery resumes at KDEFER_FRAME(), so the compiler still cleans up any
    # variable that is declared above the frame.
    holds = [(hold, hold.at if hold.at > frame(f) else NOWHERE,
              "use kdefer_free()" if hold.name == "__free"
              else "use kdefer_scoped()") for hold in frees(f)]
    holds += [(unprotected(f, *lock), END, "defer the unlock")
              for lock in locks(f, escapes)]
    for hold, after, remedy in holds:
        for call in hold.calls:
            if escapes.leaving(f, call, after):
                yield hold.at, (f"a panic from {call.name}() on line "
                                f"{call.at[0]} would skip the release of this "
                                f"{hold.name}(); {remedy}")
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


def late(f: Function, escapes: Escapes) -> Iterator[tuple[Place, str]]:
    """Find the recoveries that are deferred while a lock is held."""
    def is_over(lock: Hold, deferrals: list[Fact], place: Place) -> bool:
        return any(call.name == "kdefer_run" or call in deferrals
                   and call.name == "kdefer_scoped"
                   and not f.in_scope(call.at, place)
                   for call in lock.calls if lock.at < call.at < place)

    guards = [Hold(g.at, g.name, [c for c in f["call"]
                                  if f.in_scope(g.at, c.at)])
              for g in f.calls("guard", "kdefer_guard")] + list(loops(f))
    held = list(locks(f, escapes))
    held += [(hold, []) for hold in guards if hold.name == "kdefer_guard"
             or hold.name.endswith("guard") and hold.at > frame(f)]
    for place, _ in escapes.recoveries(f):
        for lock, deferrals in held:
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


CHECKS = {"skipped": skipped, "bare": bare, "late": late, "order": order,
          "dangling": dangling, "return": plain_return}


def find(functions: list[Function]) -> list[Report]:
    escapes = Escapes(functions)
    return sorted({Report(f.file, line, kind, text)
                   for f in functions for kind, check in CHECKS.items()
                   for (line, _), text in check(f, escapes)})
