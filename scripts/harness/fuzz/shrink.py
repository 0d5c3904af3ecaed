# SPDX-License-Identifier: GPL-2.0
"""Makes a failing program as small as it can be while it still fails."""

import random
from collections.abc import Iterator
from dataclasses import replace

from ..base.host import say
from .mismatches import Mismatch, first_mismatch
from .programs import Block, Program, size
from .traces import Target

DESCENTS = 6
ROUNDS = 20


def reductions(block: Block) -> Iterator[Block]:
    """Each block that results from dropping one statement, at any depth."""
    for n, s in enumerate(block):
        before, after = block[:n], block[n + 1:]
        yield before + after
        for smaller in reductions(s.block or ()):
            yield (*before, replace(s, block=smaller), *after)
        if s.callee:
            for smaller in reductions(s.callee.block):
                callee = replace(s.callee, block=smaller)
                yield (*before, replace(s, callee=callee), *after)


def candidates(program: Program) -> list[Program]:
    """Smaller programs, numbered from the smallest up.

    Trying a list costs a build and a boot, however short it is.  So the list
    also has every step of a few random descents to the empty program.
    """
    found, dice = list(reductions(program.main.block)), random.Random(0)
    for _ in range(DESCENTS):
        step = program.main.block
        while step:
            step = dice.choice(list(reductions(step)))
            found.append(step)
    return [replace(program, seed=n, main=replace(program.main, block=block))
            for n, block in enumerate(sorted(dict.fromkeys(found), key=size))]


def smallest(target: Target, mismatch: Mismatch) -> Mismatch:
    for _ in range(ROUNDS):
        statements = size(mismatch.program.main.block)
        say(f"  shrinking a program of {statements} statements")
        smaller = candidates(mismatch.program)
        found = first_mismatch(target, smaller) if smaller else None
        if not found:
            break
        mismatch = found
    return mismatch
