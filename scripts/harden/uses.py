# SPDX-License-Identifier: GPL-2.0
"""Finds each place where the module takes the address of its own function.

Walking a whole syntax tree from Python would take longer than compiling it. So
a search of the text finds where a function is named and not called, and only
the path from the top of the tree to each such place is walked.
"""

import bisect
import enum
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .unit import Cursor, Type, Unit, kind, span

CALL = re.compile(r"\s*\(")
MEMBER = re.compile(r"(\.|->)\s*$")
TAG = re.compile(r"\b(struct|union|enum)\s+$")
# These need a function's type or its name, and never its address.
UNEVALUATED = re.compile(
    r"\b(typeof|__typeof|__typeof__|sizeof|_Generic|__copy__|__cleanup__"
    r"|cleanup|copy)\s*\([\s(&*]*$")
AGGREGATES = ("RECORD", "CONSTANTARRAY", "INCOMPLETEARRAY")
# The value of each of these is that of an operand.
TRANSPARENT = ("PAREN_EXPR", "CSTYLE_CAST_EXPR", "UNEXPOSED_EXPR", "StmtExpr",
               "COMPOUND_LITERAL_EXPR", "GENERIC_SELECTION_EXPR",
               "CONDITIONAL_OPERATOR", "UNARY_OPERATOR")


class Goes(enum.Enum):
    TO_KERNEL = enum.auto()
    TO_MODULE = enum.auto()
    TO_COMPARISON = enum.auto()
    TO_SYMBOL = enum.auto()  # EXPORT_SYMBOL() and its kin
    UNKNOWN = enum.auto()


@dataclass(frozen=True)
class Role:
    """Where a function's address goes, such as into a member of a struct.

    The names are those under which a row of contracts.txt may list this role,
    such as "work_struct.func" and its typedef "work_func_t".
    """

    goes: Goes
    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Use:
    function: str
    offset: int
    declaration: int  # where the enclosing function or variable begins
    roles: tuple[Role, ...]


# A path leads from a declaration at file scope down to one expression.
Path = Sequence[Cursor]
UNKNOWN = Role(Goes.UNKNOWN)


def typedefs(of: Type) -> Iterator[str]:
    """The names of the typedefs in a type, through any pointers to them."""
    while True:
        if kind(of) == "TYPEDEF":
            yield of.get_declaration().spelling
            of = of.get_declaration().underlying_typedef_type
        elif kind(of) == "ELABORATED":
            of = of.get_named_type()
        elif kind(of) == "POINTER":
            of = of.get_pointee()
        else:
            return


def struct_name(member: Cursor) -> str:
    """The name of the struct or union that a member belongs to.

    If that has no name, the result is the name of the one around it.
    """
    record = member.semantic_parent
    while kind(record) in ("STRUCT_DECL", "UNION_DECL"):
        name = re.fullmatch(r"(?:struct |union )?(\w+)", record.type.spelling)
        if name:
            return name[1]
        record = record.semantic_parent
    return "struct"


def is_entry(unit: Unit, function: Cursor) -> bool:
    """Says whether DEFINE_KDEFER_ENTRY() or its kin defined this function."""
    where = span(function)
    return unit.code.find("kdefer_entry_site", where.start, where.stop) >= 0


def is_kdefers(unit: Unit, top: Cursor) -> bool:
    """Whether one of kdefer's macros has written this declaration.

    The uses in such code stay as they are. The body of a hand-written entry
    does not count, since the module's author wrote it.
    """
    if top.spelling.startswith("__kdefer_entry_body__"):
        return False
    return top.spelling.startswith("__kdefer") or is_entry(unit, top)


class Finder:
    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self._following: set[int] = set()

    def uses(self) -> Iterator[Use]:
        own = {name for name, function in self.unit.functions.items()
               if function.own and not name.startswith("__kdefer")}
        seen = set()
        for top in self.unit.own_declarations:
            if (kind(top) not in ("FUNCTION_DECL", "VAR_DECL")
                    or is_kdefers(self.unit, top)):
                continue
            for name, path in self._mentions(top, own):
                # In "int a = 1, b = 2", the extent of b includes a.
                if name.start() in seen:
                    continue
                seen.add(name.start())
                if roles := tuple(self._roles_of_mention(name, path)):
                    yield Use(name[0], name.start(), span(top).start, roles)

    def _mentions(self, top: Cursor,
                  names: set[str]) -> Iterator[tuple[re.Match[str], Path]]:
        code, found = self.unit.code, {}
        for name in self.unit.names(span(top)):
            if name[0] in names and not CALL.match(code, name.end()):
                before = code[max(name.start() - 80, 0):name.start()]
                if not any(pattern.search(before)
                           for pattern in (MEMBER, TAG, UNEVALUATED)):
                    found[name.start()] = name
        for offset, path in self._paths([top], sorted(found)):
            yield found[offset], path

    def _paths(self, path: Path,
               offsets: list[int]) -> Iterator[tuple[int, Path]]:
        """The longest path to each of these sorted offsets."""
        for child in path[-1].get_children() if offsets else ():
            where = span(child)
            low = bisect.bisect_left(offsets, where.start)
            high = bisect.bisect_left(offsets, where.stop)
            if low < high:
                yield from self._paths([*path, child], offsets[low:high])
                offsets = offsets[:low] + offsets[high:]
                if not offsets:
                    break
        for offset in offsets:
            yield offset, path

    def _roles_of_mention(self, name: re.Match[str],
                          path: Path) -> Iterator[Role]:
        leaf = path[-1]
        if kind(leaf) == "DECL_REF_EXPR":
            if kind(leaf.referenced) == "FUNCTION_DECL":
                yield from self._roles(path)
        elif leaf.spelling != name[0]:
            # A leaf with the function's name would declare or name a variable,
            # member or label, which is no use of the function. Any other leaf
            # is not understood.
            yield UNKNOWN

    def _roles(self, path: Path) -> Iterator[Role]:
        """Where the value of the expression at the end of a path goes."""
        *above, parent, node = path
        outer, what = [*above, parent], kind(parent)
        children = list(parent.get_children())
        index = [*map(span, children)].index(span(node))
        last = index == len(children) - 1
        designators = [c for c in children if kind(c) == "MEMBER_REF"]
        if what == "UNEXPOSED_EXPR" and designators:
            yield from self._designated(designators[-1], above)
        elif what in TRANSPARENT:
            if self._passes_on(parent, index, len(children)):
                yield from self._roles(outer)
        elif what == "COMPOUND_STMT":
            if last and kind(above[-1]) == "StmtExpr":
                yield from self._roles(outer)
        elif what == "INIT_LIST_EXPR":
            yield from self._element(outer, children[:index + 1])
        elif what == "CALL_EXPR":
            yield from (self._argument(children[0], index) if index
                        else [Role(Goes.TO_MODULE)])
        elif what == "BINARY_OPERATOR" and len(children) == 2:
            yield from self._operand(outer, children, index)
        elif what == "VAR_DECL":
            yield from self._variable(parent)
        elif what == "RETURN_STMT":
            yield Role(Goes.TO_MODULE, tuple(typedefs(path[0].result_type)))
        elif what not in ("IF_STMT", "CXX_UNARY_EXPR"):
            yield UNKNOWN

    def _designated(self, member: Cursor, above: Path) -> Iterator[Role]:
        """The roles of an address in an initialiser ".member = address".

        arm64's smp_store_release(p, v) puts v in the member __val of a union,
        and then stores that through its variable __p. There the role is that
        of the place that __p points to.
        """
        blocks = [node for node in above if kind(node) == "COMPOUND_STMT"]
        if member.spelling == "__val" and blocks:
            first = next(blocks[-1].get_children())
            for variable in first.get_children():
                if kind(variable) == "VAR_DECL" and variable.spelling == "__p":
                    yield from self._target(list(variable.get_children())[-1])
                    return
        yield self._member(member.referenced)

    def _passes_on(self, parent: Cursor, index: int, count: int) -> bool:
        if kind(parent) == "UNARY_OPERATOR":
            return self.unit.code[span(parent).start] != "!"
        if kind(parent) == "UNEXPOSED_EXPR" and self.unit.code.startswith(
                "__builtin_types_compatible_p", span(parent).start):
            return False
        if kind(parent) == "CSTYLE_CAST_EXPR":
            return index == count - 1 and kind(parent.type) != "VOID"
        chooses = ("CONDITIONAL_OPERATOR", "GENERIC_SELECTION_EXPR")
        return index > 0 or kind(parent) not in chooses

    def _operand(self, path: Path, operands: list[Cursor],
                 index: int) -> Iterator[Role]:
        left, right = operands
        operator = self.unit.code[span(left).stop:span(right).start].strip()
        if operator in ("==", "!="):
            yield Role(Goes.TO_COMPARISON)
        elif operator == "=" and index:
            yield from self._target(left)
            yield from self._roles(path)
        elif operator == "," and index:
            yield from self._roles(path)
        elif operator not in ("=", ",", "&&", "||"):
            yield UNKNOWN

    def _target(self, place: Cursor) -> Iterator[Role]:
        """The roles of an address that is assigned to place.

        This looks through subscripts, and through the casts that WRITE_ONCE()
        puts around the place.
        """
        while children := list(place.get_children()):
            if kind(place) == "ARRAY_SUBSCRIPT_EXPR":
                place = children[0]
            elif kind(place) in TRANSPARENT:
                place = children[-1]
            else:
                break
        if kind(place) == "MEMBER_REF_EXPR":
            yield self._member(place.referenced)
        elif kind(place) == "DECL_REF_EXPR":
            yield from self._variable(place.referenced)
        else:
            yield UNKNOWN

    def _element(self, path: Path, elements: list[Cursor]) -> Iterator[Role]:
        """The roles of an address that has no designator in its list.

        The elements are those of the initialiser list up to and including the
        address. Its member is found by counting from the latest designator.
        """
        of = path[-1].type.get_canonical()
        if kind(of) != "RECORD":
            nested = (kind(of) in AGGREGATES
                      and kind(of.element_type) in AGGREGATES)
            yield from [UNKNOWN] if nested else self._roles(path)
            return
        members = list(of.get_fields())
        names = [member.spelling for member in members]
        index: int | None = -1
        for element in elements:
            parts = list(element.get_children())
            if parts and kind(parts[0]) == "MEMBER_REF":
                first, *rest = parts
                simple = first.spelling in names and len(rest) == 1
                index = names.index(first.spelling) if simple else None
            elif index is not None:
                index += 1
                # With its inner braces left out, a member takes up an
                # unknown number of elements.
                if index >= len(members) or (
                        kind(members[index].type.get_canonical()) in AGGREGATES
                        and kind(element.type.get_canonical())
                        not in AGGREGATES):
                    index = None
        yield UNKNOWN if index is None else self._member(members[index])

    def _member(self, member: Cursor | None) -> Role:
        if member is None:
            return UNKNOWN
        return self._named(member, f"{struct_name(member)}.{member.spelling}")

    def _named(self, place: Cursor, name: str,
               parameter: Cursor | None = None) -> Role:
        of = (place if parameter is None else parameter).type
        # A function that is passed to kdefer, as to kpanic_try(), runs under
        # the module's own call, so it counts as staying in the module.
        inside = self.unit.is_own(place) or re.match(
            r"_*(kdefer|kpanic)", name)
        return Role(Goes.TO_MODULE if inside else Goes.TO_KERNEL,
                    (name, *typedefs(of)))

    def _argument(self, callee: Cursor, number: int) -> Iterator[Role]:
        while kind(callee) in TRANSPARENT and (
                children := list(callee.get_children())):
            # If this is a _Generic, take the branch whose type is that of the
            # whole expression, as the chosen branch's is.
            callee = next((child for child in children[1:]
                           if child.type == callee.type), children[-1])
        declared = callee.referenced
        if declared is None:
            yield UNKNOWN
            return
        if declared.spelling == "__builtin_constant_p":
            return
        name = f"{declared.spelling}({number})"
        function = self.unit.functions.get(declared.spelling)
        if kind(declared) != "FUNCTION_DECL" or not function:
            yield Role(Goes.TO_MODULE if self.unit.is_own(declared)
                       else Goes.TO_KERNEL, (name,))
            return
        parameters = list(function.cursor.get_arguments())
        parameter = parameters[number - 1] if number <= len(parameters) \
            else None
        role = self._named(function.cursor, name, parameter)
        if function.definition is None or parameter is None:
            yield role
        else:
            yield from self._followed(parameter, role)

    def _variable(self, variable: Cursor) -> Iterator[Role]:
        if "addressable" in variable.spelling:
            yield Role(Goes.TO_SYMBOL)
            return
        role = self._named(variable, variable.spelling)
        if kind(variable.semantic_parent) == "FUNCTION_DECL":
            yield from self._followed(variable, Role(role.goes,
                                                     role.names[1:]))
        else:
            yield role

    def _followed(self, variable: Cursor, role: Role) -> Iterator[Role]:
        """The roles of an address that is in a local variable or a parameter.

        They are the roles of each use of that variable. If those give none,
        the result is the given role.
        """
        start, onward = variable.location.offset, list[Role]()
        function = self.unit.functions[variable.semantic_parent.spelling]
        if start not in self._following:
            self._following.add(start)
            for _, path in self._mentions(function.cursor,
                                          {variable.spelling}):
                if (kind(path[-1]) == "DECL_REF_EXPR"
                        and path[-1].referenced.location.offset == start):
                    onward += self._roles(path)
            self._following.remove(start)
        yield from onward or [role]
