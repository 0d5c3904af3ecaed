# SPDX-License-Identifier: GPL-2.0
"""make campaign: plants bugs in modules of the kernel's, and counts."""
