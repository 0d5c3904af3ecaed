# SPDX-License-Identifier: GPL-2.0
"""Checks of the source, which need no guest."""
