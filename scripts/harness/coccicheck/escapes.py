# SPDX-License-Identifier: GPL-2.0
"""Works out which calls a panic or a throw can come out of."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from .facts import BODY, Fact, Function, Place

PANIC, THROW = "panic", "throw"
RAISES = {
    **dict.fromkeys((
        "kpanic", "kpanic_with", "krepanic", "kmust", "kpanic_inject_point",
        "kpanic_load", "kpanic_store", "kpanic_memcpy", "kpanic_div",
        "kpanic_mod", "kpanic_index", "kdefer_stack_check",
        "kdefer_call_with_stack", "kdefer_kthread_exit"), PANIC),
    "kthrow": THROW,
}
STOPS = {"krecover": {PANIC}, "kcatch": {THROW}}


class Escapes:
    """Knows which of PANIC and THROW can come out of each function."""

    def __init__(self, functions: Sequence[Function]) -> None:
        self.named = defaultdict(list)
        for function in functions:
            self.named[BODY.sub("", function.name)].append(function)
        self.out_of = {f: {PANIC} if f.name.endswith("__growing") else set()
                       for f in functions}
        while any([self.spread(function) for function in functions]):
            pass

    def spread(self, function: Function) -> bool:
        """Add what a function's calls can raise; return whether it grew."""
        known = self.out_of[function]
        before = len(known)
        for call in function["call"]:
            known |= self.leaving(function, call)
        return len(known) > before

    def definitions(self, user: Function, name: str) -> list[Function]:
        """The functions that a name can mean in the file of its user."""
        visible = [f for f in self.named[name] if f.file.endswith(".h")
                   or not (f.facts["static"] or BODY.search(f.name))]
        return [f for f in self.named[name] if f.file == user.file] or visible

    def recoveries(self, function: Function
                   ) -> Iterator[tuple[Place, set[str]]]:
        """Yield each recovery's place, and what it stops and never raises."""
        for call in function.calls("kdefer_recover_errno"):
            yield call.at, STOPS["krecover"]
        for deferral in function["deferral"]:
            for body in self.definitions(function, deferral.name):
                if body.name.endswith("__recovering"):
                    stops = {kind for call in body.calls(*STOPS)
                             for kind in STOPS[call.name]}
                    again = {RAISES[call.name] for call in body.calls(*RAISES)}
                    yield deferral.at, stops - again

    def raised_by(self, function: Function, call: Fact) -> set[str]:
        raised = {RAISES[call.name]} if call.name in RAISES else set()
        for callee in self.definitions(function, call.name):
            raised |= self.out_of[callee]
        return raised

    def leaving(self, function: Function, call: Fact) -> set[str]:
        """What a call can raise, less what the function itself stops."""
        raised = self.raised_by(function, call)
        if not raised:
            return raised
        barriers = [(barrier.at, {PANIC, THROW})
                    for barrier in function.calls("kpanic_barrier")]
        for place, stops in (*self.recoveries(function), *barriers):
            if function.in_scope(place, call.at):
                raised -= stops
        return raised
