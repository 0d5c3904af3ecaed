# SPDX-License-Identifier: GPL-2.0
"""Holds what the benchmarks have measured."""

from ..base.host import Failure


class Figures(dict[str, float]):
    """Measurements by name. Those not from the module are "source:name"."""

    def __missing__(self, name: str) -> float:
        raise Failure(f"nothing was measured for {name}")

    def cost(self, work: str) -> float:
        """Evaluate a sum such as "a - b + c", with an optional " / count"."""
        terms, _, count = work.partition(" / ")
        words = ["+", *terms.split()]
        return sum(self[name] if sign == "+" else -self[name] for sign, name
                   in zip(words[::2], words[1::2])) / int(count or 1)
