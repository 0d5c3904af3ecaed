# SPDX-License-Identifier: GPL-2.0
"""Builds and runs programs, and collects their traces.

A trace is one line that lists the events of one program on one input.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..base.host import CACHE, Failure, filling, locked, output
from ..machines import golang, modules
from ..machines.guest import Guest, strict
from ..machines.judge import messages, troubles
from ..machines.kernels import Kernel
from . import c_source, go_source
from .programs import Program

TRACE = re.compile(r"^trace (\d+) (x=.*)", re.MULTILINE)
# Rarely, a random function always panics, and the compiler finds that out too
# late to tell its callers. objtool says this of a BUG() in such a place too.
ALWAYS_PANICS = r"objtool: .*p\d+_\w+\(\) (is )?missing a? ?__noreturn"
# gcc names the function before it reports a crash, and clang afterwards.
CRASHES = (r"(?s).*In function .p(\d+)_\w+.*?(internal compiler error[^\n]*)",
           r"Running pass .* on function .@?p(\d+)_\w+(.*)")
# A program that never ends would otherwise cost the guest's whole time limit,
# and again at each step of its shrinking.
BOOT_ARGS = "log_buf_len=4M softlockup_panic=1"

Traces = dict[int, list[str]]  # by seed


class CompilerCrash(Failure):
    def __init__(self, seed: int, message: str) -> None:
        super().__init__(f"the compiler crashed: {message}")
        self.seed = seed


@dataclass(frozen=True)
class Target:
    """A kernel, and the trees that supply kdefer's headers and module."""

    kernel: Kernel
    headers: Path
    module: Path

    @staticmethod
    def unchanged(kernel: Kernel) -> "Target":
        return Target(kernel, modules.kdefer(kernel), modules.kdefer(kernel))


def parse(log: str) -> Traces:
    found: Traces = defaultdict(list)
    for seed, trace in TRACE.findall(log):
        found[int(seed)].append(trace.strip())
    return found


def from_go(programs: Sequence[Program]) -> Traces:
    """These are cached, as every architecture and compiler needs them."""
    files = go_source.command(programs)
    digest = hashlib.sha256(b"".join(files.values())).hexdigest()[:16]
    entry = CACHE / "fuzz-traces" / f"go-{golang.VERSION}-{digest}"
    with filling(entry) as folder:
        if folder:
            for name, text in files.items():
                (folder / name).write_bytes(text)
            sources = [folder / name for name in files]
            command = folder / "run"
            # Go's optimiser and debug information would only cost time.
            golang.go(f"building {len(programs)} programs with Go", "build",
                      "-gcflags=-N -l -dwarf=false", "-ldflags=-s -w",
                      "-o", command, *sources)
            (folder / "traces").write_text(output([command]))
            for path in (command, *sources):
                path.unlink()
    found = parse((entry / "traces").read_text())
    if len(found) != len(programs):
        raise Failure(f"Go ran {len(found)} of {len(programs)} programs")
    return found


def build(target: Target, programs: Sequence[Program]) -> Path:
    try:
        tree = modules.build(target.kernel, "fuzz", c_source.module(programs),
                             [f"KDEFER={target.headers}"], ALWAYS_PANICS)
    except Failure as failure:
        for pattern in CRASHES:
            if crash := re.search(pattern, str(failure)):
                raise CompilerCrash(int(crash[1]), crash[2]) from failure
        raise
    return tree / "kdefer_fuzz.ko"


def from_kdefer(target: Target,
                programs: Sequence[Program]) -> tuple[Traces, list[str]]:
    """The traces, and reports of whatever else went wrong in the guest."""
    with locked(modules.WORK / target.kernel.name / "fuzz-run"):
        log = messages(strict(Guest(
            "fuzz", target.kernel,
            [target.module / "kdefer.ko", build(target, programs)],
            "insmod kdefer.ko fault_limit=0\ninsmod kdefer_fuzz.ko\n"
            "rmmod kdefer_fuzz\nunload_kdefer", cpus=1,
            append=BOOT_ARGS)).run())
    found, reports = parse(log), troubles(log)
    if reports and not found and "kdefer_fuzz" not in reports[0]:
        raise Failure(reports[0])  # no program has run, so none is to blame
    return found, reports + re.findall("guest: FAIL.*", log)
