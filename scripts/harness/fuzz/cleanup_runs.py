# SPDX-License-Identifier: GPL-2.0
"""Builds and runs the programs of cleanup_programs.py.

kunit/fuzz_tracked/runtime.c does the comparing, and logs each difference.
"""

import re
from dataclasses import dataclass

from ..base.host import ROOT, Failure, locked
from ..machines import modules
from ..machines.guest import Guest, strict
from ..machines.judge import messages, troubles
from . import cleanup_programs
from .traces import Target

PER_FILE = 100
SCRIPT = """
insmod kdefer.ko fault_limit=0
trouble 'a recovery leaked' -- insmod kdefer_fuzz.ko
rmmod kdefer_fuzz
rmmod kdefer
"""


@dataclass(frozen=True)
class Outcome:
    differences: dict[int, str]  # by seed
    summary: str


def sources(seeds: range) -> dict[str, bytes]:
    """A file's name says whether KASAN is to instrument it; see Kbuild."""
    batches = {f"batch_{'plain' if n % 2 else 'checked'}_{n}":
               seeds[start:start + PER_FILE]
               for n, start in enumerate(range(0, len(seeds), PER_FILE))}
    files = {f"{name}.c": "\n".join([
        *map(cleanup_programs.text, some),
        f"extern const struct program {name}[];",
        f"const struct program {name}[] = {{",
        *(f"\t{{ {seed}, run_{seed} }}," for seed in some), "\t{}\n};"])
        for name, some in batches.items()}
    files["batches.c"] = "\n".join([
        *(f"extern const struct program {name}[];" for name in batches),
        "const struct program *const batches[] = {",
        *(f"\t{name}," for name in batches), "\tNULL\n};"])
    return {**modules.sources(ROOT / "kunit/fuzz_tracked", ["*"]),
            **{name: f'#include "program.h"\n\n{text}\n'.encode()
               for name, text in files.items()}}


def run(target: Target, seeds: range) -> Outcome:
    with locked(modules.WORK / target.kernel.name / "fuzz-tracked-run"):
        tree = modules.build(target.kernel, "fuzz-tracked", sources(seeds),
                             [f"KDEFER={target.headers}"])
        files = [target.module / "kdefer.ko", tree / "kdefer_fuzz.ko"]
        log = messages(strict(Guest(
            "fuzz-tracked", target.kernel, files, SCRIPT, cpus=1)).run())
    found = re.findall(r"^seed (\d+) differs (.*\n(?: .*\n)*)", log, re.M)
    summary = re.search(rf"^{len(seeds)} programs: (.*)", log, re.M)
    if not found and (troubles(log) or not summary):
        raise Failure("\n".join(troubles(log) or ["not every program ran"]))
    return Outcome({int(seed): text for seed, text in found},
                   summary[1] if summary else "")
