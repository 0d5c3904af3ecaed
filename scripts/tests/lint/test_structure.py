# SPDX-License-Identifier: GPL-2.0
"""Checks the layers of the code, and that the manual's tables match it."""

import pytest

from harness.base.host import ROOT
from harness.checks import imports, layers, tables
from harness.machines import modules
from harness.machines.kernels import DEBUG


def assert_layered(kmod, dependencies):
    found = layers.violations(kmod, dependencies)
    assert not found, "\n".join([
        f"a layer may use only those after it in: {', '.join(layers.LAYERS)}",
        *found])


def test_layers_by_includes():
    assert_layered(ROOT / "kmod", layers.by_includes(ROOT / "kmod"))


def test_layers_by_symbols(arch):
    """Only a kernel with KUnit gets every layer of kdefer built."""
    kmod = modules.kdefer(DEBUG[arch].build()) / "kmod"
    assert_layered(kmod, layers.by_symbols(kmod, f"{arch.cross_compile}nm"))


@pytest.mark.parametrize("package", ["harness", "tests"])
def test_no_folders_import_each_other_in(package):
    cycle = imports.cycle_in(ROOT / "scripts" / package)
    assert not cycle, "\n".join(cycle)


def test_the_manuals_tables_match_the_code():
    found = list(tables.mismatches(tables.read(ROOT)))
    assert not found, "\n".join(found)
