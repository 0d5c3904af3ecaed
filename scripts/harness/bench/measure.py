# SPDX-License-Identifier: GPL-2.0
"""make bench: runs kdefer and its peers in one guest, and compares them."""

import os
import re
from dataclasses import replace
from pathlib import Path

from ..base.arch import Arch
from ..base.host import ROOT, Failure, output, say, step
from ..base.jobs import chosen_arches
from ..base.packages import need
from ..base.tally import Tally
from ..machines import golang, modules
from ..machines.guest import Guest
from ..machines.judge import STAMP, troubles
from ..machines.kernels import Kernel, stock
from .budgets import Figures, report

FOLDER = "kunit/bench"
CLOCKS = ("instructions", "nanoseconds")

# The first sleep lets the kernel finish booting, or that work would count.
SCRIPT = """
sleep 2
./bystander unloaded
insmod kdefer.ko fault_limit=0 max_stack=16M
./bystander loaded
./bench
trouble 'a bug was survived' -- insmod kdefer_bench.ko only=null_ faults=1
rmmod kdefer_bench
insmod kdefer_bench.ko
rmmod kdefer_bench
unload_kdefer
"""
FIGURE = re.compile(r"^(?:kdefer_bench|(go|loaded|unloaded)): "
                    r"(\w+) ([\d.]+) (?:ns|bytes)$", re.MULTILINE)


def bystander(arch: Arch, program: Path) -> Path:
    need(arch.libc_package)
    step(f"building bystander for {arch.name}",
         [f"{arch.cross_compile}gcc", "-O2", "-static", "-Wall", "-Wextra",
          "-Werror", "-o", program, ROOT / FOLDER / "bystander.c"])
    return program


def sizes(arch: Arch, tree: Path) -> Figures:
    """The bytes of stack and of text that each function takes."""
    figures = Figures()
    for usage in tree.glob("*.su"):
        for name, size in re.findall(r":(\w+)[\w.]*\t(\d+)",
                                     usage.read_text()):
            figures[f"stack:{name}"] = int(size)
    symbols = output([f"{arch.cross_compile}nm", "--print-size", "--radix=d",
                      tree / "kdefer_bench.ko"])
    # gcc may split a function, and calls the rest of it name.cold.
    for size, name in re.findall(r" (\d+) [tT] (\w+)", symbols):
        figures[f"text:{name}"] = figures.get(f"text:{name}", 0) + int(size)
    return figures


def measure(kernel: Kernel, clock: str) -> Figures:
    tree = modules.client(kernel, FOLDER)
    programs = modules.WORK / kernel.name / "programs"
    guest = Guest("bench", kernel, [
        modules.kdefer(kernel) / "kdefer.ko", tree / "kdefer_bench.ko",
        golang.build(ROOT / FOLDER / "bench.go", programs / "bench",
                     kernel.arch),
        bystander(kernel.arch, programs / "bystander"),
    ], SCRIPT, cpus=1, append="nokaslr", seconds=1200)
    if clock == "instructions":
        guest = replace(guest, qemu_args=("-icount", "shift=0,sleep=off"))

    log = STAMP.sub("", guest.run())
    if found := troubles(log):
        raise Failure("\n".join([*found, f"the console is in {guest.log}"]))
    figures = sizes(kernel.arch, tree)
    for source, name, value in FIGURE.findall(log):
        # Round instructions, as any fraction is the cost of reading the clock.
        figures[f"{source}:{name}" if source else name] = round(
            float(value), 0 if clock == "instructions" else 2)

    nops = figures["thousand_nops"] - figures["empty"]
    if clock == "instructions" and abs(nops - 1000) > 2:
        raise Failure(f"the clock counted {nops:.0f} for 1000 instructions")
    return figures


def main() -> int:
    clock = (os.environ.get("CLOCK") or CLOCKS[0]).strip().lower()
    if clock not in CLOCKS:
        raise Failure(f"CLOCK={clock}: expected {' or '.join(CLOCKS)}")
    tally = Tally()
    for arch in chosen_arches():
        kernel = stock(os.environ.get("KERNEL") or "6.12", arch)
        figures = measure(kernel, clock)
        print(f"\n{kernel.name}, Go {golang.VERSION}: {clock} per call"
              + (", which are not time" if clock == "instructions"
                 else " of an emulated CPU, which no budget applies to"))
        tally += report(figures, judged=clock == "instructions")
    for failure in tally.failures:
        say(f"over budget: {failure}")
    print(f"\n{tally}")
    return 1 if tally.failures else 0
