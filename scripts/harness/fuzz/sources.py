# SPDX-License-Identifier: GPL-2.0
"""Writes programs out twice: as a kernel module, and in Go."""

import re
from collections.abc import Iterator, Sequence
from itertools import count, groupby

from ..base.host import ROOT
from ..machines.modules import sources
from .programs import Block, Function, Kind, Program

RUNTIME = ROOT / "kunit/fuzz"
PER_FILE = 100


def functions(function: Function) -> Iterator[Function]:
    """A function and all that it uses, those first."""
    pending = list(function.block)
    while pending:
        statement = pending.pop()
        pending += statement.block or ()
        if statement.callee:
            yield from functions(statement.callee)
    yield function


def name(program: Program, function: Function) -> str:
    return f"p{program.seed}_{function.number}"


def lines(program: Program, block: Block, go: bool) -> Iterator[str]:
    for s in block:
        text = s.go if go else s.c
        if s.callee:
            text = text.replace("$", name(program, s.callee))
        if s.block is None:
            yield text
        else:
            yield f"{text} {{"
            yield from (f"\t{line}" for line in lines(program, s.block, go))
            yield "}"


def write(head: str, function: Function, body: list[str]) -> str:
    """A deferred body reaches R through a pointer."""
    pointer = function.kind is Kind.DEFERRED
    text = "".join(f"\t{line}\n" for line in body)
    text = text.replace("&R", "r" if pointer else "&r")
    text = re.sub(r"\bR\b", "*r" if pointer else "r", text)
    return f"{head} {{\n{text}}}\n"


def function_in_c(program: Program, function: Function) -> str:
    own = name(program, function)
    body = list(lines(program, function.block, go=False))
    text = "\n".join(body)
    start = ["const int i __maybe_unused = 0;"] * uses("i", text)
    if function.kind is Kind.DEFERRED:
        macro = "DEFINE_KDEFER" + "_RECOVER" * uses("krecover", text)
        start += ["const struct kpanic *p = NULL;"] * uses("p", text)
        start += ["KDEFER_FRAME();"] * uses("kdefer", text)
        return write(f"{macro}({own}, int *, r, int, x)", function,
                     start + body)
    start += (["KDEFER_FRAME(int, r);"] if function.kind is Kind.NAMED
              else ["int r = 0;", "KDEFER_FRAME(int);"])
    return write(f"static {'noinline ' * function.noinline}int {own}(int x)",
                 function, [*start, *body, "kreturn(R);"])


def function_in_go(program: Program, function: Function) -> str:
    body = list(lines(program, function.block, go=True))
    text = "\n".join(body)
    head = ("//go:noinline\n" * function.noinline
            + f"func {name(program, function)}")
    start = ["const i = 0"] * uses("i", text)
    if function.kind is Kind.DEFERRED:
        start += ["var p any"] * uses("p", text)
        return write(f"{head}(r *int32, x int32)", function, start + body)
    named = function.kind is Kind.NAMED
    return write(f"{head}(x int32) {'(r int32)' if named else 'int32'}",
                 function,
                 [*start, *["var r int32"] * (not named), *body, "return R"])


def uses(word: str, text: str) -> bool:
    return bool(re.search(rf"\b{word}\b", text))


def in_c(program: Program) -> str:
    return "\n".join(function_in_c(program, function)
                     for function in functions(program.main))


def in_go(program: Program) -> str:
    return "\n".join(function_in_go(program, function)
                     for function in functions(program.main))


def table(programs: Sequence[Program]) -> str:
    """Both languages read these entries."""
    return "".join(f"\t{{{p.seed}, {name(p, p.main)}}},\n" for p in programs)


def batch_of(program: Program) -> str:
    """The seed decides, so that a program run alone is built as before."""
    return f"batch_{(program.seed + PER_FILE - 1) // PER_FILE}"


def seeds_like(seed: int) -> Iterator[int]:
    """Rising seeds whose batches Kbuild optimises as it does this one's."""
    first = (seed - 1) // PER_FILE % 2 * PER_FILE + 1
    for start in count(first, 2 * PER_FILE):
        yield from range(start, start + PER_FILE)


def module(programs: Sequence[Program]) -> dict[str, bytes]:
    batches = {batch: list(some)
               for batch, some in groupby(programs, batch_of)}
    files = {f"{batch}.c": "\n".join(map(in_c, some))
             + f"const struct program {batch}[] = {{\n{table(some)}{{}} }};"
             for batch, some in batches.items()}
    files["batches.c"] = (
        "".join(f"extern const struct program {b}[];\n" for b in batches)
        + "const struct program *const batches[] = "
        + f"{{ {', '.join(batches)}, NULL }};")
    return {**sources(RUNTIME, ["*"]),
            **{file: f'#include "fuzz.h"\n{text}\n'.encode()
               for file, text in files.items()}}


def go_source(programs: Sequence[Program]) -> str:
    return "\n".join([(RUNTIME / "runtime.go").read_text(),
                      *map(in_go, programs),
                      f"var programs = []program{{\n{table(programs)}}}\n"])
