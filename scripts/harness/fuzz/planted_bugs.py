# SPDX-License-Identifier: GPL-2.0
"""The bugs that "make fuzz MUTATE=1" plants in a copy of kdefer, one by one.

An edit is a piece of the file and its replacement.  The piece must occur
exactly once, or the command fails before it builds anything.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Bug:
    effect: str
    file: str
    edits: dict[str, str]
    # A bug that only undoes a workaround shows with this compiler alone.
    needs_gcc_12: bool = False
    # A bug that only one program in hundreds shows is tried with these.
    seeds: range | None = None


UNWIND = "kmod/panic/unwind.c"

BUGS = (
    Bug("a call that panics is run again", "kmod/defer/chain.h",
        {"(rec->site | __KDEFER_IDLE, KDEFER_CALLING)":
         "(rec->site, KDEFER_CALLING)"}),
    Bug("so is one that panics as its function returns", "kmod/defer/chain.h",
        {"__kdefer_set_idle(rec, true);": ""}),
    Bug("a recovery cancels an exit", UNWIND,
        {"u->exit = u->exit ?: outer->exit;": ""}),
    Bug("krecover() sees an exit", UNWIND,
        {"kdefer_is_exit(u) ? NULL : &u->event.panic": "&u->event.panic"}),
    Bug("an aborted panic outlives the recovery", UNWIND,
        {"kdefer_panics_end(u->facts.ctx, u->outer);":
         "kdefer_panics_end(u->facts.ctx, u->parent);"}),
    Bug("an inner recovery ends the outer panic", UNWIND,
        {"kdefer_panics_end(u->facts.ctx, u->outer);":
         "kdefer_panics_end(u->facts.ctx, NULL);"}),
    Bug("a panic aborts only one earlier panic", UNWIND,
        {"u->outer = outer->outer;": "u->outer = NULL;"}),
    Bug("a panic after a recovery counts as recovered", UNWIND,
        {"outer->running = NULL;": "u->recovered = outer->recovered;"}),
    Bug("gcc drops a store that a deferred call reads",
        "include/linux/kdefer/impl/define.h",
        {"void *__kdefer_keep_apart[0];": ""}, needs_gcc_12=True),
    Bug("gcc crashes on two recoveries", "include/linux/kdefer/impl/frame.h",
        {"*__kdefer_result __maybe_unused;": "*const __kdefer_result = &name;",
         "(*(typeof(__kdefer_result))__kdefer_frame.result)":
         "(*__kdefer_result)",
         "return name)": "return *__kdefer_result)"}, needs_gcc_12=True,
        seeds=range(457, 458)),
)

# The programs with guards, __free() and bare locks must find these.
TRACKING_BUGS = (
    Bug("a skipped __free() is not reported", UNWIND,
        {"u->event.skipped_free = u->event.skipped_free ?: site;": "{}"}),
    Bug("a lock that is older than the recovery refuses it",
        "kmod/verdict/verdict.c",
        {"int first = kdefer_lines_before(rec);": "int first = 0;",
         "!kdefer_is_unmatched(ledger, kdefer_lines_before(rec), i)":
         "!kdefer_is_unmatched(ledger, 0, i)"}),
    Bug("a read lock is not seen", "include/linux/kdefer/impl/stand_ins.h",
        {" down_read, TAKES(RWSEM_READ, sem)":
         " down_read, DROPS(RWSEM_READ, sem)"}),
    Bug("a nested call runs after an older guard",
        "include/linux/kdefer/impl/block.h",
        {"(outermost || frame->returning)": "(outermost)"}),
)
