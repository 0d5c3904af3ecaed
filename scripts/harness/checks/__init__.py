# SPDX-License-Identifier: GPL-2.0
"""make check and make htmldocs: the checks that need no guest."""
