# SPDX-License-Identifier: GPL-2.0
"""make coccicheck, and its stage of make test"""

from .command import main
from .tests import jobs

__all__ = ["jobs", "main"]
