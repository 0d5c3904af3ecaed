# SPDX-License-Identifier: GPL-2.0
"""Defines the tables that "make bench" prints, and checks their budgets."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .figures import Figures

# These figures need Go, a user program, another module or another kernel, or
# have a size above 10.
LONG_RUNS_ONLY = re.compile(
    r"\b(go|(un)?loaded|plain|hardened|crowded|kunit):|:converted|:in_tree"
    r"|_a_crowd|_1000*(\b|_)")


@dataclass(frozen=True)
class Row:
    """Compares kdefer's work with a peer's; Figures.cost() evaluates both.

    The budget limits their ratio. reached.py may limit the work's own cost.
    """

    title: str
    work: str
    peer: str = ""
    budget: float | None = None


@dataclass(frozen=True)
class Check:
    title: str
    cost: float
    budget: float


@dataclass(frozen=True)
class Table:
    headings: tuple[str, str, str]
    rows: Sequence[Row]
    ratios: bool = True


def against_go(title: str, name: str, base: str = "empty") -> Row:
    return Row(title, f"{name} - {base}", f"go:{name} - go:{base}")


def against(title: str, name: str, peer: str, base: str = "empty",
            budget: float | None = None) -> Row:
    return Row(title, f"{name} - {base}", f"{peer} - {base}", budget)


def added(title: str, name: str) -> Row:
    """An exempt file costs the same with a recovery above it and without."""
    plain = name.removesuffix("_noted").removesuffix("_nested")
    return Row(title, f"{name} - exempt_{plain}")


def entry(title: str, name: str) -> Row:
    return Row(f"by an entry {title}", f"{name} - no_entry")


def hardened(title: str, name: str, budget: float) -> Row:
    return Row(title, f"hardened:{name}", f"plain:{name}", budget)


def level(title: str, name: str, peer: str = "null_plain",
          budget: float = 1.15) -> Row:
    return against(title, name, peer, budget=budget)


def growth(title: str, name: str, size: int, smaller: int) -> Row:
    """Compare the cost per item at two sizes; linear growth gives 1."""
    return Row(f"{title}: {size:,}, against {smaller:,}",
               f"{name.format(size)} / {size}",
               f"{name.format(smaller)} / {smaller}", 1.5)


def unrelated(title: str, name: str, budget: float | None = None) -> Row:
    """Compare work that does not use kdefer, with it loaded and without."""
    return Row(title, f"loaded:{name}", f"unloaded:{name}", budget)


FORMS = (
    ("one defer", "one_defer", "one_by_hand"),
    ("kdefer_scoped()", "one_scoped", "one_by_hand"),
    ("three defers", "three_defers", "three_by_hand"),
    ("one in a nested block", "nested_defer", "nested_by_hand"),
    ("defers in a loop", "loop_defers", "loop_by_hand"),
    ("a recovery armed", "armed", "none_by_hand"),
    ("a probe of nine steps", "probe_kdefer", "probe_goto"),
    ("a checked load", "load_checked", "load_plain"),
    ("a panic", "raise_constant", "fail"),
    ("bfs_get_block(), converted", "converted", "in_tree"),
)

TABLES = (
    Table(("Whole modules", "hardened", "plain"), (
        hardened("exfat: create, rename and unlink", "file_names", 1.09),
        hardened("exfat: write, sync and read", "file_data", 1.125),
        hardened("brd: a direct write and read of 4 KiB", "direct_io", 1.09),
        hardened("veth: a packet sent and received", "packet", 1.02),
        hardened("bfs: bytes of text", "text", 1.62),
    )),
    Table(("Against Go", "kdefer", "Go"), (
        against_go("one defer, net", "one_defer", "one_by_hand"),
        against_go("three defers, net", "three_defers", "three_by_hand"),
        against_go("eight defers in a loop, net", "loop_defers_8",
                   "loop_by_hand_8"),
        against_go("a recovery armed, net", "armed", "none_by_hand"),
        against_go("a panic, one frame up", "panic_constant"),
        against_go("a panic, ten frames up", "panic_frames_10"),
        against_go("a formatted panic", "panic_formatted"),
        against_go("a NULL dereference", "null_plain"),
    )),
    Table(("Added", "kdefer", ""), (
        entry("in a task that holds nothing", "entry"),
        entry("under a lock", "entry_under_a_lock"),
        entry("under RCU", "entry_under_rcu"),
        entry("under a block plug", "entry_under_a_plug"),
        entry("in a softirq", "entry_in_a_softirq"),
        added("by tracking, to a guard()", "one_guard"),
        added("to mutex_lock() and mutex_unlock()", "mutex_pair"),
        added("the same, under a recovery", "mutex_pair_noted"),
        added("the same, inside another mutex", "mutex_pair_nested"),
        added("to guard(mutex), which is both", "mutex_guard"),
        added("to a spinlock pair, under a recovery", "spin_pair_noted"),
        Row("by kcheck()", "one_checked - none_by_hand"),
        Row("the same, with KUNIT=m",
            "kunit:one_checked - kunit:none_by_hand"),
    ), ratios=False),
    Table(("A NULL dereference, against one alone", "kdefer", "alone"), (
        level("below a million calls", "null_below_calls_1000000"),
        level("below 10,000 frames", "null_below_frames_10000", budget=1.22),
        level("among 100 more clients", "crowded:null_plain"),
        level("over a buffer of noise, against zeros",
              "null_over_noise", "null_over_zeros"),
        # Eight frames are walked at any depth. But far down, one step may
        # cross to another segment, which takes the kernel's own unwinder.
        level("an opt-in 10,000 frames up, against 10",
              "null_below_opt_in_10000", "null_below_opt_in_10", budget=1.3),
    )),
    Table(("Against the kernel's own means", "kdefer", "peer"), (
        against("kdefer(), a call by hand", "one_defer", "one_by_hand"),
        against("kdefer(), devm_add_action()", "one_defer", "one_devm"),
        against("kdefer_scoped(), guard()", "one_scoped", "exempt_one_guard"),
        against("a probe, a goto ladder", "probe_kdefer", "probe_goto"),
        against("the same, failing", "probe_kdefer_failing",
                "probe_goto_failing"),
        against("a panic, an errno", "panic_constant", "errno_one"),
        against("the same, ten frames up", "panic_frames_10",
                "errno_frames_10"),
        against("kthrow(), __builtin_longjmp()", "throw_catch",
                "builtin_longjmp"),
        against("kpanic_load(), copy_from_kernel_nofault()", "load_checked",
                "load_nofault", budget=0.25),
        against("NULL: kpanic_load(), a plain load", "null_checked",
                "null_plain"),
        against("NULL: in kdefer_catch_faults(), outside", "null_expected",
                "null_plain"),
    )),
    Table(("Stacks", "kdefer", ""), (
        Row("kdefer_stack_check(), net", "stack_check - none_by_hand"),
        Row("a call that finds room, net", "stack_in_place - stack_direct"),
        Row("a call on a segment, net", "stack_switch - stack_direct"),
        Row("a call on a workqueue, net", "stack_workqueue - stack_direct"),
    ), ratios=False),
    Table(("Growth, for each", "larger", "smaller"), (
        growth("frames unwound", "unwinding_{}", 100, 10),
        growth("frames unwound", "unwinding_{}", 1000, 100),
        growth("defers", "loop_defers_{}", 10000, 1000),
        growth("defers", "loop_defers_{}", 100000, 10000),
        growth("levels of recursion", "recursion_{}", 1000, 100),
        growth("levels of recursion", "recursion_{}", 10000, 1000),
        growth("their bytes", "recursion_{}_memory", 10000, 1000),
        against("a panic: among 1,000, against alone", "panic_in_a_crowd",
                "panic_constant", budget=1.01),
    )),
    Table(("The rest of the system", "loaded", "unloaded"), (
        unrelated("a system call", "system_call", 1.01),
        unrelated("a page fault and madvise()", "page_fault", 1.01),
        unrelated("two context switches, by pipes", "context_switch", 1.01),
        unrelated("vfork(), exit and wait", "task_exit"),
    )),
    Table(("Bytes of stack", "kdefer", "by hand"), [
        Row(title, f"stack:{name}", f"stack:{peer}")
        for title, name, peer in FORMS
    ], ratios=False),
    Table(("Bytes of text", "kdefer", "by hand"), [
        Row(title, f"text:{name}", f"text:{peer}")
        for title, name, peer in FORMS
    ], ratios=False),
)


def is_quick(work: str) -> bool:
    """Whether a quick run measures every figure that the work names."""
    return not LONG_RUNS_ONLY.search(work)


def show(title: str, *cells: str) -> None:
    print(f"{title:44}{''.join(f'{cell:>9}' for cell in cells)}".rstrip())


def show_row(row: Row, ratios: bool, figures: Figures, judged: bool,
             limits: Mapping[str, int], quick: bool) -> list[Check]:
    cost, checks = figures.cost(row.work), []
    cells = [f"{cost:,.0f}", "", ""]
    if row.peer and (not quick or is_quick(row.peer)):
        peer = figures.cost(row.peer)
        cells[1] = f"{peer:,.0f}"
        if ratios:
            # On a real clock, noise can make a small cost negative.
            ratio = cost / peer if peer > 0 else math.inf
            cells[2] = f"{ratio:.3f}"
            if row.budget is not None and judged:
                checks.append(Check(row.title, ratio, row.budget))
    if not checks and row.work in limits:
        checks.append(Check(row.title, cost, limits[row.work]))
    show(f"  {row.title}", *cells, *(f"{check.budget:,g}" for check in checks))
    return checks


def report(figures: Figures, judged: bool, limits: Mapping[str, int],
           quick: bool) -> list[Check]:
    """Print the tables. Check the limits on work, and ratios if "judged"."""
    checks = []
    for table in TABLES:
        rows = [row for row in table.rows if not quick or is_quick(row.work)]
        if rows:
            print()
            show(*table.headings, "ratio" if table.ratios else "", "budget")
        for row in rows:
            checks += show_row(row, table.ratios, figures, judged, limits,
                               quick)
    return checks
