# SPDX-License-Identifier: GPL-2.0
"""Runs the KUnit suites: one test for each case, and one for each guest."""

from collections import Counter
from dataclasses import dataclass

import pytest

from harness.base.host import say
from harness.base.options import chosen
from harness.machines.judge import Results, judge
from harness.machines.kernels import DEBUG
from harness.machines.matrix import ROWS, chosen_rows
from harness.machines.suites import SUITES, guest_for

from ..support.choices import ARCHES, TARGET
from ..support.guests import fail_on
from ..support.resuming import Record

WHOLE_MATRIX = TARGET == "test-matrix"
pytestmark = pytest.mark.matrix


@dataclass(frozen=True)
class Boot:
    """The suites that share one guest, on one row of the matrix."""

    row: str
    suites: tuple

    @property
    def name(self):
        return f"{self.suites[0].guest_name}-{self.row}"

    @property
    def cases(self):
        arch, _ = ROWS[self.row]
        return [case for suite in self.suites for case in suite.cases(arch)]

    def param(self, *values, id):
        return pytest.param(self, *values, id=id, marks=[
            pytest.mark.xdist_group(f"kunit-{self.name}")])


def boots():
    guests = {}
    for suite in map(SUITES.get, chosen("SUITE", SUITES)):
        guests[suite.guest_name] = (*guests.get(suite.guest_name, ()), suite)
    if WHOLE_MATRIX:
        return [Boot(row, suites) for row in chosen_rows()
                for suites in guests.values()]
    # With the architectures side by side, the two longest guests start first.
    return [Boot(DEBUG[arch].name.removeprefix("kunit-"), suites)
            for suites in guests.values() for arch in ARCHES]


BOOTS = boots()


@pytest.fixture(scope="module")
def finished(request):
    """The results of a boot, and the file that has its console."""
    boot = request.param
    record = Record(boot.name, boot.suites) if WHOLE_MATRIX else None
    if record and (cases := record.load()):
        say(f"  {boot.name} passed before, and nothing has changed")
        return Results(cases, []), None

    _, get_kernel = ROWS[boot.row]
    guest = guest_for(get_kernel(), boot.suites)
    results = judge(guest.run())
    reported = Counter(case.name for case in results.cases)
    results.problems.extend(
        f"the guest reported {name}, which no KUNIT_CASE() line accounts for"
        for name in reported - Counter(boot.cases))
    if record and not results.failures and reported == Counter(boot.cases):
        record.save(results.cases)
    return results, guest.log


@pytest.mark.parametrize(
    "finished", [boot.param(id=boot.name) for boot in BOOTS], indirect=True)
def test_guest(finished):
    """It must end in good order, with no report that a case did not expect."""
    results, log = finished
    fail_on(results.problems, log)


@pytest.mark.parametrize(
    "finished, name", [boot.param(name, id=f"{name}-{boot.row}")
                       for boot in BOOTS for name in boot.cases],
    indirect=["finished"], scope="module")
def test_case(finished, name):
    results, log = finished
    found = [case for case in results.cases if case.name == name]
    fail_on([case.detail for case in found if case.failed] if found
            else ["the guest never reported this case"], log)
    if found[0].status == "SKIP":
        pytest.skip(f"{name}: {found[0].detail}")
