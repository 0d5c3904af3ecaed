# SPDX-License-Identifier: GPL-2.0
"""Tests the uevents, kdefer-restart and its rule, with real udev and kmod."""

from dataclasses import replace

from harness.campaign import building
from harness.campaign.exfat_volume import empty_volume
from harness.campaign.subjects import EXFAT
from harness.machines.factorial import factorial_guest
from harness.machines.kernels import stock
from harness.machines.own_module import of_kernel

from ..support.choices import LAST
from ..support.guests import assert_passes


def test_a_driver_and_a_filesystem_come_back(tmp_path):
    """The demo restarts a driver on the first architecture.

    The campaign's stage builds exfat for the last one anyway.
    """
    kernel = stock(EXFAT.series(), LAST)
    guest = factorial_guest("restart", kernel, "restart.sh",
                            "restart-exfat.sh")
    exfat, _ = building.module(kernel, EXFAT, building.Form.HARDENED)
    volume = tmp_path / "volume"
    volume.write_bytes(empty_volume())
    assert_passes(replace(guest, files=[
        *guest.files, *exfat, of_kernel(kernel, "loop"), volume]))
