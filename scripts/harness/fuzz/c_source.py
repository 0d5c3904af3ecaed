# SPDX-License-Identifier: GPL-2.0
"""Writes programs in C, as the files of a kernel module."""

from collections import defaultdict
from collections.abc import Sequence

from ..base.host import ROOT
from ..machines.modules import sources
from .programs import Block, Function, Program, definition, functions, mentions

# Each file costs one reading of the kernel's headers, so files are large.
PER_FILE = 250


def frame(function: Function, text: str) -> list[str]:
    """The KDEFER_FRAME() that a function with this text needs, if any."""
    if not function.result:
        return ["KDEFER_FRAME();"] * mentions(text, "kdefer")
    name = ", result" * mentions(text, "result")
    return [f"KDEFER_FRAME({function.result.c}{name});"]


def head(program: Program, function: Function, text: str) -> str:
    name = program.name(function)
    if function.deferred:
        macro = "DEFINE_KDEFER" + "_RECOVER" * mentions(text, "krecover")
        pairs = "".join(f", {p.c}, {p.name}" for p in function.parameters)
        return f"{macro}({name}{pairs})"
    result = function.result.c if function.result else "void"
    parameters = ", ".join(f"{p.c} {p.name}" for p in function.parameters)
    return (f"static {'noinline ' * function.noinline}{result} "
            f"{name}({parameters or 'void'})")


def function_text(program: Program, function: Function) -> str:
    def lines(block: Block) -> list[str]:
        return list(program.lines(block, lambda s: s.c))

    def declarations(below_frame: bool) -> list[str]:
        return [f"{v.type.c} __maybe_unused {v.assignment('1')};"
                for v in function.locals
                if v.below_frame == below_frame and mentions(text, v.text)]

    body = lines(function.block + function.last)
    text = "\n".join(body)
    return definition(head(program, function, text), [
        *["const struct kpanic *p = NULL;"] * mentions(text, "p"),
        *declarations(below_frame=False), *lines(function.above_frame),
        *frame(function, text), *declarations(below_frame=True), *body])


def program_text(program: Program) -> str:
    result, call = program.main.result, f"{program.name(program.main)}(x)"
    entry = ([f"return {result.to_int(call)};"] if result
             else [f"{call};", "return 0;"])
    return "\n".join([
        *(function_text(program, f) for f in functions(program.main)),
        definition(f"static int {program.entry}(int x)", entry)])


def batch_text(name: str, programs: Sequence[Program]) -> str:
    table = "".join(f"\t{{ {p.seed}, {p.entry} }},\n" for p in programs)
    return "\n".join([
        *map(program_text, programs),
        f"const struct program {name}[] = {{\n{table}\t{{}}\n}};"])


def running_order(programs: Sequence[Program]) -> list[Program]:
    """The module runs file after file, and a file has one optimisation."""
    return sorted(programs, key=lambda p: p.optimisation)


def module(programs: Sequence[Program]) -> dict[str, bytes]:
    """The Kbuild file reads a batch's optimisation from its name."""
    batches: dict[str, list[Program]] = defaultdict(list)
    for n, program in enumerate(running_order(programs)):
        name = f"batch_{program.optimisation}_{n // PER_FILE}"
        batches[name].append(program)
    files = {f"{name}.c": batch_text(name, some)
             for name, some in batches.items()}
    files["batches.c"] = (
        "".join(f"extern const struct program {name}[];\n" for name in batches)
        + "const struct program *const batches[] = "
        + f"{{ {', '.join(batches)}, NULL }};")
    return {**sources(ROOT / "kunit/fuzz", ["*"]),
            **{file: f'#include "fuzz.h"\n{text}\n'.encode()
               for file, text in files.items()}}
