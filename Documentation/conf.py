# SPDX-License-Identifier: GPL-2.0
"""Sphinx settings. $srctree is a kernel's source, for its kernel-doc."""

import os
import sys
from pathlib import Path

kernel = Path(os.environ["srctree"])
root = Path(__file__).parents[1]
sys.path += map(str, [kernel / "Documentation/sphinx",
                      root / "Documentation/sphinx", root / "scripts"])

project = "kdefer"
extensions = ["kerneldoc", "contracts_table"]
kerneldoc_bin = str(kernel / "scripts/kernel-doc")
kerneldoc_srctree = str(root)

primary_domain = "c"
highlight_language = "c"
html_title = "kdefer"
html_show_copyright = False
html_theme_options = {
    "description": "defer, panic and recover for Linux modules",
    "page_width": "1150px",
    "body_max_width": "none",
    "fixed_sidebar": True,
    "code_font_size": "0.8em",
}
