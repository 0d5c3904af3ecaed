# SPDX-License-Identifier: GPL-2.0
"""Targets of make that only put other modules together."""
