# SPDX-License-Identifier: GPL-2.0
"""Runs make coccicheck on its cases, on the examples and on bad folders."""

import re
import subprocess

import pytest

from harness.base.host import ROOT
from harness.coccicheck.facts import RULES

from ..support.parameters import table

CASES = RULES / "cases"
EXPECTED = [(f"{file.name}:{n}", comment[1])
            for file in sorted(CASES.glob("*.[ch]"))
            for n, line in enumerate(file.read_text().splitlines(), 1)
            if (comment := re.search(r"/\* report: (\w+) \*/", line))]
EXAMPLES = sorted(kbuild.parent for kbuild
                  in ROOT.glob("Documentation/examples/*/Kbuild"))

reads_the_cases = pytest.mark.xdist_group("coccicheck-cases")


def make(folder):
    return subprocess.run(["make", "-s", "coccicheck", f"M={folder}"],
                          cwd=ROOT, text=True, capture_output=True)


@pytest.fixture(scope="module")
def reports():
    done = make(CASES)
    assert done.returncode and "note:" not in done.stderr, done.stderr
    return set(re.findall(
        rf"^{re.escape(str(CASES))}/(.*:\d+): warning: .*\[(\w+)\]$",
        done.stdout, re.MULTILINE))


@reads_the_cases
@pytest.mark.parametrize("place, kind", EXPECTED)
def test_a_marked_line_is_reported(reports, place, kind):
    assert (place, kind) in reports


@reads_the_cases
def test_no_other_line_is_reported(reports):
    assert not reports - set(EXPECTED)


@pytest.mark.parametrize("example", EXAMPLES)
def test_an_example_is_clean(example):
    done = make(f"{example.relative_to(ROOT)}/")
    assert not done.returncode, done.stdout + done.stderr
    assert "reports: 0" in done.stderr and "note:" not in done.stderr


@table("folder, reason", {
    "unnamed": ("", "name the module's folder"),
    "absent": ("nowhere", "is not a folder; a relative M starts at"),
})
def test_a_folder_is_refused_if(folder, reason):
    done = make(folder)
    assert done.returncode and reason in done.stderr


@pytest.fixture
def folder_with_a_space(tmp_path):
    (tmp_path / "a b").mkdir()
    return tmp_path / "a b"


def test_a_folder_without_c_is_refused(folder_with_a_space):
    done = make(folder_with_a_space)
    assert done.returncode and "there is no C source" in done.stderr


def test_code_that_does_not_parse_gets_a_note(folder_with_a_space):
    source = "void f(void)\n{\nif while;\n}\n"
    (folder_with_a_space / "bad.c").write_text(source)
    done = make(folder_with_a_space)
    assert not done.returncode, done.stdout + done.stderr
    assert "bad.c:3: note: Coccinelle cannot parse" in done.stderr
