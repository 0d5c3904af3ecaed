# SPDX-License-Identifier: GPL-2.0
"""Works out from a workload's calls what a filesystem must hold.

A call that failed, or never returned, may have done any part of its work. So
each attempt weakens what is known, and only a success adds to it.
"""

import errno
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from .calls import Call, pattern, sums


@dataclass
class Knowledge:
    """What is certain of one file or folder."""

    paths: frozenset[str]  # if it exists, it has one of these
    exists: bool = False
    start: bytes = b""  # its contents begin with these bytes
    whole: bool = False  # nothing follows them

    def doubt_from(self, offset: int) -> None:
        self.start, self.whole = self.start[:offset], False

    def is_at(self, path: str) -> bool:
        return self.exists and self.paths == {path}

    def fits(self, contents: bytes) -> bool:
        return (contents == self.start if self.whole
                else contents.startswith(self.start))


@dataclass
class File:
    first_path: str
    visible: Knowledge  # what later calls must see
    stored: Knowledge  # what the disk must have, even after a power cut
    promise: str = ""  # the call that reported it as stored

    def doubt_from(self, offset: int) -> None:
        self.visible.doubt_from(offset)
        self.stored.doubt_from(offset)

    def sync(self, call: Call) -> None:
        if not call.succeeded:
            # Linux reports a lost write only once, so no later sync of the
            # same bytes promises anything.
            self.visible.doubt_from(len(self.stored.start))
        elif self.stored != self.visible:
            self.stored = replace(self.visible)
            when = "before" if call.ended_before_bug else "after"
            self.promise = f"{call} succeeded {when} the bug"

    def write(self, call: Call, offset: int, data: bytes) -> None:
        known = self.visible
        self.stored.doubt_from(offset)
        done = data[:max(call.result or 0, 0)]
        if done and (known.whole or offset <= len(known.start)):
            known.start = (known.start[:offset].ljust(offset, b"\0") + done
                           + known.start[offset + len(done):])
        if done != data:
            known.doubt_from(offset + len(done))

    def truncate(self, call: Call, size: int) -> None:
        self.doubt_from(size)
        self.visible.whole = call.succeeded and len(self.visible.start) == size


@dataclass
class FileModel:
    root: str  # where the volume is mounted
    files: list[File] = field(default_factory=list)
    slots: dict[str, File] = field(default_factory=dict)
    mounts: int = 0
    removed: set[str] = field(default_factory=set)
    removed_from_disk: set[str] = field(default_factory=set)
    false_answers: list[str] = field(default_factory=list)

    def maybe_at(self, path: str) -> list[File]:
        return [file for file in self.files if path in file.visible.paths]

    def surely_at(self, path: str) -> File | None:
        return next((f for f in self.files if f.visible.is_at(path)), None)

    def may_reappear(self, path: str) -> None:
        self.removed.discard(path)
        self.removed_from_disk.discard(path)

    def create(self, call: Call, path: str) -> None:
        self.may_reappear(path)
        if not self.maybe_at(path):
            paths = frozenset([path])
            self.files.append(File(
                path, Knowledge(paths, call.succeeded, whole=True),
                Knowledge(paths)))

    def open(self, call: Call, slot: str, path: str, mode: str) -> None:
        if mode == "create":
            self.create(call, path)
        if not call.succeeded:
            return
        if file := self.surely_at(path):
            self.slots[slot] = file
        elif mode != "read":
            for file in self.maybe_at(path):
                file.doubt_from(0)

    def remove(self, call: Call, path: str) -> None:
        for file in self.maybe_at(path):
            file.visible.exists = file.stored.exists = False
            if call.succeeded:
                file.visible.paths -= {path}
        if call.succeeded:
            self.removed.add(path)

    def rename(self, call: Call, old: str, new: str) -> None:
        self.remove(call, new)
        self.may_reappear(new)
        for file in self.files:
            moved = frozenset(
                new + path[len(old):] if f"{path}/".startswith(f"{old}/")
                else path for path in file.visible.paths)
            file.stored.paths |= moved
            file.visible.paths = (moved if call.succeeded
                                  else moved | file.visible.paths)
        if call.succeeded:
            self.removed.add(old)

    def sync(self, call: Call) -> None:
        for file in self.files:
            file.sync(call)
        if call.succeeded:
            self.removed_from_disk = set(self.removed)

    def unmount(self, call: Call) -> None:
        """Unmounting cannot report an error, so after a bug it is no sync."""
        self.mounts -= 1
        if call.ended_before_bug:
            self.sync(call)
        for file in self.files:
            file.visible = replace(file.stored)
        self.removed = set(self.removed_from_disk)

    def check_read(self, call: Call, file: File, offset: int) -> None:
        known, got = file.visible, call.result or 0
        expected = known.start[offset:offset + got]
        ends_early = not got and offset < len(known.start)
        if call.succeeded and (ends_early or (
                (known.whole or len(expected) == got)
                and call.found != sums(expected))):
            self.false_answers.append(f"{call} gave wrong data")

    def check_list(self, call: Call, folder: str) -> None:
        for file in self.files:
            for path in file.visible.paths:
                parent, _, name = path.rpartition("/")
                if (call.succeeded and file.visible.is_at(path)
                        and parent == folder and name not in call.found):
                    self.false_answers.append(f"{call} left out {name}")

    def check_found(self, call: Call, path: str) -> None:
        if call.result == -errno.ENOENT and self.surely_at(path):
            self.false_answers.append(f"{call} says that it does not exist")

    def follow(self, call: Call) -> None:
        match call.words:
            case ["mount", _, self.root, *_]:
                self.mounts += call.succeeded
            case _ if not self.mounts:
                pass
            case ["umount", self.root] if call.succeeded:
                self.unmount(call)
            case ["open", slot, path, mode]:
                self.slots.pop(slot, None)
                if path.startswith(f"{self.root}/"):
                    self.check_found(call, path)
                    self.open(call, slot, path, mode)
            case ["stat", path]:
                self.check_found(call, path)
            case ["list", path]:
                self.check_list(call, path)
            case ["mkdir", path]:
                self.create(call, path)
            case ["unlink" | "rmdir", path]:
                self.check_found(call, path)
                self.remove(call, path)
            case ["rename", old, new]:
                self.rename(call, old, new)
            case ["syncfs", _]:
                self.sync(call)
            case [_, slot, *_] if slot not in self.slots:
                pass
            case ["close", slot]:
                del self.slots[slot]
            case ["write", slot, offset, length, seed]:
                self.slots[slot].write(call, int(offset), pattern(
                    int(offset), int(length), int(seed)))
            case ["truncate", slot, size]:
                self.slots[slot].truncate(call, int(size))
            case ["fsync", slot]:
                self.slots[slot].sync(call)
            case ["read", slot, offset, _]:
                self.check_read(call, self.slots[slot], int(offset))

    def broken_promises(self, disk: Mapping[str, bytes]) -> dict[str, str]:
        """Compare with a volume's files; the result is a Damage.on_disk."""
        broken = {}
        disk = {self.root + path: data for path, data in disk.items()}
        for file in self.files:
            paths = sorted(file.stored.paths)
            there = [disk[path] for path in paths if path in disk]
            if file.stored.exists and not any(map(file.stored.fits, there)):
                state = ("is missing" if not there else
                         "has wrong contents" if any(there) else "is empty")
                broken[f"{file.first_path} is lost, though {file.promise}"] = (
                    f"{' or '.join(paths)} {state}")
        for path in sorted(self.removed_from_disk & disk.keys()):
            broken[f"the removal of {path} was synced"] = "it is still there"
        return broken


def model_of(calls: Sequence[Call], root: str) -> FileModel:
    model = FileModel(root)
    for call in calls:
        model.follow(call)
    return model
