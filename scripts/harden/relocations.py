# SPDX-License-Identifier: GPL-2.0
"""Reads from an object file which functions have their address taken.

This does not use libclang, so it can show the uses that uses.py has missed.
"""

import struct
from pathlib import Path
from typing import NamedTuple

SHT_SYMTAB, SHT_RELA, STT_FUNC = 2, 4, 2
# For each ELF machine, the types of relocation that take a symbol's address,
# as opposed to those of a call or a jump.
ADDRESS_TYPES = {
    62: {1, 10, 11},  # R_X86_64_64, _32 and _32S
    183: {257, 274, 275, 276, 311},  # R_AARCH64_ABS64 and the ADR forms
}
# Only relocations in these sections count. The other sections hold addresses
# that merely describe code, for unwinders, tracers and patching.
PROGRAM_SECTIONS = (".text", ".data", ".rodata", ".init.", ".exit.", ".ref.",
                    "__param")


class Section(NamedTuple):
    name: int
    type: int
    offset: int
    size: int
    link: int
    info: int


class Symbol(NamedTuple):
    name: int
    info: int
    section: int
    value: int
    size: int


class Taken(NamedTuple):
    # The compiler may have merged equal functions, so each has a set of names.
    defined: set[frozenset[str]]
    # These may be data as well as functions.
    undefined: set[str]


class Object:
    def __init__(self, path: Path) -> None:
        self.data = path.read_bytes()
        self.machine, table, count, names = struct.unpack_from(
            "<18xH20xQ12xHH", self.data)
        self.sections = [
            Section(*struct.unpack_from("<II16xQQII", self.data,
                                        table + 64 * index))
            for index in range(count)]
        self.section_names = self.sections[names]
        symtab = next(s for s in self.sections if s.type == SHT_SYMTAB)
        self.symbol_names = self.sections[symtab.link]
        self.symbols = [Symbol(*fields) for fields in struct.iter_unpack(
            "<IBxHQQ", self.contents(symtab))]

    def contents(self, section: Section) -> bytes:
        return self.data[section.offset:section.offset + section.size]

    def string(self, table: Section, index: int) -> str:
        start = table.offset + index
        return self.data[start:self.data.index(0, start)].decode("latin-1")

    def name(self, symbol: Symbol) -> str:
        return self.string(self.symbol_names, symbol.name)

    def is_program(self, index: int) -> bool:
        name = self.string(self.section_names, self.sections[index].name)
        return name.startswith(PROGRAM_SECTIONS)


def addresses_taken(path: Path) -> Taken:
    elf, taken = Object(path), Taken(set(), set())
    starts: dict[tuple[int, int], list[Symbol]] = {}
    for symbol in elf.symbols:
        # A name with a dot is a part or a copy that the compiler has made.
        if symbol.info & 15 == STT_FUNC and "." not in elf.name(symbol):
            starts.setdefault((symbol.section, symbol.value),
                              []).append(symbol)
    for section in elf.sections:
        if section.type != SHT_RELA or not elf.is_program(section.info):
            continue
        for at, how, index, addend in struct.iter_unpack(
                "<QIIq", elf.contents(section)):
            if how not in ADDRESS_TYPES[elf.machine]:
                continue
            symbol = elf.symbols[index]
            found = starts.get((symbol.section, symbol.value + addend))
            if not symbol.section:
                taken.undefined.add(elf.name(symbol))
            # Ignore a function that takes the address of its own start, which
            # _THIS_IP_ can do.
            elif found and not (section.info == symbol.section
                                and 0 <= at - found[0].value < found[0].size):
                taken.defined.add(frozenset(map(elf.name, found)))
    return taken
