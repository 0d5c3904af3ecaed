# SPDX-License-Identifier: GPL-2.0
"""make bench: runs kdefer and its peers in one guest, and compares them."""

import os
import re
from dataclasses import replace
from pathlib import Path

from ..base.arch import ARM64, X86_64, Arch
from ..base.host import ROOT, Failure, say, step
from ..base.jobs import chosen_arches
from ..base.packages import need
from ..base.tally import Tally
from ..machines import golang, modules
from ..machines.guest import Guest
from ..machines.judge import STAMP, troubles
from ..machines.kernels import ENTERPRISE, UBUNTU, Kernel, stock
from .budgets import report
from .figures import Figures
from .reached import limits
from .sizes import in_tree_sizes, sizes

FOLDER = "kunit/bench"
CLOCKS = ("instructions", "nanoseconds")

# The first sleep lets the kernel finish booting, or that work would count.
SCRIPT = """
bench() {
    trouble 'a bug was survived' -- insmod "$@"
    rmmod kdefer_bench
}

sleep 2
say part plain:
./bystander unloaded
insmod kdefer.ko fault_limit=0 max_stack=16M
./bystander loaded
./bench
bench kdefer_bench.ko faults=1

say part crowded:
for client in crowd_*.ko; do insmod "$client"; done
bench kdefer_bench.ko faults=1 only=null_plain
"""
KUNIT_SCRIPT = """
sleep 2
say part kunit:
insmod kunit.ko
insmod kdefer.ko
insmod kdefer_bench.ko only=one_
"""
WITH_KUNIT = {X86_64: UBUNTU[X86_64], ARM64: ENTERPRISE}
CROWD = 100
FIGURE = re.compile(r"^(?:kdefer_bench|(go|loaded|unloaded)): "
                    r"(\w+) ([\d.]+) (?:ns|bytes)$", re.MULTILINE)


def bystander(arch: Arch, program: Path) -> Path:
    need(arch.libc_package)
    step(f"building bystander for {arch.name}",
         [f"{arch.cross_compile}gcc", "-O2", "-static", "-Wall", "-Wextra",
          "-Werror", "-o", program, ROOT / FOLDER / "bystander.c"])
    return program


def crowd(kernel: Kernel, folder: Path) -> list[Path]:
    """Many clients. They are copies of one, each with a name of its own."""
    tree = modules.client(kernel, f"{FOLDER}/crowd")
    first = (tree / "crowd_000.ko").read_bytes()
    copies = [folder / f"crowd_{n:03}.ko" for n in range(CROWD)]
    for copy in copies:
        copy.write_bytes(first.replace(b"crowd_000", copy.stem.encode()))
    return copies


def run(kernel: Kernel, files: list[Path], script: str, clock: str) -> Figures:
    """Each figure is named after the part of the script that gave it."""
    guest = Guest("bench", kernel, [
        modules.kdefer(kernel) / "kdefer.ko", *kernel.kunit_modules, *files,
        modules.client(kernel, FOLDER) / "kdefer_bench.ko",
    ], script, cpus=1, append="nokaslr", seconds=1200)
    if clock == "instructions":
        guest = replace(guest, qemu_args=("-icount", "shift=0,sleep=off"))

    log = STAMP.sub("", guest.run())
    if found := troubles(log):
        raise Failure("\n".join([*found, f"the console is in {guest.log}"]))
    figures = Figures()
    for part in log.split("guest: part ")[1:]:
        prefix = part.split()[0].removeprefix("plain:")
        for source, name, value in FIGURE.findall(part):
            # Any fraction of an instruction is the cost of reading the clock.
            figures[f"{source}:{name}" if source else prefix + name] = round(
                float(value), 0 if clock == "instructions" else 2)
    return figures


def measure(series: str, arch: Arch, clock: str) -> Figures:
    kernel = stock(series, arch)
    programs = modules.WORK / kernel.name / "programs"
    go = golang.build(ROOT / FOLDER / "bench.go", programs / "bench", arch)
    figures = run(kernel, [go, bystander(arch, programs / "bystander"),
                           *crowd(kernel, programs)], SCRIPT, clock)
    nops = figures["thousand_nops"] - figures["empty"]
    if clock == "instructions" and abs(nops - 1000) > 2:
        raise Failure(f"the clock counted {nops:.0f} for 1000 instructions")

    figures |= run(WITH_KUNIT[arch].build(), [], KUNIT_SCRIPT, clock)
    figures |= sizes(arch, modules.client(kernel, FOLDER) / "kdefer_bench.ko")
    figures |= in_tree_sizes(kernel, series)
    return figures


def main() -> int:
    clock = (os.environ.get("CLOCK") or CLOCKS[0]).strip().lower()
    if clock not in CLOCKS:
        raise Failure(f"CLOCK={clock}: expected {' or '.join(CLOCKS)}")
    tally = Tally()
    for arch in chosen_arches():
        series = os.environ.get("KERNEL") or "6.12"
        figures = measure(series, arch, clock)
        print(f"\nLinux {series} on {arch.name}, Go {golang.VERSION}: "
              f"{clock} per call"
              + (", which are not time" if clock == "instructions"
                 else " of an emulated CPU, which no budget applies to"))
        judged = clock == "instructions"
        tally += report(figures, judged,
                        limits(arch, series) if judged else {})
    for failure in tally.failures:
        say(f"over budget: {failure}")
    print(f"\n{tally}")
    return 1 if tally.failures else 0
