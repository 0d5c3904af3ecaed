# SPDX-License-Identifier: GPL-2.0
"""A function's types, in the forms that rows and entries need."""

import re
from dataclasses import dataclass

from .unit import Function, Type, kind

MOST_ARGUMENTS = 8
SIGNED = ("INT", "LONG", "LONGLONG")


@dataclass(frozen=True)
class Signature:
    result: str
    parameters: tuple[str, ...]
    # The result is "void", "pointer", "signed" or "other".
    result_class: str
    # This has the struct that each parameter points to, or else "".
    structs: tuple[str, ...]
    # This says why no entry can have these types.
    obstacle: str | None


def spelled(of: Type) -> str:
    """A type as text that a name can follow, such as typeof(int (*)(void)).

    An array or a function becomes a pointer, as it does in a parameter.
    """
    if kind(of).endswith("ARRAY"):
        return f"{spelled(of.element_type)} *"
    text = str(of.spelling)
    if kind(of.get_canonical()) == "FUNCTIONPROTO":
        return f"typeof({text}) *"
    return f"typeof({text})" if re.search(r"[(\[]", text) else text


def result_class(of: Type) -> str:
    name = kind(of.get_canonical())
    if name in ("VOID", "POINTER"):
        return name.lower()
    return "signed" if name in SIGNED else "other"


def struct_of(of: Type) -> str:
    pointee = of.get_canonical().get_pointee()
    return (str(pointee.get_declaration().spelling)
            if kind(pointee) == "RECORD" else "")


def obstacle(of: Type, parameters: list[Type]) -> str | None:
    if kind(of) != "FUNCTIONPROTO":
        return "it has no prototype"
    if of.is_function_variadic() or any(
            "va_list" in parameter.spelling for parameter in parameters):
        return "it takes a variable number of arguments"
    if len(parameters) > MOST_ARGUMENTS:
        return f"it has more than {MOST_ARGUMENTS} arguments"
    if re.search(r"\((unnamed|anonymous)", of.spelling):
        return "one of its types has no name"
    if "__attribute__" in of.spelling:
        return "it never returns, or has a calling convention of its own"
    return None


def signature_of(function: Function) -> Signature:
    cursor = function.cursor
    parameters = [parameter.type for parameter in cursor.get_arguments()]
    return Signature(spelled(cursor.result_type),
                     tuple(map(spelled, parameters)),
                     result_class(cursor.result_type),
                     tuple(map(struct_of, parameters)),
                     obstacle(cursor.type.get_canonical(), parameters))
