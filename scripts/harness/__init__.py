# SPDX-License-Identifier: GPL-2.0
"""Fetches kernels, builds modules against them and runs them in QEMU."""
