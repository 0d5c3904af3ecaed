# SPDX-License-Identifier: GPL-2.0
"""Finds a program whose traces under kdefer are not the expected ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..base.host import Failure
from . import c_source, go_source, traces
from .programs import Program
from .traces import Target, Traces

# An oracle says which traces some programs ought to leave.
Oracle = Callable[[Sequence[Program]], Traces]


@dataclass(frozen=True)
class Mismatch:
    program: Program
    expected: list[str]
    got: list[str]

    def __str__(self) -> str:
        return "\n".join([f"Built with -{self.program.optimisation}:",
                          c_source.program_text(self.program),
                          go_source.program_text(self.program),
                          "Go:", *self.expected, "kdefer:", *self.got])


def first_mismatch(target: Target, programs: Sequence[Program],
                   oracle: Oracle = traces.from_go) -> Mismatch | None:
    expected = oracle(programs)
    try:
        got, reports = traces.from_kdefer(target, programs)
    except traces.CompilerCrash as crash:
        program = next(p for p in programs if p.seed == crash.seed)
        return Mismatch(program, expected[crash.seed], [str(crash)])
    # If a program stopped the guest, those after it have no traces either.
    # So the search goes in the order in which they ran.
    for program in c_source.running_order(programs):
        want, have = expected[program.seed], got[program.seed]
        if want != have:
            why_cut_short = reports if len(have) < len(want) else []
            return Mismatch(program, want, have + why_cut_short)
    if reports:
        raise Failure("\n".join(reports))
    return None
