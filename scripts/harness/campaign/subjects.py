# SPDX-License-Identifier: GPL-2.0
"""The modules in which bugs are planted, and how their data are checked.

Each has its workload in scripts/guest/campaign-NAME.sh.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ..machines.debian import STABLE
from ..machines.kernels import source
from ..packaging.override import own_series
from .damage import Damage, of_brd, of_exfat, of_flakey, unchecked
from .exfat_volume import empty_volume
from .snapshots import Run

# This share of each module's bugs of each kind must be contained.
WANTED_SHARE = 0.85


@dataclass(frozen=True)
class Subject:
    name: str
    sources: str  # a pattern for its files in the tree or the package
    cflags: str = ""
    package: str = ""  # its DKMS package, if it is not in the kernel's tree
    needs: tuple[str, ...] = ()  # modules of the stock kernel
    devices: tuple[str, ...] = ()  # arguments for QEMU
    # This makes the contents of the guest's disks.
    disks: Callable[[], list[bytes]] = list
    damage: Callable[[Run], Damage] = unchecked
    # A full run tries every reached place of the functions that match these.
    always: tuple[str, ...] = ()
    wanted_share: float = WANTED_SHARE  # of its stores through NULL

    def series(self) -> str:
        return own_series() if self.package else "6.12"

    def files(self) -> list[Path]:
        tree = (STABLE.unpacked(f"dkms-survey/{self.package}", self.package)
                if self.package else source(self.series()))
        return list(tree.glob(self.sources))


EXFAT = Subject(
    "exfat", "fs/exfat/*.[ch]",
    "-D'CONFIG_EXFAT_DEFAULT_IOCHARSET=\"utf8\"'",
    needs=("virtio_blk",), disks=lambda: [empty_volume()] * 2, damage=of_exfat,
    always=("*write_inode", "*rename*", "exfat_move_file"), wanted_share=0.9)

BRD = Subject(
    "brd", "drivers/block/brd.c",
    "-DCONFIG_BLK_DEV_RAM_COUNT=16 -DCONFIG_BLK_DEV_RAM_SIZE=16384",
    damage=of_brd, wanted_share=0.9)

VETH = Subject("veth", "drivers/net/veth.c", wanted_share=0.9)

# The two cards share a hub with no other port, so nothing reaches the host.
E1000 = Subject(
    "e1000", "drivers/net/ethernet/intel/e1000/*.[ch]",
    devices=tuple(word for slot in (8, 9) for word in (
        "-netdev", f"hubport,id=port{slot},hubid=0",
        "-device", f"e1000,netdev=port{slot},addr={slot},romfile=")),
    always=("e1000_probe", "e1000_remove"))

FLAKEY = Subject("dm-flakey", "drivers/md/dm-flakey.c",
                 needs=("dm-mod", "brd"), damage=of_flakey)

VPOLL = Subject("vpoll", "usr/src/vpoll-*/vpoll.c", "-w", package="vpoll-dkms")

SUBJECTS = {subject.name: subject
            for subject in (EXFAT, BRD, VETH, E1000, FLAKEY, VPOLL)}
