# SPDX-License-Identifier: GPL-2.0
"""Tests of kdefer, and of the tools that come with it."""
