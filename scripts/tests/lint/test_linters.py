# SPDX-License-Identifier: GPL-2.0
"""Runs the compilers' warnings, sparse and the linters on the checkout."""

import subprocess
from pathlib import Path

import pytest

from harness.base.host import CACHE, ROOT, output
from harness.checks import checkpatch
from harness.machines import modules
from harness.machines.kernels import DEBUG

from ..support.parameters import table


def files(*patterns):
    """The files of the checkout that match, committed or not."""
    listed = output(["git", "ls-files", "-co", "--exclude-standard", "-z",
                     *patterns], ROOT)
    return [name for name in listed.split("\0") if (ROOT / name).is_file()]


def test_sparse_and_the_compiler_are_silent(arch):
    """Every build has W=1, and raises a Failure on any warning."""
    kernel = DEBUG[arch].build()
    modules.build(kernel, "kdefer", modules.kdefer_sources(), ["C=2"])
    clients = files("Documentation/*/Kbuild", "kunit/bench/*Kbuild",
                    "kunit/campaign/Kbuild", "kunit/dump/Kbuild",
                    "kunit/sev/Kbuild")
    for kbuild in clients:
        modules.client(kernel, str(Path(kbuild).parent), ["C=2"])


@table("command", {
    "mypy": ["/usr/bin/mypy", "--strict", "--cache-dir", CACHE / "mypy",
             "scripts/harness", "scripts/harden", "scripts/kdefer-harden"],
    # Debian 12 has no drgn that is new enough to supply its types.
    "mypy on the drgn script":
        ["/usr/bin/mypy", "--strict", "--ignore-missing-imports",
         "--cache-dir", "/dev/null", *files("scripts/drgn/*.py")],
    "flake8": ["/usr/bin/flake8", *files("*.py", "scripts/kdefer-harden")],
    "shellcheck": ["shellcheck", "-x", "-P", "SCRIPTDIR", *files(
        "*.sh", ".ci/run", "scripts/guest/init", "scripts/harden/*.conf",
        "scripts/kdefer-restart")],
})
def test_linter(command):
    done = subprocess.run(command, cwd=ROOT, text=True, capture_output=True)
    if done.returncode:
        pytest.fail(done.stdout + done.stderr, pytrace=False)


@pytest.mark.parametrize("name", files("*.[chS]"))
def test_checkpatch(name):
    found = checkpatch.complaints(name)
    assert not found, "".join(found)
