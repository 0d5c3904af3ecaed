# SPDX-License-Identifier: GPL-2.0
"""Makes a random program from a seed.

Each kind of statement is one method of Generator and one row of its choices().
A subclass can therefore add kinds, or drop some, and leave the programs that
are compared with Go as they are.  The functions that the statements call are
in kunit/fuzz/.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import Flag, auto

from .expressions import Expressions, Scope
from .programs import Block, Function, Program, Statement, most_run, size
from .values import INT, Parameter, Passing, Type, Variable

OPTIMISATIONS = ("Os", "O2")
SIZES = range(5, 31)
MAX_FUNCTIONS = 5
MAX_DEPTH = 2
# A panic keeps its stack until a recovery, so their number must be bounded.
MAX_PANICS = 10
# The trace of a run must fit into one line of the kernel's log.
MAX_STEPS = 70
# The number of run-time errors that fail() can provoke.
ERRORS = 5
# A program, and a function that try() calls, take just this.
ONE_INT = (Parameter("a0", INT, Passing.VALUE),)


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
    ((Phase.DEFER, 1, 1), (Phase.RECOVER, 1, 1), (Phase.WORK, 1, 1),
     (Phase.LEAVE, 1, 2)): 1,
    ((Phase.RECOVER, 1, 1), (Phase.DEFER, 1, 3), (Phase.WORK, 1, 2),
     (Phase.LEAVE, 0, 2)): 1,
}

# A method that makes one kind of statement, with its phase and its weight.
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


class Generator(Expressions):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.seed = seed
        self.functions = 0

    # Statements that leave a function.

    def returning(self, scope: Scope) -> Statement:
        if not scope.result:
            return same("return")
        value = scope.result.from_int(self.value(scope))
        named = Variable("result", scope.result) in scope.variables
        if named and self.chance(0.4):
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
        before = self.assignments(scope, changed)
        return (*before, panic, *self.assignments(scope, changed))

    # Statements that compute, defer and call.

    def note(self, scope: Scope) -> Block:
        return (same(f"note({self.value(scope)})"),)

    def assignments(self, scope: Scope, targets: list[Variable]) -> Block:
        return tuple(same(v.assignment(self.value(scope))) for v in targets)

    def assignment(self, scope: Scope) -> Block:
        return self.assignments(scope, [self.random.choice(scope.variables)])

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
        block: Block = ()
        counts = [1, 1, 2] if scope.depth or scope.deferred else [1, 2, 2]
        for _ in range(self.random.choice(counts)):
            recovery = self.random.choices([
                defer("rescue"),
                defer("relay", panics=True),
                Statement("kdefer_recover_errno();",
                          "defer recover_errno(&result)"),
            ], [3, 1, 3 * scope.returns_errno])[0]
            # A later recovery mostly stands in a branch, as a special case.
            if scope.depth < MAX_DEPTH and self.chance(0.8 if block else 0.1):
                recovery = self.only_if(scope, (recovery,))
            block += (recovery,)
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
            callee = self.function(ONE_INT, INT)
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
                target = self.random.choice(scope.variables)
                uses.append(same(target.assignment(value)))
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
            block += (self.panicking() if self.chance(0.6)
                      else self.returning(scope),)
        return (self.only_if(scope, block),)

    def loop(self, scope: Scope) -> Block:
        passes = self.random.choice([1, 2, 3, 6])
        inner = replace(scope, depth=scope.depth + 1, in_loop=True)
        block = self.block(inner, 1, 2)
        if self.chance(0.3):
            jump = self.random.choice(["break", "continue"])
            leave = Statement(f"if (i == input) {jump};",
                              f"if i == input {{ {jump} }}")
            block = (block[0], leave, *block[1:])
        return (Statement(f"for (int i = 0; i < {passes}; i++)",
                          f"for i := int32(0); i < {passes}; i++",
                          block=block, passes=passes),)

    def choices(self, scope: Scope) -> list[Choice]:
        """Every kind of statement; a weight of 0 rules it out here."""
        nests, calls = scope.depth < MAX_DEPTH, self.functions < MAX_FUNCTIONS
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
            (self.error_check, Phase.LEAVE, 0.5 * scope.returns_errno),
        ]

    def block(self, scope: Scope, least: int, most: int,
              phase: Phase = Phase.ANY) -> Block:
        block: Block = ()
        for _ in range(self.random.randint(least, most)):
            rows = [row for row in self.choices(scope) if row[1] & phase]
            weights = [weight for _make, _phase, weight in rows]
            make = self.random.choices(rows, weights)[0][0]
            block += make(scope)
        return block

    def body(self, scope: Scope) -> Block:
        if scope.deferred:
            block = self.block(scope, 1, 3) if self.chance(0.5) else ()
        else:
            block = ()
            outline = self.random.choices([*OUTLINES], [*OUTLINES.values()])[0]
            for phase, least, most in outline:
                block += self.block(scope, least, most, phase)
        if self.chance(0.3 if scope.deferred else 0.1):
            block += (self.panicking(),)
        return block

    # Functions and programs.

    def result(self) -> Type | None:
        return None if self.chance(0.15) else self.type()

    def function(self, parameters: Sequence[Parameter], result: Type | None,
                 deferred: bool = False) -> Function:
        number = self.functions
        self.functions += 1
        received = tuple(p.variable for p in parameters)
        own = tuple(Variable(f"v{n}", self.type(), local=True,
                             below_frame=self.chance(0.25))
                    for n in range(self.random.randint(0, 1) + (not deferred)))
        named = ((Variable("result", result),)
                 if result and self.chance(0.6) else ())
        scope = Scope(deferred, result, received + own + named)
        # The first thing that a function does is to show what it was given.
        first = ((note_all(received),) if received
                 else self.note(replace(scope, variables=())))
        above_frame = first if not deferred and self.chance(0.8) else ()
        block = self.body(scope)
        return Function(
            number=number, deferred=deferred, noinline=self.chance(0.5),
            parameters=tuple(parameters), result=result, locals=own,
            above_frame=above_frame,
            block=block if above_frame else first + block,
            last=(self.returning(scope),) if result else ())

    def program(self) -> Program:
        while True:
            self.functions = self.constants = 0
            main = self.function(ONE_INT, self.result())
            if (size(main.block) in SIZES
                    and most_run(main.block, lambda s: s.panics) <= MAX_PANICS
                    and most_run(main.block, lambda s: True) <= MAX_STEPS):
                return Program(self.seed, OPTIMISATIONS[self.seed % 2], main)


class NestingGenerator(Generator):
    """Makes programs whose deferred calls panic and recover in their turn.

    The outlines above are aimed at the compiler.  The unwinder's hard cases
    need several panics at once, which those outlines seldom produce.
    """

    def choices(self, scope: Scope) -> list[Choice]:
        nests, calls = scope.depth < MAX_DEPTH, self.functions < MAX_FUNCTIONS
        return [
            (self.ready_made_defer, Phase.DEFER, 8),
            (self.ready_made_recovery, Phase.RECOVER, 4),
            (self.new_defer, Phase.DEFER, 6 * calls),
            (self.recovery, Phase.RECOVER, 3 * scope.deferred),
            (self.call, Phase.WORK, 1.5 * calls),
            (self.branch, Phase.WORK, 1 * nests),
            (self.loop, Phase.WORK, 1 * nests),
        ]

    def body(self, scope: Scope) -> Block:
        block = self.block(scope, 0, 1, Phase.RECOVER)
        block += self.block(scope, 1, 4)
        return block + (self.panicking(),) if self.chance(0.8) else block


def generate(seeds: range) -> list[Program]:
    return [(Generator if seed % 3 else NestingGenerator)(seed).program()
            for seed in seeds]
