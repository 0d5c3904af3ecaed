# SPDX-License-Identifier: GPL-2.0
"""Makes, reads and repairs exFAT volumes, without the module under test."""

import re
import struct
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ..base.host import Failure, output
from ..base.packages import need

# These are the types of a folder's entries.
END, BITMAP, UPCASE, FILE, STREAM, NAME = 0, 0x81, 0x82, 0x85, 0xc0, 0xc1
ENTRY_BYTES = 32
FIRST_CLUSTER = 2
# These are bits of the volume's flags, a file's attributes and its stream.
VOLUME_DIRTY, IS_FOLDER, CONTIGUOUS = 0x2, 0x10, 0x2
LAYOUT_OFFSET, FLAGS_OFFSET = 80, 106
# A damaged folder can contain itself.
MOST_DEPTH = 8


def empty_volume(cluster_bytes: int = 512) -> bytes:
    """Small clusters make even a short workload grow chains of them."""
    need("exfatprogs")
    with tempfile.TemporaryDirectory() as folder:
        image = Path(folder, "image")
        image.write_bytes(bytes(4 << 20))
        output(["/sbin/mkfs.exfat", f"--cluster-size={cluster_bytes}", image])
        return image.read_bytes()


def fsck(image: bytes) -> tuple[str, bytes]:
    """Return the first error that fsck finds, and the volume it leaves."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "image")
        path.write_bytes(image)
        try:
            done = subprocess.run(
                ["/sbin/fsck.exfat", "--repair-yes", path], text=True,
                errors="replace", stdin=subprocess.DEVNULL, timeout=120,
                stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        except subprocess.TimeoutExpired as late:
            raise Failure("fsck.exfat does not end") from late
        errors = re.findall(r"ERROR: .*?(?=\. |$)", done.stdout, re.M)
        if done.returncode:
            errors.append(f"fsck exits with {done.returncode}")
        return next(iter(errors), ""), path.read_bytes()


class Volume:
    """The files of an image, as far as they can be read despite any damage."""

    def __init__(self, image: bytes) -> None:
        self.image = image
        fat, _, heap, self.clusters, root = struct.unpack_from(
            "<5I", image, LAYOUT_OFFSET)
        flags, sector_shift, cluster_shift = struct.unpack_from(
            "<HBB", image, FLAGS_OFFSET)
        self.fat, self.heap = fat << sector_shift, heap << sector_shift
        self.cluster_bytes = 1 << (sector_shift + cluster_shift)
        self.marked_clean = not flags & VOLUME_DIRTY
        self.bitmap = b""
        self.owned: set[int] = set()
        # A folder is listed as an empty file.
        self.files: dict[str, bytes] = {}
        self.read_folder("", self.read(root, len(image)))

    def chain(self, cluster: int, contiguous: bool) -> Iterator[int]:
        seen = set()
        while (0 <= cluster - FIRST_CLUSTER < self.clusters
               and cluster not in seen):
            yield cluster
            seen.add(cluster)
            cluster = cluster + 1 if contiguous else struct.unpack_from(
                "<I", self.image, self.fat + 4 * cluster)[0]

    def read(self, first: int, size: int, contiguous: bool = False) -> bytes:
        data = bytearray()
        for cluster in self.chain(first, contiguous):
            if len(data) >= size:
                break
            self.owned.add(cluster)
            at = self.heap + (cluster - FIRST_CLUSTER) * self.cluster_bytes
            data += self.image[at:at + self.cluster_bytes]
        return bytes(data[:size])

    def read_folder(self, path: str, data: bytes) -> None:
        entries = [data[at:at + ENTRY_BYTES] for at
                   in range(0, len(data) - ENTRY_BYTES + 1, ENTRY_BYTES)]
        for n, entry in enumerate(entries):
            if entry[0] == END:
                break
            if entry[0] == FILE:
                self.read_file(path, entries[n:n + 1 + entry[1]])
            elif entry[0] in (BITMAP, UPCASE) and not path:
                table = self.read(*struct.unpack_from("<IQ", entry, 20))
                if entry[0] == BITMAP:
                    self.bitmap = table

    def read_file(self, folder: str, entries: list[bytes]) -> None:
        if [entry[0] for entry in entries[:3]] != [FILE, STREAM, NAME]:
            return
        head, stream, *names = entries
        name = b"".join(entry[2:] for entry in names)[:2 * stream[3]]
        path = f"{folder}/{name.decode('utf-16-le', errors='replace')}"
        valid, _, first, size = struct.unpack_from("<QIIQ", stream, 8)
        data = self.read(first, size, bool(stream[1] & CONTIGUOUS))
        if not head[4] & IS_FOLDER:
            # Whatever lies beyond the valid length reads as zeros.
            self.files.setdefault(path, data[:valid].ljust(len(data), b"\0"))
        elif path.count("/") < MOST_DEPTH:
            self.files.setdefault(path, b"")
            self.read_folder(path, data)

    def has_lost_clusters(self) -> bool:
        """fsck.exfat says nothing of a used cluster that no file owns."""
        used = int.from_bytes(self.bitmap, "little")
        return bool(used & ~sum(1 << (cluster - FIRST_CLUSTER)
                                for cluster in self.owned))
