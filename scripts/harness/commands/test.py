# SPDX-License-Identifier: GPL-2.0
"""The make targets that run pytest, each on its own files of scripts/tests.

The tests read their options from the environment. Each target reads them
first, so that a bad value gets one message and nothing starts.
"""

import os
import re
from typing import NoReturn

from ..base.host import CPUS, ROOT
from ..base.options import chosen, chosen_arches, number
from ..base.packages import need
from ..fuzz import options as fuzzing
from ..machines.matrix import chosen_rows
from ..machines.modules import WORK
from ..machines.suites import SUITES
from .tools import LINTERS, PYTEST

TESTS = ROOT / "scripts/tests"
# SUITE selects these by name, as it does the KUnit suites. They start in this
# order, and the last ones are short, so each CPU stays busy until the end.
STAGES = ("judge", "example", "misuse", "kbuild", "harden", "fuzz",
          "coccicheck", "packaging", "hosts", "stress", "edu", "client_style",
          "campaign", "restart", "failing_guests")


def files(*names: str) -> list[str]:
    """A name stands for test_NAME.py and test_NAME_*.py, in any folder."""
    return [str(path) for name in names
            for pattern in (f"*/test_{name}.py", f"*/test_{name}_*.py")
            for path in sorted(TESTS.glob(pattern), reverse=True)]


def chosen_tests() -> str:
    """TEST is for pytest's -k, which cannot take all of a printed name."""
    ungrouped = re.sub(r"@\S*", "", os.environ.get("TEST", ""))
    return re.sub(r"\S*/(\w+\.py)::", r"\1 and ", ungrouped)


def run_pytest(target: str, tests: list[str]) -> NoReturn:
    chosen_arches()
    need(*PYTEST)
    # A root of Debian 13, for one, cannot write to the checkout.
    results = ROOT / "build" if os.access(ROOT, os.W_OK) else WORK
    command = ["/usr/bin/python3", "-B", "-m", "pytest", f"-n{CPUS}",
               f"--junitxml={results}/junit-{target}.xml",
               f"--override-ini=cache_dir={WORK}/pytest",
               "-k", chosen_tests(), *tests]
    os.execve(command[0], command, {**os.environ, "KDEFER_TARGET": target})


def files_of(names: list[str]) -> list[str]:
    """The files of these suites and stages. SUITE is left with the suites."""
    suites = [name for name in names if name in SUITES]
    stages = [name for name in names if name in STAGES]
    os.environ["SUITE"] = ",".join(suites)
    return files("kunit", *stages) if suites else files(*stages)


def suites_and_stages() -> int:
    run_pytest("test", files_of(chosen("SUITE", [*SUITES, *STAGES])))


def matrix() -> int:
    names = chosen("SUITE", [*SUITES, "harden"])
    chosen_rows()
    run_pytest("test-matrix", ["-m", "matrix", *files_of(names)])


def stress() -> int:
    number("COUNT", 0)
    run_pytest("stress", files("stress"))


def fuzz() -> int:
    fuzzing.chosen_seeds()
    fuzzing.chosen_compiler()
    [file] = files("planted_bugs" if number("MUTATE", 0) else "fuzz")
    run_pytest("fuzz", [f"{file}::test_against_{oracle}"
                        for oracle in chosen("ORACLE", ["go", "return"])])


def in_tree() -> int:
    number("COUNT", 0)
    run_pytest("test-in-tree", files("in_tree"))


def drgn() -> int:
    run_pytest("test-drgn", files("drgn"))


def check() -> int:
    need(*LINTERS)
    run_pytest("check", files("linters", "structure", "checks", "targets"))
