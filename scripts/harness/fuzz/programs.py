# SPDX-License-Identifier: GPL-2.0
"""A program as a tree of statements, each spelt in both C and Go."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from .values import Parameter, Type, Variable


@dataclass(frozen=True)
class Statement:
    """In the text, $ stands for the name of the callee."""

    c: str
    go: str
    panics: bool = False
    callee: "Function | None" = None
    block: "Block | None" = None
    passes: int = 1  # how often the block may run


Block = tuple[Statement, ...]


@dataclass(frozen=True)
class Function:
    number: int
    deferred: bool  # in C, it is the body of a DEFINE_KDEFER()
    noinline: bool
    parameters: tuple[Parameter, ...]
    result: Type | None
    locals: tuple[Variable, ...]
    above_frame: Block  # what stands before KDEFER_FRAME()
    block: Block
    last: Block  # the final return, which shrinking must keep


@dataclass(frozen=True)
class Program:
    seed: int
    optimisation: str  # the compiler's flag, without its dash
    main: Function

    @property
    def entry(self) -> str:
        """The function that calls main and converts its result to an int."""
        return f"p{self.seed}_entry"

    def name(self, function: Function) -> str:
        return f"p{self.seed}_{function.number}"

    def lines(self, block: Block,
              spell: Callable[[Statement], str]) -> Iterator[str]:
        for statement in block:
            text = spell(statement)
            if statement.callee:
                text = text.replace("$", self.name(statement.callee))
            if statement.block is None:
                yield text
            else:
                yield f"{text} {{"
                yield from (f"\t{line}"
                            for line in self.lines(statement.block, spell))
                yield "}"


def functions(function: Function) -> Iterator[Function]:
    """A function and all that it uses, with each callee before its caller."""
    pending = list(function.block)
    while pending:
        statement = pending.pop()
        pending += statement.block or ()
        if statement.callee:
            yield from functions(statement.callee)
    yield function


def children(statement: Statement) -> Block:
    callee = statement.callee
    return ((statement.block or ())
            + (callee.above_frame + callee.block if callee else ()))


def size(block: Block) -> int:
    """The number of statements, with those of every callee."""
    return sum(1 + size(children(s)) for s in block)


def most_run(block: Block, counts: Callable[[Statement], bool]) -> int:
    """An upper bound on how many of the statements that count will run."""
    return sum(counts(s) + s.passes * most_run(children(s), counts)
               for s in block)


def mentions(text: str, word: str) -> bool:
    return bool(re.search(rf"\b{word}\b", text))


def definition(head: str, body: list[str]) -> str:
    return "".join([f"{head} {{\n", *(f"\t{line}\n" for line in body), "}\n"])
