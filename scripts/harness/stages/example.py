# SPDX-License-Identifier: GPL-2.0
"""Tests the CBOR example on Debian's stock kernels, and the demo."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ..base.arch import X86_64, Arch
from ..base.jobs import Job
from ..base.tally import Tally
from ..machines import modules
from ..machines.cbor import cbor_guest
from ..machines.demos import run_demo
from ..machines.guest import SCRIPTS
from ..machines.judge import judge
from ..machines.kernels import STOCK_SERIES, stock

DEMO_SHOWS = ("-> accepted", "-> No data available", "buffers=0 locked=0",
              "-> Bad address", "a bug was survived", "running: free_buffer",
              "-> Value too large", "-> 0")
DRIVER_SHOWS = ("released: spinlock", "factorial is restarted\n"
                f"   {'cat /dev/factorial':34} -> 120")


def example(series: str, arch: Arch) -> Tally:
    return judge(cbor_guest("example", stock(series, arch), ". ./example.sh"))


def encrypted_guest() -> Tally:
    """QEMU cannot emulate SEV-ES, so kdefer's question goes to a stand-in."""
    kernel = stock("6.12", X86_64)
    stand_in = modules.client(kernel, "kunit/sev")
    files = modules.kdefer_sources()
    files["Kbuild"] += b"ccflags-y += -Dcc_platform_has=sev_es_platform_has\n"
    deceived = modules.build(kernel, "kdefer-in-sev", files, [
        f"KBUILD_EXTRA_SYMBOLS={stand_in}/Module.symvers"])
    guest = cbor_guest("sev", kernel, ". ./sev.sh")
    # This kdefer.ko is copied last, so it replaces the usual one.
    return judge(replace(guest, files=[
        *guest.files, SCRIPTS / "sev.sh", stand_in / "sev_es.ko",
        deceived / "kdefer.ko"]))


def demo(arch: Arch) -> Tally:
    tally, text = Tally(), run_demo(stock("6.12", arch))
    missing = [part for part in (*DEMO_SHOWS, *DRIVER_SHOWS)
               if part not in text]
    tally.check(not missing, f"the demo lacks {missing}:\n{text}")
    return tally


def jobs(arches: Sequence[Arch]) -> list[Job]:
    return [*(Job(f"example on stock-{series}-{arch.name}",
                  partial(example, series, arch))
              for series in STOCK_SERIES for arch in arches),
            Job(f"demo on {arches[0].name}", partial(demo, arches[0])),
            *(Job("example in an SEV-ES guest", encrypted_guest)
              for arch in arches if arch == X86_64)]
