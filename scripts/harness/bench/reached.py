# SPDX-License-Identifier: GPL-2.0
"""Holds the costs that kdefer has reached, and which it must not lose again.

These are kdefer's own counts, which repeat to within a few instructions. A
ratio to Go would not do, since Go's figures move by more than the slack.
"""

import math

from ..base.arch import X86_64, Arch
from ..base.host import say
from ..base.packages import supported_release

SLACK = 1.05
SERIES, RELEASE = "6.12", "bookworm"

# For the work of a row: its cost on x86-64, and on arm64.
REACHED = {
    "one_defer - one_by_hand": (18, 22),
    "three_defers - three_by_hand": (34, 40),
    "loop_defers_8 - loop_by_hand_8": (552, 537),
    "armed - none_by_hand": (79, 86),
    "panic_constant - empty": (778, 768),
    "panic_frames_10 - empty": (2309, 2238),
    "panic_formatted - empty": (1753, 1696),
    "null_plain - empty": (3089, 4113),
    "entry - no_entry": (114, 114),
    "entry_under_a_lock - no_entry": (121, 121),
    "entry_under_rcu - no_entry": (114, 117),
    "entry_under_a_plug - no_entry": (114, 114),
    "entry_in_a_softirq - no_entry": (122, 122),
    "one_guard - exempt_one_guard": (30, 32),
    "mutex_pair - exempt_mutex_pair": (22, 27),
    "mutex_pair_noted - exempt_mutex_pair": (66, 80),
    "mutex_pair_nested - exempt_mutex_pair": (66, 80),
    "spin_pair_noted - exempt_spin_pair": (69, 86),
    "mutex_guard - exempt_mutex_guard": (53, 60),
    "one_checked - none_by_hand": (0, 0),
    "kunit:one_checked - kunit:none_by_hand": (5, 5),
    "probe_kdefer - empty": (215, 192),
    "probe_kdefer_failing - empty": (300, 268),
    "throw_catch - empty": (695, 715),
    "null_checked - empty": (742, 745),
    "null_expected - empty": (3499, 4227),
    "stack_check - none_by_hand": (20, 17),
    "stack_in_place - stack_direct": (18, 16),
    "stack_switch - stack_direct": (130, 150),
    "stack:one_defer": (64, 64),
    "stack:one_scoped": (64, 64),
    "stack:three_defers": (112, 112),
    "stack:nested_defer": (96, 112),
    "stack:loop_defers": (264, 304),
    "stack:armed": (232, 288),
    "stack:probe_kdefer": (256, 272),
    "stack:load_checked": (16, 16),
    "stack:raise_constant": (16, 16),
    "stack:converted": (144, 160),
    "text:one_defer": (176, 208),
    "text:one_scoped": (176, 208),
    "text:three_defers": (281, 296),
    "text:nested_defer": (223, 260),
    "text:loop_defers": (416, 508),
    "text:armed": (190, 184),
    "text:probe_kdefer": (1372, 1156),
    "text:load_checked": (61, 68),
    "text:raise_constant": (61, 72),
    "text:converted": (841, 876),
}


def limits(arch: Arch, series: str) -> dict[str, int]:
    """Another kernel or another gcc gives other counts, so it has none."""
    if (series, supported_release()) != (SERIES, RELEASE):
        say("only ratios have budgets here; counts have them for Linux "
            f"{SERIES} on Debian {RELEASE}")
        return {}
    return {work: math.ceil(SLACK * (x86 if arch == X86_64 else arm64))
            for work, (x86, arm64) in REACHED.items()}
