# SPDX-License-Identifier: GPL-2.0
"""make deb, and the tests of each way to install kdefer."""
