# SPDX-License-Identifier: GPL-2.0
"""What the user chose to test.

To save time, many tests take only one of the architectures.
"""

import os

from harness.base.options import chosen_arches

# This is None if pytest was started by hand, and not by make.
TARGET = os.environ.get("KDEFER_TARGET")

ARCHES = chosen_arches()
FIRST, LAST = ARCHES[0], ARCHES[-1]
# NATIVE is the host's own and CROSS is the other, unless ARCH leaves just one.
NATIVE = min(ARCHES, key=lambda arch: arch.cross_compile)
CROSS = max(ARCHES, key=lambda arch: arch.cross_compile)
