# SPDX-License-Identifier: GPL-2.0
"""The types, variables and parameters of generated programs.

Programs compute with ints, and convert to and from every other type with the
functions of kunit/fuzz/values.h.  Go has functions of the same names, so an
expression is spelt the same way in both languages.
"""

from dataclasses import dataclass
from enum import Enum, auto


@dataclass(frozen=True)
class Type:
    name: str
    c: str
    go: str
    holds_errno: bool = False

    def from_int(self, text: str) -> str:
        return text if self == INT else f"make_{self.name}({text})"

    def to_int(self, text: str) -> str:
        return text if self == INT else f"fold_{self.name}({text})"


INT = Type("int", "int", "int32", holds_errno=True)
TYPES = (
    INT,
    Type("s8", "s8", "int8", holds_errno=True),
    Type("short", "short", "int16", holds_errno=True),
    Type("long", "long", "int64", holds_errno=True),
    Type("pointer", "void *", "int64", holds_errno=True),
    Type("u32", "u32", "uint32"),
    Type("bool", "bool", "bool"),
    Type("small", "struct small", "small"),
    Type("large", "struct large", "large"),
)


@dataclass(frozen=True)
class Variable:
    """Anything that a statement can assign to, such as v0 or *a1."""

    text: str
    type: Type
    local: bool = False
    # A variable that is declared below KDEFER_FRAME() ends too early for the
    # calls that nested blocks defer.
    below_frame: bool = False

    @property
    def address(self) -> str:
        return self.text[1:] if self.text[0] == "*" else f"&{self.text}"

    @property
    def as_int(self) -> str:
        return self.type.to_int(self.text)

    def assignment(self, value: str) -> str:
        return f"{self.text} = {self.type.from_int(value)}"


class Passing(Enum):
    """The last two hide a pointer to an int from a careless optimiser."""

    VALUE = auto()
    POINTER = auto()
    POINTER_IN_STRUCT = auto()
    POINTER_AS_NUMBER = auto()


@dataclass(frozen=True)
class Parameter:
    name: str
    type: Type
    passing: Passing

    @property
    def c(self) -> str:
        return {Passing.VALUE: self.type.c,
                Passing.POINTER: f"{self.type.c} *",
                Passing.POINTER_IN_STRUCT: "struct boxed",
                Passing.POINTER_AS_NUMBER: "unsigned long"}[self.passing]

    @property
    def go(self) -> str:
        return {Passing.VALUE: self.type.go,
                Passing.POINTER: f"*{self.type.go}",
                Passing.POINTER_IN_STRUCT: "boxed",
                Passing.POINTER_AS_NUMBER: "*int32"}[self.passing]

    @property
    def variable(self) -> Variable:
        """What the function reaches through this parameter."""
        form = {Passing.VALUE: "{}",
                Passing.POINTER: "*{}",
                Passing.POINTER_IN_STRUCT: "*{}.target",
                Passing.POINTER_AS_NUMBER: "*from_number({})"}[self.passing]
        return Variable(form.format(self.name), self.type)

    def argument(self, text: str) -> str:
        """What a caller writes to pass this value or address."""
        form = {Passing.POINTER_IN_STRUCT: "box({})",
                Passing.POINTER_AS_NUMBER: "to_number({})"}
        return form.get(self.passing, "{}").format(text)
