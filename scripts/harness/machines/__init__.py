# SPDX-License-Identifier: GPL-2.0
"""Kernels, modules built for them, and guests that run both."""
