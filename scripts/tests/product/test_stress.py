# SPDX-License-Identifier: GPL-2.0
"""Runs the stress suite: many times for "make stress", and otherwise once."""

from harness.base.arch import ARM64
from harness.base.options import number
from harness.machines import modules
from harness.machines.guest import SCRIPTS, Guest, strict
from harness.machines.kernels import DEBUG

from ..support.choices import TARGET
from ..support.guests import assert_passes

# In each cycle the guest loads kdefer, runs the suite and unloads both.
PANICS_PER_CYCLE = 10_000
PANICS_PER_ROUND = 2
PANICS = number("COUNT", 1_000_000) if TARGET == "stress" else PANICS_PER_CYCLE


def test_stress(arch):
    kernel = DEBUG[arch].build()
    tree = modules.kdefer(kernel)
    cycles = max(1, -(-PANICS // PANICS_PER_CYCLE))
    files = [tree / "kdefer.ko", *tree.glob("kunit/**/*.ko"),
             SCRIPTS / "stress.sh"]
    script = (". ./stress.sh; "
              f"stress {cycles} {PANICS_PER_CYCLE // PANICS_PER_ROUND}")
    assert_passes(strict(Guest(
        "stress", kernel, files, script, cpus=4, seconds=600 + 120 * cycles,
        threads="multi" if arch is ARM64 else "single")))
