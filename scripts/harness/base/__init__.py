# SPDX-License-Identifier: GPL-2.0
"""The lowest layer: host commands, the cache, architectures and options."""
