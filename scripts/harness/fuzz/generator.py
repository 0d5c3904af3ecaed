# SPDX-License-Identifier: GPL-2.0
"""Makes a random program from a seed.

Each kind of statement is one method of Generator and one row of its choices().
A subclass can therefore add kinds, or drop some, and leave the programs that
are compared with Go as they are.  The functions that the statements call are
in kunit/fuzz/.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import Flag, auto

from .programs import Block, Function, Program, Statement, most_run, size
from .values import INT, TYPES, Parameter, Passing, Type, Variable

OPTIMISATIONS = ("Os", "O2")
SIZES = range(5, 31)
MAX_FUNCTIONS = 5
MAX_DEPTH = 2
# A panic keeps its stack until a recovery, so their number must be bounded.
MAX_PANICS = 10
# The trace of a run must fit into one line of the kernel's log.
MAX_STEPS = 70
# Every errno must fit into the narrowest result, an s8.
MAX_ERRNO = 127
# The number of run-time errors that fail() can provoke.
ERRORS = 5


class Phase(Flag):
    """The part of a function that a kind of statement belongs to."""

    RECOVER = auto()
    DEFER = auto()
    WORK = auto()
    LEAVE = auto()
    ANY = RECOVER | DEFER | WORK | LEAVE


# A compiler's bug needs a few features to meet in one order with nothing else
# between them, and statements that are drawn evenly seldom do that.  So most
# functions follow an outline of the kind that people write.  Each step gives a
# phase, and the least and the most times that a statement is drawn from it.
# The number after an outline is its weight.
OUTLINES: dict[tuple[tuple[Phase, int, int], ...], int] = {
    ((Phase.ANY, 2, 7),): 2,
    ((Phase.DEFER, 1, 3), (Phase.WORK, 1, 2), (Phase.LEAVE, 0, 1)): 3,
    ((Phase.RECOVER, 1, 1), (Phase.WORK, 1, 2), (Phase.LEAVE, 1, 2)): 3,
    ((Phase.DEFER, 1, 1), (Phase.RECOVER, 1, 1), (Phase.WORK, 1, 1), (Phase.LEAVE, 1, 2)): 1,
    ((Phase.RECOVER, 1, 1), (Phase.DEFER, 1, 3), (Phase.WORK, 1, 2), (Phase.LEAVE, 0, 2)): 1,
}


@dataclass(frozen=True)
class Scope:
    """What a statement can use at one place in a function."""

    deferred: bool
    result: Type | None
    variables: tuple[Variable, ...]
    # The variables whose addresses the function has passed on so far.
    shared: list[Variable] = field(default_factory=list)
    depth: int = 0
    in_loop: bool = False

    @property
    def lasting(self) -> list[Variable]:
        """The variables that outlive a call which is deferred here."""
        return [v for v in self.variables if not (v.below_frame and self.depth)]


Choice = tuple[Callable[[Scope], Block], Phase, float]


def same(text: str, panics: bool = False) -> Statement:
    return Statement(f"{text};", text, panics)


def defer(name: str, *arguments: str, panics: bool = False,
          macro: str = "kdefer") -> Statement:
    return Statement(f"{macro}({', '.join([name, *arguments])});",
                     f"defer {name}({', '.join(arguments)})", panics)


def note_all(variables: Sequence[Variable]) -> Statement:
    """Put one number into the trace that depends on all these variables."""
    terms = (f"{v.as_int} * {2 * n + 1}" for n, v in enumerate(variables))
    return same(f"note({' + '.join(terms)})")


class Generator:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.random = random.Random(seed)
        self.functions = 0
        self.constants = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    # Expressions.  None has a side effect, as the two languages evaluate
    # operands and arguments in different orders.

    def constant(self) -> int:
        """A new number, so that a trace shows which statement made an event."""
        self.constants = self.constants % MAX_ERRNO + 1
        return self.constants

    def type(self) -> Type:
        return INT if self.chance(0.3) else self.random.choice(TYPES)

    def value(self, scope: Scope) -> str:
        n = self.constant()
        sources = ["input", *["i"] * scope.in_loop,
                   *(v.as_int for v in scope.variables)]
        source = self.random.choice(sources)
        return self.random.choice([f"{n}", f"{source} + {n}", f"{source} * 3",
                                   f"{source} - {n}"])

    def condition(self, scope: Scope) -> str:
        source = self.random.choice(["input", self.random.choice(
            ["input", *(v.as_int for v in scope.variables)])])
        return self.random.choice([f"({source} & 1) == 0", f"({source} & 2) != 0",
                                   f"{source} > 2",
                                   *["i == input"] * scope.in_loop])

    def arguments(self, scope: Scope) -> tuple[list[Parameter], list[str]]:
        """The parameters of a new function, and what this scope passes."""
        parameters, arguments = [], []
        count = self.random.choice([0, 1, 2, 2, 3, 3, 4, 4])
        for n in range(count):
            # As in most C, a pointer for the callee to use tends to come last.
            if scope.lasting and self.chance(0.8 if n == count - 1 else 0.25):
                # Nothing else makes a local escape, so it is the harder case.
                target = self.random.choices(scope.lasting, [
                    4 if v.text.startswith("v") else 1 for v in scope.lasting])[0]
                scope.shared.append(target)
                kind, text, passing = target.type, target.address, Passing.POINTER
                if kind == INT and self.chance(0.4):
                    passing = self.random.choice([Passing.POINTER_IN_STRUCT,
                                                  Passing.POINTER_AS_NUMBER])
            else:
                kind, passing = self.type(), Passing.VALUE
                text = kind.from_int(self.value(scope))
            parameters.append(Parameter(f"a{n}", kind, passing))
            arguments.append(parameters[-1].argument(text))
        return parameters, arguments

    # Statements that leave a function.

    def returning(self, scope: Scope) -> Statement:
        if not scope.result:
            return same("return")
        value = scope.result.from_int(self.value(scope))
        if Variable("result", scope.result) in scope.variables and self.chance(0.4):
            value = "result"
        return Statement(f"kreturn({value});", f"return {value}")

    def panicking(self) -> Statement:
        n = self.constant()
        return self.random.choices([
            Statement(f'kpanic(-{n}, "raised");', f"panic({n})", True),
            same(f"fail({self.random.randrange(ERRORS)})", True),
            Statement("kdefer_kthread_exit(0);", "runtime.Goexit()", True),
        ], [6, 2, 1])[0]

    def early_return(self, scope: Scope) -> Block:
        return (self.only_if(scope, (self.returning(scope),)),)

    def error_check(self, scope: Scope) -> Block:
        assert scope.result
        status = f"error_if({self.condition(scope)}, {self.constant()})"
        return (Statement(f"kcheck({status});", f"if err := {status}; err < 0 "
                          f"{{ return {scope.result.go}(err) }}"),)

    def possible_panic(self, scope: Scope) -> Block:
        """Change variables on both sides of something that may panic.

        Only a deferred call can read the earlier values, and only after a
        panic, so a compiler that overlooks that call will drop the stores.
        """
        condition, n = self.condition(scope), self.constant()
        panic = self.random.choices([
            same(f"panic_if({condition}, {n})", True),
            Statement(f"kmust(error_if({condition}, {n}));",
                      f"panic_if({condition}, {n})", True),
            self.only_if(scope, (self.panicking(),)),
        ], [3, 1, 1])[0]
        pool = list(dict.fromkeys(scope.shared or scope.variables))
        changed = self.random.sample(pool, min(2, len(pool)))
        before, after = ([same(v.assignment(self.value(scope))) for v in changed]
                         for _ in range(2))
        return (*before, panic, *after)

    # Statements that compute, defer and call.

    def note(self, scope: Scope) -> Block:
        return (same(f"note({self.value(scope)})"),)

    def assignment(self, scope: Scope) -> Block:
        target = self.random.choice(scope.variables)
        return (same(target.assignment(self.value(scope))),)

    def ready_made_defer(self, scope: Scope) -> Block:
        ints = [v.address for v in scope.lasting if v.type == INT]
        scaling = [defer("scale", self.random.choice(ints), self.value(scope))
                   ] * 3 if ints else []
        return (self.random.choice([
            *scaling,
            *[defer("note", self.value(scope))] * 3,
            *[defer("raise", f"{self.constant()}", panics=True)] * 3,
            defer("fail", f"{self.random.randrange(ERRORS)}", panics=True),
            defer("leave", panics=True),
        ]),)

    def ready_made_recovery(self, scope: Scope) -> Block:
        errno = bool(scope.result and scope.result.holds_errno)
        block: Block = ()
        for _ in range(self.random.choice([1, 1, 2] if scope.depth or scope.deferred else [1, 2, 2])):
            recovery = self.random.choices([
                defer("rescue"),
                defer("relay", panics=True),
                Statement("kdefer_recover_errno();", "defer recover_errno(&result)"),
            ], [3, 1, 3 * errno])[0]
            nested = scope.depth < MAX_DEPTH and self.chance(0.8 if block else 0.1)
            block += (self.only_if(scope, (recovery,)) if nested else recovery,)
        return block

    def new_defer(self, scope: Scope) -> Block:
        parameters, arguments = self.arguments(scope)
        callee = self.function(parameters, None, deferred=True)
        # In the outermost block, the end of the block is that of the function.
        scoped = (not scope.depth and self.chance(0.2)
                  and not most_run(callee.block, lambda s: "krecover" in s.c))
        macro = "kdefer_scoped" if scoped else "kdefer"
        return (replace(defer("$", *arguments, macro=macro), callee=callee),)

    def call(self, scope: Scope) -> Block:
        if self.chance(0.2):
            callee = self.function([Parameter("a0", INT, Passing.VALUE)], INT)
            return (replace(same(f"note(try($, {self.value(scope)}))"),
                            callee=callee),)
        parameters, arguments = self.arguments(scope)
        callee = self.function(parameters, self.result())
        text = f"$({', '.join(arguments)})"
        uses = [same(text)]
        if callee.result:
            value = callee.result.to_int(text)
            uses = [same(f"note({value})"), defer("note", value)]
            if scope.variables:
                uses.append(same(self.random.choice(scope.variables).assignment(value)))
        return (replace(self.random.choice(uses), callee=callee),)

    def recovery(self, scope: Scope) -> Block:
        return (self.random.choices([
            Statement("seen(p = krecover());", "p = recover(); seen(p)"),
            Statement("if (p) krepanic(p);", "again(p)", True),
            defer("again", "p", panics=True),
        ], [6, 2, 1])[0],)

    # Statements that contain others.

    def only_if(self, scope: Scope, block: Block) -> Statement:
        condition = self.condition(scope)
        return Statement(f"if ({condition})", f"if {condition}", block=block)

    def branch(self, scope: Scope) -> Block:
        block = self.block(replace(scope, depth=scope.depth + 1), 1, 2)
        if self.chance(0.4):
            block += (self.panicking() if self.chance(0.6) else self.returning(scope),)
        return (self.only_if(scope, block),)

    def loop(self, scope: Scope) -> Block:
        passes = self.random.choice([1, 2, 3, 6])
        block = self.block(replace(scope, depth=scope.depth + 1, in_loop=True), 1, 2)
        if self.chance(0.3):
            jump = self.random.choice(["break", "continue"])
            block = (block[0], Statement(f"if (i == input) {jump};",
                                         f"if i == input {{ {jump} }}"), *block[1:])
        return (Statement(f"for (int i = 0; i < {passes}; i++)",
                          f"for i := int32(0); i < {passes}; i++",
                          block=block, passes=passes),)

    def choices(self, scope: Scope) -> list[Choice]:
        """Each kind of statement, with a weight that is 0 if it cannot stand here."""
        nests, calls = scope.depth < MAX_DEPTH, self.functions < MAX_FUNCTIONS
        errno = bool(scope.result and scope.result.holds_errno)
        return [
            (self.ready_made_defer, Phase.DEFER, 4),
            (self.ready_made_recovery, Phase.RECOVER, 4),
            (self.new_defer, Phase.DEFER, 9 * calls),
            (self.recovery, Phase.RECOVER, 9 * scope.deferred),
            (self.note, Phase.WORK, 1),
            (self.assignment, Phase.WORK, 1 * bool(scope.variables)),
            (self.possible_panic, Phase.WORK, 20 if scope.shared else 4),
            (self.call, Phase.WORK, 3 * calls),
            (self.branch, Phase.WORK, 1 * nests),
            (self.loop, Phase.WORK, 1.5 * nests),
            (self.early_return, Phase.LEAVE, 3),
            (self.error_check, Phase.LEAVE, 0.5 * errno),
        ]

    def block(self, scope: Scope, least: int, most: int,
              phase: Phase = Phase.ANY) -> Block:
        block: Block = ()
        for _ in range(self.random.randint(least, most)):
            rows = [row for row in self.choices(scope) if row[1] & phase]
            make, _phase, _weight = self.random.choices(rows, [row[2] for row in rows])[0]
            block += make(scope)
        return block

    def body(self, scope: Scope) -> Block:
        if scope.deferred:
            block = self.block(scope, 1, 3) if self.chance(0.5) else ()
        else:
            block = ()
            outline = self.random.choices(list(OUTLINES), list(OUTLINES.values()))[0]
            for phase, least, most in outline:
                block += self.block(scope, least, most, phase)
        return block + (self.panicking(),) if self.chance(0.3 if scope.deferred else 0.1) else block

    # Functions and programs.

    def result(self) -> Type | None:
        return None if self.chance(0.15) else self.type()

    def function(self, parameters: Sequence[Parameter], result: Type | None,
                 deferred: bool = False) -> Function:
        number = self.functions
        self.functions += 1
        received = tuple(p.variable for p in parameters)
        own = tuple(Variable(f"v{n}", self.type(), below_frame=self.chance(0.25))
                    for n in range(self.random.randint(0, 1) + (not deferred)))
        named = (Variable("result", result),) if result and self.chance(0.6) else ()
        scope = Scope(deferred, result, received + own + named)
        # The first thing that a function does is to show what it was given.
        first = (note_all(received),) if received else self.note(replace(scope, variables=()))
        above_frame = first if not deferred and self.chance(0.8) else ()
        block = self.body(scope)
        return Function(number, deferred, self.chance(0.5), tuple(parameters), result,
                        own, above_frame, first[len(above_frame):] + block,
                        (self.returning(scope),) if result else ())

    def program(self) -> Program:
        while True:
            self.functions = self.constants = 0
            main = self.function([Parameter("a0", INT, Passing.VALUE)], self.result())
            if (size(main.block) in SIZES
                    and most_run(main.block, lambda s: s.panics) <= MAX_PANICS
                    and most_run(main.block, lambda s: True) <= MAX_STEPS):
                return Program(self.seed, OPTIMISATIONS[self.seed % 2], main)
