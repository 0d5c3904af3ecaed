# SPDX-License-Identifier: GPL-2.0
"""Prints kdefer's files "panics" and "defers" from a crash dump.

    drgn -c vmcore -s vmlinux -s kdefer.ko kdefer_dump.py [panics] [defers]

Only the kernel and kdefer.ko need their debug information; a client does not.
"""

import itertools
import re
import sys
from collections.abc import Iterator
from functools import partial

import drgn
from drgn import Architecture, FaultError, Object, Program, cast
from drgn.helpers.linux.cpumask import for_each_possible_cpu
from drgn.helpers.linux.kallsyms import load_module_kallsyms
from drgn.helpers.linux.mm import page_to_virt
from drgn.helpers.linux.module import address_to_module
from drgn.helpers.linux.pid import for_each_task
from drgn.helpers.linux.sched import idle_task, task_cpu

# Debug information has no macros, so these values are copied from kdefer's
# headers.
SITE_MAGIC = 0xdefe77ed
SITE_RECOVERS, SITE_ON_ERROR, SITE_FREE = 0x01, 0x02, 0x40
RECORD_IDLE, RECORD_POOLED = 1, 2
RECORD_NOTES = 0xffff << 48
STACKLEAK_POISON = 2**64 - 0xBEEF

LEVELS = ("task", "softirq", "hardirq", "nmi")
STATES = ("unwinding", "recovered", "aborted", "fatal")
ESCAPES = dict(zip(b'\a\t\n\v\f\r\x1b"\\', 'atnvfre"\\'))


def quoted(text: Object) -> str:
    """Escape as debugfs does, so that no text can forge a key or a line."""
    return '"' + "".join(
        f"\\{ESCAPES[byte]}" if byte in ESCAPES
        else chr(byte) if 32 <= byte < 127 else f"\\x{byte:02x}"
        for byte in text.string_()) + '"'


def one_word(text: bytes) -> str:
    return "".join(chr(byte) if 32 < byte < 127 and byte != ord('"') else "_"
                   for byte in text)


def place(file: Object, line: Object) -> str:
    return f"{one_word(file.string_().split(b'/')[-1])}:{int(line)}"


def code_at(prog: Program, ip: int, after_call: bool = False) -> str:
    """An address as "function+offset/size [module]", or else "?".

    A return address may lie just past the end of its function, so after_call
    looks up the byte before it.
    """
    try:
        symbol = prog.symbol(ip - after_call)
    except LookupError:
        return "?"
    module = address_to_module(prog, ip)
    owner = f" [{one_word(module.name.string_())}]" if module else ""
    return f"{symbol.name}+{ip - symbol.address:#x}/{symbol.size:#x}{owner}"


def call_text(site: Object) -> str:
    name = site.name.string_()
    if not site.flags & SITE_FREE:
        name = name.removeprefix(b"__")
    return (f"{one_word(name)} from {one_word(site.func.string_())}() at "
            f"{place(site.file, site.line)}")


def follow(first: Object, link: str) -> Iterator[Object]:
    """Go along a list, which may be damaged or circular."""
    seen = set()
    while first and first.value_() != STACKLEAK_POISON:
        if first.value_() in seen:
            raise FaultError("the list is circular", first.value_())
        seen.add(first.value_())
        yield first
        first = first.member_(link).read_()


def sealed(task: Object, first: Object, link: str,
           kind: str) -> Iterator[Object]:
    """Go along a list of panics or segments, and check the seal of each.

    A deep frame may have overwritten the task's state. A seal is a word that
    shows what an object is, and whose; see kdefer_seal() in
    kmod/defer/state.h.
    """
    for item in follow(first.read_(), link):
        seal = item.seal.address_ ^ task.value_() ^ int(task.prog_[kind])
        if item.seal != seal:
            raise FaultError("the seal is broken", item.value_())
        yield item


def state_of(task: Object) -> Object:
    """A task's kdefer_state, just above STACK_END_MAGIC on its stack."""
    return cast("struct kdefer_state *",
                cast("unsigned long *", task.stack) + 1)


def read_alias(prog: Program, alias: int, address: int, count: int,
               offset: int, physical: bool) -> bytes:
    return bytes(prog.read(alias + offset, count))


def map_segments(task: Object) -> None:
    """Make drgn read the task's stack segments through the linear map.

    A segment is mapped with VM_IOREMAP, so /proc/kcore shows it as zeros. The
    same pages can be read at their linear addresses.
    """
    prog, size = task.prog_, int(task.prog_["PAGE_SIZE"])
    for segment in sealed(task, state_of(task).segment, "older",
                          "KDEFER_SEALED_SEGMENT"):
        pages = dict.fromkeys(page.value_() for page in segment.pages)
        for n in range(len(pages)):
            try:
                alias = page_to_virt(segment.pages[n]).value_()
            except AttributeError:
                # page_to_virt() needs CONFIG_SPARSEMEM_VMEMMAP. Only
                # /proc/kcore needs these aliases, so a crash dump can still be
                # read.
                return
            prog.add_memory_segment(segment.base.value_() + n * size, size,
                                    partial(read_alias, prog, alias))


def panic_line(event: Object) -> str:
    prog, panic, time = event.prog_, event.panic, int(event.time)
    kind = panic.kind.format_(type_name=False).removeprefix("KPANIC_").lower()
    origin = (place(panic.file, panic.line) if panic.file
              else code_at(prog, int(panic.ip)).replace(" ", "", 1))
    return " ".join([
        f"id={int(event.id)} parent={int(event.parent)} pid={int(event.pid)}",
        f"comm={quoted(event.comm)} cpu={int(event.cpu)}",
        f"ctx={LEVELS[event.level]}",
        f"time={time // 10**9}.{time % 10**9 // 1000:06}",
        f"kind={kind} err={int(panic.err)} state={STATES[event.state]}",
        f"origin={origin}",
        *([f"addr={int(panic.addr):016x}"]
          if kind in ("null_deref", "bad_address") else []),
        f"msg={quoted(panic.msg)}"])


def signature_mask(prog: Program) -> int:
    """The bits of an arm64 return address that pointer authentication uses.

    They are all ones in a kernel address, so setting them removes the
    signature.
    """
    mask = re.search(rb"^NUMBER\(KERNELPACMASK\)=(\w+)",
                     prog["VMCOREINFO"].string_(), re.MULTILINE)
    return int(mask[1], 16) if mask else 0


def follow_frame_records(prog: Program, fp: int) -> Iterator[int]:
    """Yield each return address of an arm64 stack, without its signature."""
    seen = set()
    signature = signature_mask(prog)
    while fp and fp not in seen:
        seen.add(fp)
        fp, ip = prog.read_word(fp), prog.read_word(fp + 8)
        if ip:
            yield ip | signature


def frames(task: Object) -> Iterator[tuple[int, bool]]:
    """Yield each address, and whether it follows a call.

    On arm64, drgn loses its way after a module without debug information.
    Frame records are always there, and they cross segments too.
    """
    prog = task.prog_
    trace = [frame for frame in prog.stack_trace(task) if not frame.is_inline]
    if prog.platform.arch != Architecture.AARCH64:
        # With frame pointers, the oldest frame returns to address 0.
        yield from ((frame.pc, not frame.interrupted) for frame in trace
                    if frame.pc)
        return
    yield trace[0].pc, not trace[0].interrupted
    for ip in follow_frame_records(prog, trace[0].register("x29")):
        yield ip, True


def backtrace(task: Object) -> Iterator[str]:
    yield "  backtrace:"
    try:
        for ip, after_call in frames(task):
            if (name := code_at(task.prog_, ip, after_call)) != "?":
                yield f"    {name}"
    except (FaultError, LookupError, ValueError) as error:
        yield f"    (the rest is unknown: {error})"


def panics(task: Object) -> Iterator[str]:
    """The newest panic comes first, and the task's backtrace goes with it."""
    traced = False
    for context in reversed(list(state_of(task).shared.context)):
        for unwind in sealed(task, context.panic, "parent",
                             "KDEFER_SEALED_PANIC"):
            if unwind.event.panic.kind == task.prog_["KPANIC_NONE"]:
                continue
            yield panic_line(unwind.event)
            if unwind.running:
                yield f"  running: {call_text(unwind.event.site)}"
            if not traced:
                yield from backtrace(task)
            traced = True


def defers(task: Object) -> Iterator[str]:
    for level in reversed(range(len(LEVELS))):
        head = state_of(task).shared.context[level].head.read_()
        if head and head.value_() != STACKLEAK_POISON:
            yield (f"pid={int(task.pid)} comm={quoted(task.comm)} "
                   f"cpu={task_cpu(task)} ctx={LEVELS[level]}")
        # A record keeps notes in the top 16 bits of its site's address. Those
        # bits are all ones in the true address, so setting them restores it.
        words = ((int(record.site) | RECORD_NOTES) & ~RECORD_POOLED
                 for record in follow(head, "next"))
        for word, repeats in itertools.groupby(words):
            site = Object(task.prog_, "struct kdefer_site",
                          address=word & ~RECORD_IDLE)
            if site.magic != SITE_MAGIC:
                raise FaultError("this is no site", word)
            count = sum(1 for _ in repeats)
            yield (f"  {call_text(site)}"
                   + " recovers" * bool(site.flags & SITE_RECOVERS)
                   + " on_error" * bool(site.flags & SITE_ON_ERROR)
                   + " idle" * bool(word & RECORD_IDLE)
                   + f" count={count}" * (count > 1))


def tasks(prog: Program) -> list[Object]:
    """The idle tasks, and then all others that still have a stack, by pid.

    kdefer's state lies on the stack, so a task that has exited has none.
    """
    idle = [idle_task(prog, cpu) for cpu in for_each_possible_cpu(prog)]
    others = sorted(for_each_task(prog), key=lambda task: int(task.pid))
    return [task.read_() for task in idle + others if task.stack]


def main(prog: Program, names: list[str]) -> None:
    files = {"panics": panics, "defers": defers}
    if set(names) - files.keys():
        sys.exit("the arguments can be only panics and defers")
    try:
        prog.type("struct kdefer_state")
    except LookupError:
        sys.exit("kdefer is not loaded in this kernel, or drgn lacks its "
                 "types; add -s with the kdefer.ko that was loaded")
    prog.register_symbol_finder("modules", load_module_kallsyms(prog),
                                enable_index=-1)

    for name in names or files:
        if len(names) != 1:
            print(f"==> {name} <==")
        for task in tasks(prog):
            try:
                map_segments(task)
                for line in files[name](task):
                    print(line)
            except (FaultError, IndexError) as error:
                print(f"  (the state of pid {int(task.pid)} is damaged, or "
                      f"is not in the dump: {error})")


if __name__ == "__main__":
    main(drgn.get_default_prog(), sys.argv[1:])
