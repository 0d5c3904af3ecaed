# SPDX-License-Identifier: GPL-2.0
"""The campaign's check of exfat must notice damage to a good run's volume."""

from dataclasses import replace

import pytest

from harness.campaign.calls import pattern
from harness.campaign.damage import of_exfat
from harness.campaign.exfat_volume import FLAGS_OFFSET, VOLUME_DIRTY, Volume

from ..support.campaign import handful

# The product's test of exfat has this group, so one guest serves both.
pytestmark = pytest.mark.xdist_group("campaign-exfat")


@pytest.fixture(scope="module")
def end():
    """The last moment of the run without a bug."""
    run, _ = handful("exfat")
    return run[-1]


def damage_in(*moments):
    return "; ".join(map(": ".join, of_exfat(list(moments)).on_disk.items()))


def with_a_leak(disk):
    bitmap = Volume(disk).bitmap
    return disk.replace(bitmap, bitmap[:-9] + b"\1" + bitmap[-8:])


def test_lost_data_is_found_even_if_it_comes_back(end):
    data = pattern(0, 3000, 1)
    zeroed = replace(end, disk=end.disk.replace(data, bytes(len(data))))
    assert "bystander has wrong contents" in damage_in(zeroed)
    assert "bystander has wrong contents" in damage_in(zeroed, end)


def test_a_freed_cluster_that_is_in_use_is_found(end):
    bitmap = Volume(end.disk).bitmap
    freed = bitmap.rstrip(b"\0")[:-1].ljust(len(bitmap), b"\0")
    spoiled = replace(end, disk=end.disk.replace(bitmap, freed))
    assert "marked clean: ERROR" in damage_in(spoiled)


def test_a_leaked_cluster_is_found(end):
    spoiled = replace(end, disk=with_a_leak(end.disk))
    assert "marked clean: it has clusters" in damage_in(spoiled)


def test_a_volume_that_is_marked_dirty_may_leak(end):
    disk = bytearray(with_a_leak(end.disk))
    disk[FLAGS_OFFSET] |= VOLUME_DIRTY
    assert not damage_in(replace(end, disk=bytes(disk)))
