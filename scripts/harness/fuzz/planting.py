# SPDX-License-Identifier: GPL-2.0
"""Builds kdefer with one bug of planted_bugs.py."""

from ..base.host import Failure
from ..machines import modules
from .planted_bugs import Bug
from .traces import Target


def sources_with(bug: Bug) -> dict[str, bytes]:
    files = {name: text for name, text in modules.kdefer_sources().items()
             if not name.startswith("kunit/")}
    for right, wrong in bug.edits.items():
        text = files.get(bug.file, b"").decode()
        if text.count(right) != 1:
            raise Failure(f"cannot plant '{bug.effect}': {bug.file} has "
                          f"'{right}' {text.count(right)} times, not once; "
                          "update scripts/harness/fuzz/planted_bugs.py")
        files[bug.file] = text.replace(right, wrong).encode()
    return files


def with_bug(clean: Target, bug: Bug) -> Target:
    """Only a bug in a header is worth compiling the programs again for."""
    tree = modules.build(clean.kernel, "kdefer-planted", sources_with(bug))
    headers = tree if bug.file.startswith("include/") else clean.headers
    return Target(clean.kernel, headers, tree)
