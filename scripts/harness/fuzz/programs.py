# SPDX-License-Identifier: GPL-2.0
"""Random programs, with each statement in both C and Go.  See kunit/fuzz/."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum

# A panic keeps its stack until a recovery, and a trace is one line of the log.
MAX_PANICS = 10
MAX_STEPS = 70
MAX_SIZE = 24
MAX_FUNCTIONS = 5
DESCENTS = 10


@dataclass(frozen=True)
class Statement:
    """In the text, $ is the name of the callee and R the result."""

    c: str
    go: str
    panics: bool = False
    callee: "Function | None" = None
    block: "Block | None" = None
    passes: int = 1


Block = tuple[Statement, ...]


class Kind(Enum):
    NAMED = "a function with a named result"
    UNNAMED = "a function whose deferred calls cannot reach its result"
    DEFERRED = "a deferred body, which gets a pointer to its owner's R"


@dataclass(frozen=True)
class Function:
    number: int
    kind: Kind
    noinline: bool
    block: Block


@dataclass(frozen=True)
class Program:
    seed: int
    main: Function


def parts(statement: Statement) -> Block:
    return ((statement.block or ())
            + (statement.callee.block if statement.callee else ()))


def size(block: Block) -> int:
    return sum(1 + size(parts(s)) for s in block)


def most(block: Block, only_panics: bool) -> int:
    """An upper bound on the statements that run."""
    return sum((s.panics or not only_panics)
               + s.passes * most(parts(s), only_panics) for s in block)


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.functions = 0
        self.ids = 0

    def function(self, kind: Kind | None = None) -> Function:
        kind = kind or self.random.choice([Kind.NAMED] * 3 + [Kind.UNNAMED])
        number = self.functions
        self.functions += 1
        block = self.block(kind, 0, 5 if number else 7)
        if self.random.random() < 0.6:
            block += (self.ending(kind),)
        return Function(number, kind, self.random.random() < 0.5, block)

    def block(self, kind: Kind, depth: int, longest: int) -> Block:
        return tuple(self.statement(kind, depth)
                     for _ in range(self.random.randint(1, longest)))

    def id(self) -> int:
        self.ids += 1
        return self.ids

    def value(self, depth: int) -> str:
        return self.random.choice([f"{self.id()}", "R", "x",
                                   *["i + 100"] * depth])

    def ending(self, kind: Kind) -> Statement:
        n, how = self.id(), self.random.randrange(5)
        return self.random.choices([
            Statement(f"kpanic(-{n}, \"raised\");", f"panic({n})", True),
            Statement(f"fail({how});", f"fail({how})", True),
            Statement("kdefer_kthread_exit(0);", "runtime.Goexit()", True),
            Statement("return;", "return") if kind is Kind.DEFERRED
            else Statement(f"kreturn(R + {n});", f"return R + {n}"),
        ], [6, 2, 1, 2])[0]

    def ready_defer(self, depth: int) -> Statement:
        return self.random.choices([
            defer("note", [self.value(depth)]),
            defer("scale", ["&R", self.value(depth)]),
            defer("rescue", []),
            defer("relay", [], True),
            defer("raise", [f"{self.id()}"], True),
            defer("fail", [f"{self.random.randrange(5)}"], True),
            defer("leave", [], True),
        ], [4, 3, 6, 2, 3, 1, 1])[0]

    def call(self, kind: Kind, depth: int) -> Statement:
        value = self.value(depth)
        if self.random.random() < 0.6:
            return replace(defer("$", ["&R", value]),
                           callee=self.function(Kind.DEFERRED))
        return replace(self.random.choice([
            same(f"note($({value}))"),
            same(f"R = $({value})"),
            same(f"note(try($, {value}))"),
            defer("note", [f"$({value})"]),
        ]), callee=self.function())

    def recovery(self) -> Statement:
        return self.random.choices([
            Statement("seen(p = krecover());", "p = recover(); seen(p)"),
            Statement("if (p) krepanic(p);", "again(p)", True),
            defer("again", ["p"], True),
        ], [6, 2, 1])[0]

    def branch(self, kind: Kind, depth: int) -> Statement:
        test = self.random.choice(["(x & 1) == 0", "(x & 2) != 0", "R > 0",
                                   *["i == x"] * depth])
        block = self.block(kind, depth + 1, 2)
        if self.random.random() < 0.5:
            block = (*block[1:], self.ending(kind))
        return Statement(f"if ({test})", f"if {test}", block=block)

    def loop(self, kind: Kind, depth: int) -> Statement:
        passes = self.random.choice([1, 2, 3, 6])
        block = self.block(kind, depth + 1, 2)
        if self.random.random() < 0.3:
            jump = self.random.choice(["break", "continue"])
            block = (block[0], Statement(f"if (i == x) {jump};",
                                         f"if i == x {{ {jump} }}"),
                     *block[1:])
        return Statement(f"for (int i = 0; i < {passes}; i++)",
                         f"for i := int32(0); i < {passes}; i++",
                         block=block, passes=passes)

    def statement(self, kind: Kind, depth: int) -> Statement:
        nests, calls = depth < 2, self.functions < MAX_FUNCTIONS
        makers: list[Callable[[], Statement]] = [
            lambda: same(f"note({self.value(depth)})"),
            lambda: same(f"R += {self.id()}"),
            lambda: self.ready_defer(depth),
            lambda: self.call(kind, depth),
            lambda: self.recovery(),
            lambda: self.branch(kind, depth),
            lambda: self.loop(kind, depth),
        ]
        weights = [1, 1, 8, 5 * calls, 5 * (kind is Kind.DEFERRED), 2 * nests,
                   1.5 * nests]
        return self.random.choices(makers, weights)[0]()


def same(text: str) -> Statement:
    return Statement(f"{text};", text)


def defer(name: str, arguments: list[str], panics: bool = False) -> Statement:
    return Statement(f"kdefer({', '.join([name, *arguments])});",
                     f"defer {name}({', '.join(arguments)})", panics)


def generate(seed: int) -> Program:
    generator = Generator(seed)
    while True:
        generator.functions = generator.ids = 0
        main = generator.function()
        if (5 <= size(main.block) <= MAX_SIZE
                and most(main.block, True) <= MAX_PANICS
                and most(main.block, False) <= MAX_STEPS):
            return Program(seed, main)


def reductions(block: Block) -> Iterator[Block]:
    """The block without one statement, at any depth, for each in turn."""
    for n, s in enumerate(block):
        before, after = block[:n], block[n + 1:]
        yield before + after
        for smaller in reductions(s.block or ()):
            yield (*before, replace(s, block=smaller), *after)
        if s.callee:
            for smaller in reductions(s.callee.block):
                callee = replace(s.callee, block=smaller)
                yield (*before, replace(s, callee=callee), *after)


def candidates(block: Block) -> list[Block]:
    """Smallest first: every reduction, and the steps of some random descents.

    Trying a list costs a build and a boot, so it pays to guess far ahead.
    """
    found, dice = list(reductions(block)), random.Random(0)
    for _ in range(DESCENTS):
        step = block
        while step:
            step = dice.choice(list(reductions(step)))
            found.append(step)
    return sorted(filter(None, dict.fromkeys(found)), key=size)
