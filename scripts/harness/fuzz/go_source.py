# SPDX-License-Identifier: GPL-2.0
"""Writes programs in Go, as the files of one command."""

from collections.abc import Sequence

from ..base.host import ROOT
from .programs import Function, Program, definition, functions, mentions


def function_text(program: Program, function: Function) -> str:
    block = function.above_frame + function.block + function.last
    body = list(program.lines(block, lambda s: s.go))
    text = "\n".join(body)
    parameters = ", ".join(f"{p.name} {p.go}" for p in function.parameters)
    head = f"func {program.name(function)}({parameters})"
    if function.result:
        name = "result " * mentions(text, "result")
        head += f" ({name}{function.result.go})"
    # Go refuses a variable that is never read, so each is assigned to _.
    declarations = [
        f"var {v.text} {v.type.go} = {v.type.from_int('1')}; _ = {v.text}"
        for v in function.locals if mentions(text, v.text)]
    return definition(head, [*["var p any"] * mentions(text, "p"),
                             *declarations, *body])


def program_text(program: Program) -> str:
    result, call = program.main.result, f"{program.name(program.main)}(x)"
    entry = [f"return {result.to_int(call)}"] if result else [call, "return 0"]
    return "\n".join([
        *(function_text(program, f) for f in functions(program.main)),
        definition(f"func {program.entry}(x int32) int32", entry)])


def command(programs: Sequence[Program]) -> dict[str, bytes]:
    table = "".join(f"\t{{{p.seed}, {p.entry}}},\n" for p in programs)
    text = "\n".join(["package main", 'import "runtime"',
                      "var _ = runtime.Goexit // in case no program calls it",
                      *map(program_text, programs),
                      f"var programs = []program{{\n{table}}}\n"])
    return {"programs.go": text.encode(),
            **{path.name: path.read_bytes()
               for path in sorted((ROOT / "kunit/fuzz").glob("*.go"))}}
