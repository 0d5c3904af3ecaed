# SPDX-License-Identifier: GPL-2.0
"""make htmldocs, and the checks of the source that make check runs."""
