# SPDX-License-Identifier: GPL-2.0
"""Tests of the harness, which show that it finds what it must."""
