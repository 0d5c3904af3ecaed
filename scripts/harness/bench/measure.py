# SPDX-License-Identifier: GPL-2.0
"""make bench: runs kdefer and its peers in one guest, and compares them."""

import os
import re
import shutil
from dataclasses import replace
from pathlib import Path

from ..base.arch import ARM64, X86_64, Arch
from ..base.host import ROOT, Failure, say, step
from ..base.options import chosen_arches
from ..base.packages import need
from ..campaign.building import Form, unedited
from ..campaign.exfat_volume import empty_volume
from ..campaign.subjects import BRD, EXFAT, VETH
from ..machines import golang, modules
from ..machines.guest import SCRIPTS, Guest
from ..machines.judge import messages, troubles
from ..machines.kernels import ENTERPRISE, UBUNTU, Kernel, stock
from .budgets import report
from .figures import Figures
from .reached import limits
from .sizes import hardened_sizes, in_tree_sizes, sizes

FOLDER = "kunit/bench"

# The first sleep lets the kernel finish booting, or that work would count.
PREAMBLE = """
bench() {
    trouble 'a bug was survived' -- insmod "$@"
    rmmod kdefer_bench
}

sleep 2
"""
QUICK_SCRIPT = """
say part main:
insmod kdefer.ko fault_limit=0
bench kdefer_bench.ko faults=1 max_size=10
"""
SCRIPT = """
say part main:
./bystander unloaded
insmod kdefer.ko fault_limit=0 max_stack=16M
./bystander loaded
./bench
bench kdefer_bench.ko faults=1

say part crowded:
for client in crowd_*.ko; do insmod "$client"; done
bench kdefer_bench.ko faults=1 only=null_plain
"""
MODULES_SCRIPT = """
say part main:
. ./bench-modules.sh
time_modules plain
insmod kdefer.ko
time_modules hardened
"""
KUNIT_SCRIPT = """
say part kunit:
insmod kunit.ko
insmod kdefer.ko
insmod kdefer_bench.ko only=one_
"""
WITH_KUNIT = {X86_64: UBUNTU[X86_64], ARM64: ENTERPRISE}
CROWD = 100
FIGURE = re.compile(r"^(?:kdefer_bench|(go|loaded|unloaded|plain|hardened)): "
                    r"(\w+) ([\d.]+) (?:ns|bytes)$", re.MULTILINE)


def program(arch: Arch, path: Path) -> Path:
    """Build the user program that has the path's name."""
    need(arch.libc_package)
    step(f"building {path.name} for {arch.name}",
         [f"{arch.cross_compile}gcc", "-O2", "-static", "-Wall", "-Wextra",
          "-Werror", "-o", path, ROOT / FOLDER / f"{path.name}.c"])
    return path


def real_modules(kernel: Kernel, folder: Path) -> list[Path]:
    """The files that bench-modules.sh needs."""
    (folder / "volume").write_bytes(empty_volume(cluster_bytes=4096))
    return [SCRIPTS / "bench-modules.sh", folder / "volume",
            program(kernel.arch, folder / "system_calls"),
            *(shutil.copy(unedited(kernel, subject, form),
                          folder / f"{form.value}-{subject.name}.ko")
              for subject in (EXFAT, BRD, VETH)
              for form in (Form.PLAIN, Form.HARDENED))]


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
    ], PREAMBLE + script, cpus=1, append="nokaslr", seconds=1200)
    if clock == "instructions":
        guest = replace(guest, qemu_args=("-icount", "shift=0,sleep=off"))

    log = messages(guest.run())
    if found := troubles(log):
        raise Failure("\n".join([*found, f"the console is in {guest.log}"]))
    figures = Figures()
    for part in log.split("guest: part ")[1:]:
        prefix = part.split()[0].removeprefix("main:")
        for source, name, value in FIGURE.findall(part):
            # Any fraction of an instruction is the cost of reading the clock.
            figures[f"{source}:{name}" if source else prefix + name] = round(
                float(value), 0 if clock == "instructions" else 2)
    return figures


def long_rows(kernel: Kernel, series: str, clock: str) -> Figures:
    arch, folder = kernel.arch, modules.WORK / kernel.name / "programs"
    go = golang.build(ROOT / FOLDER / "bench.go", folder / "bench", arch)
    figures = run(kernel, [go, program(arch, folder / "bystander"),
                           *crowd(kernel, folder)], SCRIPT, clock)
    figures |= run(kernel, real_modules(kernel, folder), MODULES_SCRIPT, clock)
    figures |= run(WITH_KUNIT[arch].build(), [], KUNIT_SCRIPT, clock)
    figures |= in_tree_sizes(kernel, series)
    figures |= hardened_sizes(kernel)
    return figures


def measure(series: str, arch: Arch, clock: str, quick: bool) -> Figures:
    kernel = stock(series, arch)
    figures = (run(kernel, [], QUICK_SCRIPT, clock) if quick
               else long_rows(kernel, series, clock))
    nops = figures["thousand_nops"] - figures["empty"]
    if clock == "instructions" and abs(nops - 1000) > 2:
        raise Failure(f"the clock counted {nops:.0f} for 1000 instructions")
    figures |= sizes(arch, modules.client(kernel, FOLDER) / "kdefer_bench.ko")
    return figures


def choice(variable: str, values: tuple[str, ...]) -> str:
    """The variable's value. The first of these is the default."""
    value = (os.environ.get(variable) or values[0]).strip().lower()
    if value not in values:
        raise Failure(f"{variable}={value}: expected {' or '.join(values)}")
    return value


def main() -> int:
    clock = choice("CLOCK", ("instructions", "nanoseconds"))
    quick = choice("ROWS", ("all", "quick")) == "quick"
    series = os.environ.get("KERNEL") or "6.12"
    judged = clock == "instructions"
    checks = []
    for arch in chosen_arches():
        figures = measure(series, arch, clock, quick)
        print(f"\nLinux {series} on {arch.name}"
              + ("" if quick else f", Go {golang.VERSION}")
              + f": {clock} per call"
              + (", which are not time" if judged
                 else " of an emulated CPU, which no budget applies to"))
        checks += report(figures, judged,
                         limits(arch, series) if judged else {}, quick)
    over = [check for check in checks if check.cost > check.budget]
    for check in over:
        say(f"over budget: {check.title}: {check.cost:g} > {check.budget:g}")
    print(f"\n{len(checks) - len(over)} within budget, {len(over)} over")
    return 1 if over else 0
