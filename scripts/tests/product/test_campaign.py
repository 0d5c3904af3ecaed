# SPDX-License-Identifier: GPL-2.0
"""Plants a few bugs in each of the campaign's modules."""

import pytest

from harness.campaign.outcomes import CONTAINED, NOT_FOLLOWED, Verdict

from ..support.campaign import ARCH_OF, handful
from ..support.parameters import shared


@pytest.mark.parametrize("name", [shared(name, name, "campaign")
                                  for name in ARCH_OF])
def test_no_bug_is_worse_than_its_oops_and_at_most_one_escapes(name):
    _, attempts = handful(name)
    worse = [attempt.description for attempt in attempts
             if attempt.outcome.verdict is Verdict.WORSE]
    assert not worse, "\n".join(worse)
    loose = [attempt.description for attempt in attempts
             if attempt.outcome.verdict not in CONTAINED
             and attempt.outcome.cause != NOT_FOLLOWED
             and not attempt.may_be_refused]
    assert len(loose) <= 1, "\n".join(loose)
