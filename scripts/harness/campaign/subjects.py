# SPDX-License-Identifier: GPL-2.0
"""The three modules, and how those of their operations fail that are unusual.

Any other operation fails with -EIO, as an integer or as an ERR_PTR(), or just
returns if it is void. Documentation/hardening.rst gives the reasons.
"""

from collections.abc import Callable
from dataclasses import dataclass

from .damage import Damage, of_brd, of_exfat, unchecked
from .exfat_volume import empty_volume
from .snapshots import Run
from .wrapping import Body, Failures


@dataclass(frozen=True)
class Subject:
    name: str
    sources: str  # a pattern for its files in the kernel's tree
    failures: Failures
    cflags: str = ""
    # This makes the contents of the guest's disks.
    disks: Callable[[], list[bytes]] = list
    damage: Callable[[Run], Damage] = unchecked
    # A full run tries every reached place of the functions that match these.
    always: tuple[str, ...] = ()


EXFAT = Subject("exfat", "fs/exfat/*.[ch]", {
    "alloc_inode": "NULL",
    "bmap": "0",
    "d_compare": "1",
    "page_mkwrite": "VM_FAULT_SIGBUS",
    "read_folio": Body("folio_unlock({1}); return -EIO;"),
    "write_end": Body("if (!folio_test_locked({5})) return -EIO; "
                      "folio_unlock({5}); folio_put({5}); return -EIO;"),
    "evict_inode": Body(
        "truncate_inode_pages_final(&{0}->i_data); "
        "invalidate_inode_buffers({0}); "
        "if (!({0}->i_state & I_CLEAR)) clear_inode({0}); "
        "exfat_cache_inval_inode({0}); exfat_unhash_inode({0});"),
    "free_inode": None,
    "kill_sb": None,
    "exfat_inode_init_once": None,
}, "-D'CONFIG_EXFAT_DEFAULT_IOCHARSET=\"utf8\"'",
    disks=lambda: [empty_volume()] * 2, damage=of_exfat,
    always=("*write_inode", "*rename*", "exfat_move_file"))

BRD = Subject("brd", "drivers/block/brd.c", {
    "submit_bio": Body("bio_io_error({0});"),
}, cflags="-DCONFIG_BLK_DEV_RAM_COUNT=16 -DCONFIG_BLK_DEV_RAM_SIZE=16384",
    damage=of_brd)

VETH = Subject("veth", "drivers/net/veth.c", {
    "ndo_start_xmit": "NETDEV_TX_OK",
    "ndo_fix_features": Body("return {1};"),
    "ndo_get_iflink": "0",
    "ndo_get_peer_dev": "NULL",
    "get_link": "0",
    "get_link_net": Body("return dev_net({0});"),
    "get_num_tx_queues": "1",
    "get_num_rx_queues": "1",
    "veth_poll": Body("napi_complete({0}); return 0;"),
    "newlink": Body("if ({1}->reg_state == NETREG_REGISTERED) "
                    "veth_dellink({1}, NULL); return -EIO;"),
    "setup": None,
    "dellink": None,
})

SUBJECTS = {subject.name: subject for subject in (EXFAT, BRD, VETH)}
