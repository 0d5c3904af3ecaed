# SPDX-License-Identifier: GPL-2.0
"""What the tests share, and two plugins that shape pytest's output."""
