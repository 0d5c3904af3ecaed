# SPDX-License-Identifier: GPL-2.0
"""What everything else uses: the host, the architectures and jobs."""
