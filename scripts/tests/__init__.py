# SPDX-License-Identifier: GPL-2.0
"""The tests that pytest runs; harness/commands/test.py says which and when."""
