# SPDX-License-Identifier: GPL-2.0
"""The modules in which bugs are planted, and how their data are checked.

Each has its workload in scripts/guest/campaign-NAME.sh.
"""

from collections.abc import Callable
from dataclasses import dataclass

from .damage import Damage, of_brd, of_exfat, unchecked
from .exfat_volume import empty_volume
from .snapshots import Run


@dataclass(frozen=True)
class Subject:
    name: str
    sources: str  # a pattern for its files in the kernel's tree
    cflags: str = ""
    # This makes the contents of the guest's disks.
    disks: Callable[[], list[bytes]] = list
    damage: Callable[[Run], Damage] = unchecked
    # A full run tries every reached place of the functions that match these.
    always: tuple[str, ...] = ()


EXFAT = Subject(
    "exfat", "fs/exfat/*.[ch]",
    "-D'CONFIG_EXFAT_DEFAULT_IOCHARSET=\"utf8\"'",
    disks=lambda: [empty_volume()] * 2, damage=of_exfat,
    always=("*write_inode", "*rename*", "exfat_move_file"))

BRD = Subject(
    "brd", "drivers/block/brd.c",
    "-DCONFIG_BLK_DEV_RAM_COUNT=16 -DCONFIG_BLK_DEV_RAM_SIZE=16384",
    damage=of_brd)

VETH = Subject("veth", "drivers/net/veth.c")

SUBJECTS = {subject.name: subject for subject in (EXFAT, BRD, VETH)}
