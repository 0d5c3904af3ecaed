# SPDX-License-Identifier: GPL-2.0
"""Reads the KUnit suites of kunit/, and makes the guest that each asks for.

A suite that needs no strict guest, or needs an example module loaded, says so
in a line of its source:

    /* Guest: warning */
    /* Guest: strict, with cbor */
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..base.arch import ARM64, X86_64, Arch
from ..base.host import Failure
from . import modules
from .guest import Guest, strict
from .kernels import Kernel

DECLARATION = re.compile(r"^/\* Guest: (.*?)(?:, with (\w+))? \*/$", re.M)
CASE = re.compile(r"\s*KUNIT_CASE\w*\((\w+)")
ONLY_FOR = {"#ifdef CONFIG_X86": X86_64, "#ifdef CONFIG_ARM64": ARM64}


def survives_warnings(guest: Guest) -> Guest:
    """KASAN normally reports only once."""
    return replace(guest, append="kasan_multi_shot oops=panic")


def survives_oopses(guest: Guest) -> Guest:
    return replace(guest, append="kasan_multi_shot")


def interruptible(guest: Guest) -> Guest:
    """Let an interrupt land on any instruction.

    QEMU normally delivers one only between blocks of instructions. With
    -icount a timer can fire anywhere. With -singlestep another CPU's NMI can
    too, but that is too slow for a kernel with KASAN or lockdep.
    """
    if guest.kernel.has("KASAN") or guest.kernel.has("LOCKDEP"):
        return replace(strict(guest), cpus=1,
                       qemu_args=("-icount", "shift=0,sleep=off"))
    return replace(strict(guest), qemu_args=("-singlestep",))


@dataclass(frozen=True)
class GuestKind:
    adapt: Callable[[Guest], Guest]
    shared: bool = True  # by all the suites that ask for this kind
    unloads: bool = True


GUEST_KINDS = {
    "strict": GuestKind(strict),
    "warning": GuestKind(survives_warnings),
    # An oops turns lockdep off and taints the kernel, which would weaken any
    # suite that ran after it. So only those that need no lockdep may share.
    "oops": GuestKind(survives_oopses, shared=False),
    "shared-oops": GuestKind(survives_oopses),
    # The suite leaves modules that cannot be unloaded, so nor can kdefer.
    "pinned": GuestKind(survives_oopses, shared=False, unloads=False),
    "interruptible": GuestKind(interruptible, shared=False),
}


@dataclass(frozen=True)
class Suite:
    name: str
    file: Path
    kind: str = "strict"
    example: str | None = None

    @property
    def guest_name(self) -> str:
        if self.kind not in GUEST_KINDS:
            raise Failure(f'{self.name}_test.c: "Guest: {self.kind}" is none '
                          f"of: {' '.join(GUEST_KINDS)}")
        return self.kind if GUEST_KINDS[self.kind].shared else self.name

    def cases(self, arch: Arch) -> Iterator[str]:
        """Yield each as "suite.case". Only an architecture may hide one."""
        # Whether each open #if holds, or None if that is not known here.
        holds: list[bool | None] = []
        for line in self.file.read_text().splitlines():
            if line.startswith("#if"):
                only_for = ONLY_FOR.get(line)
                holds.append(only_for == arch if only_for else None)
            elif line.startswith("#else") and holds[-1] is not None:
                holds[-1] = not holds[-1]
            elif line.startswith("#endif"):
                holds.pop()
            elif (case := CASE.match(line)) and False not in holds:
                yield f"{self.name}.{case[1]}"


def read(file: Path) -> Suite:
    name = file.name.removesuffix("_test.c")
    if declared := DECLARATION.search(file.read_text()):
        return Suite(name, file, declared[1], declared[2])
    return Suite(name, file)


# The stress suite needs a script of its own, so it is a stage.
SUITES = dict(sorted((suite.name, suite)
                     for suite in map(read, modules.SUITE_FILES)
                     if suite.name != "stress"))


def guest_for(kernel: Kernel, suites: Sequence[Suite]) -> Guest:
    """The suites must all have the same guest_name."""
    tree, kind = modules.kdefer(kernel), GUEST_KINDS[suites[0].kind]
    examples = sorted({suite.example for suite in suites if suite.example})
    files = [tree / "kdefer.ko", *tree.glob("kunit/**/*.ko"),
             *kernel.kunit_modules,
             *(modules.client(kernel, f"Documentation/examples/{name}")
               / f"{name}.ko" for name in examples)]
    support = ["kdefer_test_support", *examples]
    script = [*(f"insmod {file.name}" for file in kernel.kunit_modules),
              *(f"insmod {name}.ko" for name in ("kdefer", *support)),
              *(f"suite {suite.name}" for suite in suites)]
    if kind.unloads:
        script += [*(f"rmmod {name}" for name in support), "unload_kdefer"]
    return kind.adapt(Guest(suites[0].guest_name, kernel, files,
                            "\n".join(script)))
