# SPDX-License-Identifier: GPL-2.0
"""Stands in front of the compiler, as ccache does, and hardens one C file."""

import gc
import os
import re
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

from . import PACKAGE, Problem, notes, rewrite
from .arguments import followed
from .contracts import Table
from .notes import Note, Outcome
from .plan import Entry, Planner
from .relocations import Taken, addresses_taken
from .unit import MARKER, Unit, libclang, span
from .uses import is_kdefers

CONTRACTS, DEPENDENCIES = "--contracts=", "-Wp,-MMD,"
# kbuild writes these files itself, and they have no functions.
GENERATED = (".mod.c", "/module-common.c")
# libclang needs those of the compiler's options that change the language.
LANGUAGE = re.compile(r"-std=gnu(89|99|11|17)|-fms-extensions|-fshort-wchar"
                      r"|-funsigned-char")
TARGETS = {"x86": "x86_64-linux-gnu", "arm64": "aarch64-linux-gnu"}


def own_table(name: str) -> Path:
    """The path of a file that KDEFER_CONTRACTS names.

    A relative name starts from the module's top folder.
    """
    top = os.getenv("srcroot") or os.getenv("KBUILD_EXTMOD") or "."
    path = Path(top, name)
    # If M= is a relative path then so is $(src), and a name such as
    # $(src)/rows starts from the current folder instead.
    return Path(name) if Path(name).exists() and not path.exists() else path


def missed(unit: Unit, found: list[Note], taken: Taken,
           source: str) -> Iterator[Note]:
    """A note for each function that uses.py has overlooked.

    The object's relocations take the address of such a function, but no use of
    it was found in the C.
    """
    own = {name for name, function in unit.functions.items() if function.own}
    known = {note.function for note in found} | unit.functions.keys() - own
    known |= {name[0] for top in unit.own_declarations
              if is_kdefers(unit, top) for name in unit.names(span(top))}
    names = {min(names) for names in taken.defined if not names & known}
    for name in sorted(names | (taken.undefined & own) - known):
        # gcc's sanitizers add constructors, whose names begin with "_sub_".
        if not name.startswith(("__kdefer", "_sub_")):
            yield Note(name, source, "-", Outcome.MISSED,
                       "the object takes its address, but no use was found",
                       shared=name in taken.undefined, compared_at=source)


class Compilation:
    def __init__(self, command: list[str], table: Table) -> None:
        *options, _, _, target, self.source = command
        self.target, self.table = Path(target), table
        self.depfile = next(o for o in options if o.startswith(DEPENDENCIES))
        self.cc = [option for option in options if option != self.depfile]
        self.inputs = [*map(str, table.files), *map(str, PACKAGE.glob("*.py"))]

    def run(self) -> None:
        unit = Unit(self.preprocessed(self.source), [
            f"--target={TARGETS[os.environ['SRCARCH']]}",
            *filter(LANGUAGE.fullmatch, self.cc)])
        plan = Planner(unit, self.table)
        tested = list(followed(unit, self.table))
        changes = plan.entries or tested
        lto = any(option.startswith("-flto") for option in self.cc)
        # The user sees the messages of this ordinary compilation. If its
        # object serves only for its relocations, it needs to be ELF, and is
        # quicker to make without debugging information.
        scratch = ["-g0", "-fno-lto"] if changes or lto else []
        subprocess.run([*self.cc, self.depfile, *scratch, "-c", "-o",
                        self.target, self.source], check=True)
        taken = addresses_taken(self.target)
        if scratch:
            self.target.unlink()
        if changes:
            self.compile_with(unit, rewrite.joined(
                rewrite.edited(unit, plan.entries, tested),
                self.second_pass(unit, plan.entries) if plan.entries else ""))
        elif lto:
            subprocess.run([*self.cc, "-w", "-c", "-o", self.target,
                            self.source], check=True)
        self.depend_on(self.inputs)
        notes.save(self.target, [
            *plan.notes, *missed(unit, plan.notes, taken, self.source)])

    def preprocessed(self, source: str, text: str = "") -> str:
        return subprocess.run(
            [*self.cc, "-w", "-E", "-x", "c", source], check=True,
            input=text.encode("latin-1", "replace"),
            stdout=subprocess.PIPE).stdout.decode("latin-1")

    def second_pass(self, unit: Unit, entries: list[Entry]) -> str:
        # The entries need the macros and include guards that the file ends
        # with, so the preprocessor reads the file again before them.
        text = self.preprocessed("-", f'#include "{self.source}"\n'
                                 + rewrite.appendix(unit, entries))
        self.inputs += [marker[2] for marker in MARKER.finditer(
            text, text.index(rewrite.HEADERS)) if marker[2].endswith(".h")]
        return text

    def compile_with(self, unit: Unit, text: str) -> None:
        hardened = Path(f"{self.target}.i")
        hardened.write_text(text, "latin-1")
        # clang would read each file of an -include a second time.
        cc = [option for before, option in zip(["", *self.cc], self.cc)
              if "-include" not in (before, option)]
        if '"<command line>"' in unit.text:  # gcc spells this with a hyphen.
            cc += ["-Qunused-arguments", "-Wno-gnu-line-marker",
                   "-Wno-unknown-warning-option"]
        if subprocess.call([*cc, "-c", "-o", self.target, hardened]):
            raise Problem(
                f"{self.source} compiles, but not with its entries, which "
                f'are in {hardened}; a row with "leave:" in KDEFER_CONTRACTS '
                "keeps a function as it is")
        hardened.unlink()

    def depend_on(self, files: Iterable[str]) -> None:
        """Add files to the dependency file that the compiler has written.

        They go into its first rule, since fixdep reads no other in full.
        """
        path = Path(self.depfile.removeprefix(DEPENDENCIES))
        rule, _, rest = path.read_text().replace("\\\n", " ").partition("\n")
        path.write_text(f"{rule} {' '.join(dict.fromkeys(files))}\n{rest}")


def compile_file(arguments: list[str]) -> None:
    tables = [own_table(argument.removeprefix(CONTRACTS))
              for argument in arguments if argument.startswith(CONTRACTS)]
    command = arguments[len(tables):]
    if not (command[-4:-2] == ["-c", "-o"] and command[-1].endswith(".c")
            and not command[-1].endswith(GENERATED)
            and any(word.startswith(DEPENDENCIES) for word in command)):
        os.execvp(command[0], command)
    target = Path(command[-2])
    notes.path_for(target).unlink(missing_ok=True)
    if "-UKDEFER_TRACK" in command:
        notes.save(target, [Note("*", command[-1], "-", Outcome.UNKNOWN,
                                 "this file is exempt from tracking")])
        os.execvp(command[0], command)
    libclang()
    # This process is short, and it makes many objects but no garbage cycles.
    gc.disable()
    Compilation(command, Table(tables)).run()
