# SPDX-License-Identifier: GPL-2.0
"""make test-debian-13: follows the README on a Debian 13 that has nothing."""

import subprocess

from ..machines.debian_root import bootstrapped, inside


def main() -> int:
    """The root has a cache of its own, so it builds the test kernels anew."""
    root = bootstrapped("debian-13", "make", "python3")
    return subprocess.run(inside(root, ["make", "demo", "test"])).returncode
