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


UNWIND = "kmod/panic/unwind.c"

BUGS = (
    Bug("a call that panics is run again", UNWIND,
        {"__kdefer_set_idle(rec, true);": ""}),
    Bug("a recovery cancels an exit", UNWIND,
        {"u->exit = u->exit ?: outer->exit;": ""}),
    Bug("krecover() sees an exit", UNWIND,
        {"kdefer_is_exit(u) ? NULL : &u->event.panic": "&u->event.panic"}),
    Bug("an aborted panic outlives the recovery", UNWIND,
        {"finish_to(ctx, u->outer);": "finish_to(ctx, u->parent);"}),
    Bug("an inner recovery ends the outer panic", UNWIND,
        {"finish_to(ctx, u->outer);": "finish_to(ctx, NULL);"}),
    Bug("a panic aborts only one earlier panic", UNWIND,
        {"u->outer = outer->outer;": "u->outer = NULL;"}),
    Bug("a panic after a recovery starts as recovered", UNWIND,
        {"u->recovered = false;":
         "u->recovered = parent && parent->recovered;"}),
    Bug("gcc drops a store that a deferred call reads",
        "include/linux/kdefer/impl/define.h",
        {"void *__kdefer_keep_apart[0];": ""}, needs_gcc_12=True),
    Bug("gcc crashes on two recoveries", "include/linux/kdefer/impl/frame.h",
        {"*__kdefer_result __maybe_unused;": "*const __kdefer_result = &name;",
         "(*(typeof(__kdefer_result))__kdefer_frame.result)":
         "(*__kdefer_result)",
         "return name)": "return *__kdefer_result)"}, needs_gcc_12=True),
)
