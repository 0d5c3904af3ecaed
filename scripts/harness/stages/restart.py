# SPDX-License-Identifier: GPL-2.0
"""Tests the uevents, kdefer-restart and its rule, with real udev and kmod."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..base.arch import Arch
from ..base.jobs import Job
from ..base.tally import Tally
from ..campaign import building
from ..campaign.exfat_volume import empty_volume
from ..campaign.subjects import EXFAT
from ..machines.factorial import factorial_guest
from ..machines.judge import judge
from ..machines.kernels import stock
from ..machines.own_module import of_kernel


def driver_and_filesystem(arch: Arch) -> Tally:
    kernel = stock(EXFAT.series(), arch)
    guest = factorial_guest("restart", kernel, "restart.sh",
                            "restart-exfat.sh")
    exfat, _ = building.module(kernel, EXFAT, building.Form.HARDENED)
    with tempfile.TemporaryDirectory() as folder:
        volume = Path(folder, "volume")
        volume.write_bytes(empty_volume())
        return judge(replace(guest, files=[
            *guest.files, *exfat, of_kernel(kernel, "loop"), volume]))


def jobs(arches: Sequence[Arch]) -> list[Job]:
    """The demo restarts a driver on the first architecture.

    The campaign's stage builds exfat for the last one anyway.
    """
    return [Job(f"restart on {arches[-1].name}",
                partial(driver_and_filesystem, arches[-1]))]
