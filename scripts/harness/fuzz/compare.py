# SPDX-License-Identifier: GPL-2.0
"""The command: compares the traces of programs with those that are expected."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ..base.arch import Arch
from ..base.host import Failure, say
from ..base.jobs import Job, chosen_arches, number, run_all
from ..base.tally import Tally
from ..machines import modules
from ..machines.compilers import with_newest_gcc
from ..machines.kernels import Kernel, stock_for
from . import c_source, go_source, shrink, traces
from .generator import Generator
from .planted_bugs import BUGS, Bug
from .programs import Program, size
from .traces import Target, Traces

COUNT = 200
PER_GUEST = 2000
SHRINK_ROUNDS = 20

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
    # If the guest stopped early, the first program that falls short in the
    # order of running is to blame, and the later ones never ran.
    for program in c_source.running_order(programs):
        want, have = expected[program.seed], got[program.seed]
        if want != have:
            return Mismatch(program, want, have + reports * (len(have) < len(want)))
    if reports:
        raise Failure("\n".join(reports))
    return None


def smallest(target: Target, mismatch: Mismatch) -> Mismatch:
    """Drop statements for as long as the program still fails."""
    for _ in range(SHRINK_ROUNDS):
        say(f"  shrinking a program of {size(mismatch.program.main.block)} statements")
        candidates = shrink.candidates(mismatch.program)
        found = first_mismatch(target, candidates) if candidates else None
        if not found:
            break
        mismatch = found
    return mismatch


def generate(seeds: range) -> list[Program]:
    return [Generator(seed).program() for seed in seeds]


def kernel_for(arch: Arch, compiler: str) -> Kernel:
    """The compiler is the option that selects it, or empty for the default."""
    kernel = stock_for(arch, llvm=compiler == "LLVM=1")
    return with_newest_gcc(kernel) if compiler == "GCC=newest" else kernel


def unchanged(kernel: Kernel) -> Target:
    return Target(kernel, modules.kdefer(kernel), modules.kdefer(kernel))


def fuzz(arch: Arch, compiler: str, seeds: range) -> Tally:
    target, tally = unchanged(kernel_for(arch, compiler)), Tally()
    for start in range(0, len(seeds), PER_GUEST):
        programs = generate(seeds[start:start + PER_GUEST])
        if mismatch := first_mismatch(target, programs):
            again = " ".join(filter(None, ["make fuzz", f"ARCH={arch.name}", compiler,
                                           f"SEED={mismatch.program.seed} COUNT=1"]))
            say(f"  kdefer and Go disagree: {again}")
            tally.failures.append(f"{again}\n{smallest(target, mismatch)}")
            break
        tally.passed += len(programs)
        say(f"  {tally.passed} of {len(seeds)} agree on {target.kernel.name}")
    return tally


def sources_with(bug: Bug) -> dict[str, bytes]:
    files = {name: text for name, text in modules.kdefer_sources().items()
             if not name.startswith("kunit/")}
    for right, wrong in bug.edits.items():
        found = files.get(bug.file, b"").count(right.encode())
        if found != 1:
            raise Failure(f"cannot plant '{bug.effect}': {bug.file} has '{right}' {found} "
                          "times; update scripts/harness/fuzz/planted_bugs.py")
        files[bug.file] = files[bug.file].replace(right.encode(), wrong.encode())
    return files


def mutate(arch: Arch, compiler: str, seeds: range) -> Tally:
    """The comparison must pass with no bug planted, and fail with each."""
    planted = [(bug, sources_with(bug)) for bug in BUGS]
    clean, tally = unchanged(kernel_for(arch, compiler)), Tally()
    programs = generate(seeds)
    if mismatch := first_mismatch(clean, programs):
        raise Failure(f"with no bug planted:\n{mismatch}")
    for bug, files in planted:
        if bug.needs_gcc_12 and compiler:
            tally.skips.append(f"{bug.effect}: needs gcc 12")
            continue
        tree = modules.build(clean.kernel, "kdefer-planted", files)
        # The programs are compiled again only if the bug is in a header.
        target = replace(clean, module=tree,
                         headers=tree if bug.file.startswith("include/") else clean.headers)
        mismatch = first_mismatch(target, programs)
        tally.check(mismatch, f"not caught: {bug.effect}")
        if mismatch:
            say(f"  seed {mismatch.program.seed} catches on {arch.name}: {bug.effect}")
    return tally


def chosen_compiler() -> str:
    llvm, gcc = os.environ.get("LLVM", "") not in ("", "0"), os.environ.get("GCC", "")
    if gcc not in ("", "newest"):
        raise Failure(f"GCC={gcc}: write GCC=newest, or nothing for the host's gcc")
    if llvm and gcc:
        raise Failure("choose either LLVM=1 or GCC=newest")
    return "LLVM=1" if llvm else "GCC=newest" if gcc else ""


def jobs(arches: Sequence[Arch]) -> list[Job]:
    return [Job(f"comparison with Go on {arch.name}",
                partial(fuzz, arch, "", range(1, COUNT + 1)))
            for arch in arches]


def main() -> int:
    first, count = number("SEED", 1), number("COUNT", COUNT)
    if not count or first + count > 2**63:
        raise Failure("COUNT is at least 1, and SEED + COUNT at most 2^63")
    test = mutate if number("MUTATE", 0) else fuzz
    return run_all([Job(f"{test.__name__} on {arch.name}",
                        partial(test, arch, chosen_compiler(), range(first, first + count)))
                    for arch in chosen_arches()])
