# SPDX-License-Identifier: GPL-2.0
"""The make targets that only combine the other folders' work."""
