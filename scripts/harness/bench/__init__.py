# SPDX-License-Identifier: GPL-2.0
"""make bench: measures what kdefer costs, and holds that to budgets."""
