# SPDX-License-Identifier: GPL-2.0
"""Holds the costs that kdefer has reached, and which it must not lose again.

These are kdefer's own counts, which repeat exactly. A ratio to Go would not
do, since Go's figures move by more than the slack.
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
    "loop_defers_8 - loop_by_hand_8": (424, 413),
    "armed - none_by_hand": (80, 87),
    "panic_constant - empty": (798, 768),
    "panic_frames_10 - empty": (3659, 3129),
    "panic_formatted - empty": (1416, 1377),
    "null_plain - empty": (2156, 2770),
    "one_guard - exempt_one_guard": (30, 32),
    "mutex_pair - exempt_mutex_pair": (20, 22),
    "mutex_pair_noted - exempt_mutex_pair": (36, 36),
    "mutex_guard - exempt_mutex_guard": (53, 54),
    "one_checked - none_by_hand": (0, 0),
    "kunit:one_checked - kunit:none_by_hand": (5, 5),
    "probe_kdefer - empty": (184, 192),
    "probe_kdefer_failing - empty": (242, 268),
    "throw_catch - empty": (447, 477),
    "null_checked - empty": (430, 448),
    "null_expected - empty": (2806, 3031),
    "stack_check - none_by_hand": (20, 17),
    "stack_in_place - stack_direct": (18, 16),
    "stack_switch - stack_direct": (130, 150),
    "stack:one_defer": (56, 64),
    "stack:one_scoped": (56, 64),
    "stack:three_defers": (104, 112),
    "stack:nested_defer": (88, 112),
    "stack:loop_defers": (264, 304),
    "stack:armed": (192, 256),
    "stack:probe_kdefer": (256, 272),
    "stack:load_checked": (8, 16),
    "stack:raise_constant": (8, 16),
    "stack:converted": (136, 160),
    "text:one_defer": (176, 208),
    "text:one_scoped": (176, 208),
    "text:three_defers": (285, 296),
    "text:nested_defer": (226, 260),
    "text:loop_defers": (419, 508),
    "text:armed": (190, 184),
    "text:probe_kdefer": (1435, 1156),
    "text:load_checked": (57, 68),
    "text:raise_constant": (61, 72),
    "text:converted": (852, 876),
}


def limits(arch: Arch, series: str) -> dict[str, int]:
    """Another kernel or another gcc gives other counts, so it has none."""
    if (series, supported_release()) != (SERIES, RELEASE):
        say("only ratios have budgets here; counts have them for Linux "
            f"{SERIES} on Debian {RELEASE}")
        return {}
    return {work: math.ceil(SLACK * (x86 if arch == X86_64 else arm64))
            for work, (x86, arm64) in REACHED.items()}
