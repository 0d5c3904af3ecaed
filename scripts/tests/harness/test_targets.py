# SPDX-License-Identifier: GPL-2.0
"""Tests that the make targets reach every test, and refuse bad values."""

import os
import subprocess

import pytest

from harness.base.host import ROOT
from harness.campaign import building
from harness.campaign.subjects import VETH
from harness.commands import test as targets

from ..support.parameters import table


@pytest.fixture(autouse=True)
def no_options(monkeypatch):
    """The options of this run must not reach the targets under test."""
    kept = ("PATH", "HOME", "KDEFER_CACHE", "XDG_CACHE_HOME")
    monkeypatch.setattr(os, "environ", {
        name: os.environ[name] for name in kept if name in os.environ})


def test_some_target_runs_each_file(monkeypatch):
    reached = set()
    monkeypatch.setattr(targets, "run_pytest", lambda _, tests: reached.update(
        test.partition("::")[0] for test in tests))
    os.environ["MUTATE"] = "1"
    for target in (targets.suites_and_stages, targets.fuzz, targets.check,
                   targets.in_tree, targets.drgn):
        target()
    assert reached == set(map(str, targets.TESTS.rglob("test_*.py")))


def test_each_stage_has_files():
    assert not [stage for stage in targets.STAGES if not targets.files(stage)]


def test_libclang_is_installed_before_a_module_is_hardened(monkeypatch):
    """On a host that has run the other tests, its absence would not show."""
    steps = []
    monkeypatch.setattr(building, "need", steps.append)
    monkeypatch.setattr(building.modules, "kdefer", lambda _: ROOT)
    monkeypatch.setattr(building.modules, "build",
                        lambda *_: steps.append("build") or ROOT)
    building.built(None, VETH, building.Form.HARDENED, {"veth.c": ""}, "veth")
    assert steps == ["python3-clang", "build"]


@table("target, setting, message", {
    "ARCH": ("test", "ARCH=mips", "kdefer runs on x86_64 and arm64"),
    "SUITE": ("test", "SUITE=none", "matches none of: access"),
    "ROW": ("test-matrix", "ROW=none", "matches none of: 6.12-x86_64"),
    "COUNT": ("stress", "COUNT=many", "expected a whole number"),
    "ORACLE": ("fuzz", "ORACLE=none", "matches none of: go return"),
})
def test_one_line_refuses_a_bad(target, setting, message):
    done = subprocess.run(["make", "-s", target, setting], cwd=ROOT,
                          env=os.environ, text=True, capture_output=True)
    first, _line_from_make = done.stderr.splitlines()
    assert done.returncode and first.startswith(setting) and message in first
