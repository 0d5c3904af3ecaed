# SPDX-License-Identifier: GPL-2.0
"""Makes random values, conditions and argument lists.

No expression has a side effect, because C and Go evaluate operands and
arguments in different orders.
"""

import random
from dataclasses import dataclass, field

from .values import INT, TYPES, Parameter, Passing, Type, Variable

# A constant may become an errno, which must fit the narrowest result, an s8.
MAX_CONSTANT = 127


@dataclass(frozen=True)
class Scope:
    """What a statement can use at one place in a function."""

    deferred: bool
    result: Type | None
    variables: tuple[Variable, ...]
    # The variables whose addresses the function has passed on so far.
    shared: list[Variable] = field(default_factory=list)
    depth: int = 0
    in_loop: bool = False

    @property
    def lasting(self) -> list[Variable]:
        """The variables that outlive a call which is deferred here."""
        return [v for v in self.variables
                if not (v.below_frame and self.depth)]

    @property
    def returns_errno(self) -> bool:
        return bool(self.result and self.result.holds_errno)


class Expressions:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.constants = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def constant(self) -> int:
        """A new number, so that a trace shows where each event came from."""
        self.constants = self.constants % MAX_CONSTANT + 1
        return self.constants

    def type(self) -> Type:
        return INT if self.chance(0.3) else self.random.choice(TYPES)

    def value(self, scope: Scope) -> str:
        n = self.constant()
        source = self.random.choice(["input", *["i"] * scope.in_loop,
                                     *(v.as_int for v in scope.variables)])
        return self.random.choice([f"{n}", f"{source} + {n}", f"{source} * 3",
                                   f"{source} - {n}"])

    def condition(self, scope: Scope) -> str:
        # A test of the input is sure to go both ways, so it is the commonest.
        other = self.random.choice(["input",
                                    *(v.as_int for v in scope.variables)])
        source = self.random.choice(["input", other])
        return self.random.choice([
            f"({source} & 1) == 0", f"({source} & 2) != 0", f"{source} > 2",
            *["i == input"] * scope.in_loop])

    def pointer_argument(self, scope: Scope) -> tuple[Type, Passing, str]:
        # Nothing else makes a local escape, so a local is the harder case.
        weights = [4 if v.local else 1 for v in scope.lasting]
        target = self.random.choices(scope.lasting, weights)[0]
        scope.shared.append(target)
        passing = Passing.POINTER
        if target.type == INT and self.chance(0.4):
            passing = self.random.choice([Passing.POINTER_IN_STRUCT,
                                          Passing.POINTER_AS_NUMBER])
        return target.type, passing, target.address

    def arguments(self, scope: Scope) -> tuple[list[Parameter], list[str]]:
        """The parameters of a new function, and what this scope passes."""
        parameters, arguments = [], []
        count = self.random.choice([0, 1, 2, 2, 3, 3, 4, 4])
        for n in range(count):
            # As in most C, a pointer to write through tends to come last.
            if scope.lasting and self.chance(0.8 if n == count - 1 else 0.25):
                kind, passing, text = self.pointer_argument(scope)
            else:
                kind, passing = self.type(), Passing.VALUE
                text = kind.from_int(self.value(scope))
            parameters.append(Parameter(f"a{n}", kind, passing))
            arguments.append(parameters[-1].argument(text))
        return parameters, arguments
