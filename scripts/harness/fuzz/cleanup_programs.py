# SPDX-License-Identifier: GPL-2.0
"""Writes random programs that mix guards, __free(), bare locks and kdefer().

They use the names of kunit/fuzz_tracked/program.h. A program is a chain of
functions, each of which may call the next. It can fail at every STEP.
"""

import random
from dataclasses import dataclass, replace

LOCKS = 24  # as in program.h
MAX_DEPTH = 3
STATEMENTS_PER_FUNCTION = 14
LOCK_GUARDS = ("mutex", "rwsem_read", "rwsem_write")


@dataclass(frozen=True)
class Scope:
    depth: int = 0
    in_loop: bool = False
    # kdefer refuses a recovery that outlives an older __free(), by an oops.
    may_recover: bool = True
    pointers: tuple[str, ...] = ()  # the __free() variables in sight
    instances: tuple[str, ...] = ()  # the CLASS() variables in sight


class Writer:
    """Writes the functions of one program, the innermost first."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.events = self.locks = self.budget = 0
        self.callee = self.leave = ""
        self.has_frame = self.recovers = self.is_void = False

    def event(self) -> int:
        self.events += 1
        return self.events

    def step(self) -> list[str]:
        if self.callee and self.random.random() < 0.4:
            return [f"if ({self.callee}(), failed)", f"\t{self.leave};"]
        return ["if (STEP())", f"\t{self.leave};"]

    def nested(self, head: str, scope: Scope) -> list[str]:
        inner = replace(scope, depth=scope.depth + 1)
        return [f"{head} {{".strip(),
                *(f"\t{line}" for line in self.block(inner)), "}"]

    def lock(self, scope: Scope) -> list[str]:
        """No two statements use one lock, so a program cannot deadlock."""
        n, self.locks = self.locks, self.locks + 1
        kind = self.random.choice([*LOCK_GUARDS, "semaphore"])
        forms = ["bare", "bare", "scoped"]
        if self.has_frame and not scope.in_loop:
            forms.append("deferred")
        if kind in LOCK_GUARDS:
            forms += ["guard", "scoped_guard"]
        form, lock = self.random.choice(forms), f"&locks[{n}].{kind}"
        if form == "guard":
            return [f"guard({kind})({lock});"]
        if form == "scoped_guard":
            return self.nested(f"scoped_guard({kind}, {lock})", scope)
        take = f"take_{kind}({lock});"
        if form == "bare":
            return [take, *self.nested("", scope), f"drop_{kind}({lock});"]
        defer = "kdefer" if form == "deferred" else "kdefer_scoped"
        return [take, f"{defer}(drop_{kind}, {lock});"]

    def statement(self, scope: Scope) -> tuple[list[str], Scope]:
        """The lines of one statement, and the scope that follows it."""
        nests = scope.depth < MAX_DEPTH
        weights = {
            "step": 5, "guard": 2, "class": 1, "free": 1, "scoped": 1,
            "defer": 4 * self.has_frame,
            "recover": 2 * (self.recovers and scope.may_recover),
            "lock": 3 * (nests and self.locks < LOCKS),
            "block": 3 * nests,
            "assign": 2 * bool(scope.pointers),
            "change": bool(scope.instances),
        }
        [what] = self.random.choices(list(weights), list(weights.values()))
        pick, n = self.random.choice, self.event()
        if what == "class":
            return [f"CLASS(event, v{n})({n});"], replace(
                scope, instances=(*scope.instances, f"v{n}"))
        if what == "free":
            value = pick([f"object({n})", "NULL"])
            return [f"void *v{n} __free(object) = {value};"], replace(
                scope, pointers=(*scope.pointers, f"v{n}"),
                may_recover=scope.may_recover and not scope.depth)
        if what == "block":
            head = pick(["", "if (always())",
                         f"scoped_guard(event_guard, {n})",
                         f"for (int i = 0; i < {pick([2, 3, 6])}; i++)"])
            loops = scope.in_loop or head.startswith("for")
            if loops and scope.in_loop:
                head = ""
            return self.nested(head, replace(scope, in_loop=loops)), scope
        if what == "assign":
            name = pick(scope.pointers)
            return [pick([f"{name} = object({n});",
                          f"hand_over(no_free_ptr({name}));"])], scope
        if what == "change":
            return [f"{pick(scope.instances)} = {n};"], scope
        if what in ("step", "lock"):
            return self.step() if what == "step" else self.lock(scope), scope
        # A void function's kdefer_on_error() runs on a panic, not on a return.
        forms = ["kdefer", "kdefer" if self.is_void else "kdefer_on_error"]
        result = "NULL" if self.is_void else "&result"
        return [{
            "guard": f"guard(event)({n});",
            "scoped": f"kdefer_scoped(note, {n});",
            "defer": f"{pick(forms)}(note, {n});",
            "recover": f"kdefer(rescue, {result}, held_locks());",
        }[what]], scope

    def block(self, scope: Scope) -> list[str]:
        lines: list[str] = []
        for _ in range(self.random.randint(1, 4 if scope.depth else 9)):
            if self.budget:
                self.budget -= 1
                more, scope = self.statement(scope)
                lines += more
        return lines + self.step()

    def function(self, name: str) -> str:
        self.budget = STATEMENTS_PER_FUNCTION
        self.has_frame = self.random.random() < 0.7
        self.recovers = self.has_frame and self.random.random() < 0.5
        self.is_void = self.random.random() < 0.25
        leave = "kreturn" if self.has_frame else "return "
        self.leave = f"{leave}({'' if self.is_void else '-EIO'})"
        end = f"{leave}({'' if self.is_void else '0'});"
        frame = f"KDEFER_FRAME({'' if self.is_void else 'int, result'});"
        if self.is_void and not self.has_frame:
            self.leave, end = "return", ""
        lines = [*[frame] * self.has_frame, *self.block(Scope()), end]
        self.callee = name
        return "".join([
            f"static {self.random.choice(['noinline', ''])} __maybe_unused ",
            f"{'void' if self.is_void else 'int'} {name}(void)\n{{\n",
            *(f"\t{line}\n" for line in lines), "}\n"])


def text(seed: int) -> str:
    """The program's C source, which ends with a function run_SEED()."""
    writer = Writer(seed)
    functions = [writer.function(f"p{seed}_{n}")
                 for n in range(writer.random.randint(1, 3))]
    return "\n".join([*functions, f"static void run_{seed}(void)",
                      f"{{\n\t{writer.callee}();\n}}\n"])
