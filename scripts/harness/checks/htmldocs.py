# SPDX-License-Identifier: GPL-2.0
"""make htmldocs: builds the manual, and fails on any warning."""

import re

from ..base.host import ROOT, Failure, say, step
from ..base.packages import need
from ..machines.kernels import source

HTML = ROOT / "build/html"
TESTED = "kunit/examples/manual_test.c"


def check_readme() -> None:
    """Markdown cannot include a file, so compare its C with tested code."""
    tested = (ROOT / TESTED).read_text()
    for code in re.findall(r"```c\n(.*?)```", (ROOT / "README.md").read_text(),
                           re.DOTALL):
        if code not in tested:
            raise Failure(f"README.md has code that {TESTED} lacks:\n{code}")


def main() -> int:
    check_readme()
    need("python3-sphinx", "perl")
    # Sphinx does not count kernel-doc's warnings, so any output is a failure.
    said = step("building the manual",
                ["/usr/bin/python3", "-B", "-m", "sphinx", "-qE", "-b", "html",
                 ROOT / "Documentation", HTML],
                env={"srctree": str(source("6.12"))})
    if said.strip():
        raise Failure(said)
    say(f"the manual is {HTML.relative_to(ROOT)}/index.html")
    return 0
