# SPDX-License-Identifier: GPL-2.0
from .options import chosen_arches
__all__ = ["chosen_arches"]
