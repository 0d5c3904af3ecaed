# SPDX-License-Identifier: GPL-2.0
"""make deb, and throwaway machines on which to install kdefer."""
