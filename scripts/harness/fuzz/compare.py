# SPDX-License-Identifier: GPL-2.0
"""make fuzz: random programs must do under kdefer what they do in Go."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ..machines import golang, modules
from . import sources as twins
from ..base.arch import Arch
from ..machines.guest import Guest, strict
from ..base.host import Failure, locked, output, say
from ..base.jobs import Job, chosen_arches, number, run_all
from ..machines.kernels import Kernel, stock_for
from .programs import Program, candidates, generate, size
from ..base.tally import Tally
from ..machines.judge import STAMP, troubles

COUNT = 200
PER_GUEST = 1000
SHRINK_ROUNDS = 20
TRACE = re.compile(r"^trace (\d+) (x=.*)", re.MULTILINE)

# For MUTATE=1: what each bug does, a piece of kmod/panic/unwind.c, and its stand-in.
BUGS = {
    "a call that panics is run again":
        ("__kdefer_set_idle(rec, true);", ""),
    "a recovery cancels an exit":
        ("u->exit = u->exit ?: outer->exit;", ""),
    "krecover() sees an exit":
        ("kdefer_is_exit(u) ? NULL : &u->event.panic", "&u->event.panic"),
    "an aborted panic outlives the recovery":
        ("finish_to(ctx, u->outer);", "finish_to(ctx, u->parent);"),
    "an inner recovery ends the outer panic":
        ("finish_to(ctx, u->outer);", "finish_to(ctx, NULL);"),
    "a panic aborts only one earlier panic":
        ("u->outer = outer->outer;", "u->outer = NULL;"),
    "a panic after a recovery is born recovered":
        ("u->recovered = false;",
         "u->recovered = parent && parent->recovered;"),
}

Traces = dict[int, list[str]]


@dataclass(frozen=True)
class Mismatch:
    program: Program
    expected: list[str]
    got: list[str]

    def __str__(self) -> str:
        return "\n".join([twins.in_c(self.program), twins.in_go(self.program),
                          "Go:", *self.expected, "kdefer:", *self.got])


def traces(log: str) -> Traces:
    found: Traces = defaultdict(list)
    for seed, trace in TRACE.findall(log):
        found[int(seed)].append(trace.strip())
    return found


def ask_go(programs: Sequence[Program], folder: Path) -> Traces:
    folder.mkdir(exist_ok=True)
    source = folder / "programs.go"
    source.write_text(twins.go_source(programs))
    found = traces(output([golang.build(source, folder / "run")]))
    if len(found) != len(programs):
        raise Failure(f"Go ran {len(found)} of {len(programs)} programs")
    return found


def planted(kernel: Kernel, bug: str) -> Path:
    """A build of kdefer with one of the BUGS."""
    files = {name: text for name, text in modules.kdefer_sources().items()
             if not name.startswith("kunit/")}
    right, wrong = (text.encode() for text in BUGS[bug])
    if files["kmod/panic/unwind.c"].count(right) != 1:
        raise Failure(f"'{bug}' no longer fits kmod/panic/unwind.c; update BUGS")
    files["kmod/panic/unwind.c"] = files["kmod/panic/unwind.c"].replace(right, wrong)
    return modules.build(kernel, "kdefer-planted", files)


def compare(kernel: Kernel, kdefer: Path, programs: Sequence[Program],
            stand_in: Path | None = None) -> tuple[int, Mismatch | None]:
    """How many programs agree before the first that does not, and that."""
    folder = modules.WORK / kernel.name / "fuzz-go"
    with locked(folder):
        expected = ask_go(programs, folder)
        client = modules.build(kernel, "fuzz", twins.module(programs),
                               [f"KDEFER={kdefer}"])
        log = STAMP.sub("", strict(Guest(
            "fuzz", kernel,
            [(stand_in or kdefer) / "kdefer.ko", client / "kdefer_fuzz.ko"],
            "insmod kdefer.ko fault_limit=0\ninsmod kdefer_fuzz.ko\n"
            "rmmod kdefer_fuzz\nunload_kdefer", cpus=1,
            append="log_buf_len=4M")).run())
    got, trouble = traces(log), troubles(log)
    if trouble and not got and "kdefer_fuzz" not in trouble[0]:
        raise Failure(trouble[0])
    for n, program in enumerate(programs):
        want, have = expected[program.seed], got[program.seed]
        if want != have:
            cut_short = trouble if len(have) < len(want) else []
            return n, Mismatch(program, want, have + cut_short)
    if trouble or "guest: FAIL" in log:
        raise Failure("\n".join([*trouble, *log.splitlines()[-15:]]))
    return len(programs), None


def shrink(kernel: Kernel, kdefer: Path, mismatch: Mismatch) -> Mismatch:
    """Drop statements for as long as the two still disagree."""
    for _ in range(SHRINK_ROUNDS):
        main = mismatch.program.main
        say(f"  shrinking a program of {size(main.block)} statements")
        seeds = twins.seeds_like(mismatch.program.seed)
        smaller = [Program(seed, replace(main, block=block))
                   for seed, block in zip(seeds, candidates(main.block))]
        found = compare(kernel, kdefer, smaller)[1] if smaller else None
        if not found:
            break
        mismatch = found
    return mismatch


def fuzz(arch: Arch, llvm: bool, seeds: range) -> Tally:
    kernel, tally = stock_for(arch, llvm), Tally()
    kdefer = modules.kdefer(kernel)
    for start in range(0, len(seeds), PER_GUEST):
        programs = [generate(seed) for seed in seeds[start:start + PER_GUEST]]
        agreed, mismatch = compare(kernel, kdefer, programs)
        tally.passed += agreed
        if mismatch:
            again = (f"make fuzz ARCH={arch.name} {'LLVM=1 ' * llvm}"
                     f"SEED={mismatch.program.seed} COUNT=1")
            say(f"  kdefer and Go disagree: {again}")
            small = shrink(kernel, kdefer, mismatch)
            tally.failures.append(f"{again}\n{small}")
            break
        say(f"  {tally.passed} of {len(seeds)} agree on {kernel.name}")
    return tally


def mutate(arch: Arch, llvm: bool, seeds: range) -> Tally:
    """The comparison passes without a bug, and fails with each."""
    kernel, tally = stock_for(arch, llvm), Tally()
    kdefer = modules.kdefer(kernel)
    programs = [generate(seed) for seed in seeds]
    if mismatch := compare(kernel, kdefer, programs)[1]:
        raise Failure(f"with no bug planted:\n{mismatch}")
    for bug in BUGS:
        mismatch = compare(kernel, kdefer, programs, planted(kernel, bug))[1]
        tally.check(mismatch, f"not caught: {bug}")
        if mismatch:
            say(f"  seed {mismatch.program.seed} catches: {bug}")
    return tally


def jobs(arches: Sequence[Arch]) -> list[Job]:
    return [Job(f"comparison with Go on {arch.name}",
                partial(fuzz, arch, False, range(1, COUNT + 1)))
            for arch in arches]


def main() -> int:
    first, count = number("SEED", 1), number("COUNT", COUNT)
    if not count or first + count > 2**63:
        raise Failure("COUNT is at least 1, and SEED + COUNT at most 2^63")
    llvm = os.environ.get("LLVM", "") not in ("", "0")
    test = mutate if number("MUTATE", 0) else fuzz
    return run_all([Job(f"{test.__name__} on {arch.name}",
                        partial(test, arch, llvm, range(first, first + count)))
                    for arch in chosen_arches()])
