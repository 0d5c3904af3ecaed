# SPDX-License-Identifier: GPL-2.0
"""Compiles kunit/compile/: misuse must be refused, and correct code not."""

import re
import shlex
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from ..base.arch import Arch
from ..base.host import ROOT, Failure, output
from ..base.jobs import Job
from ..base.tally import Tally
from ..machines import modules
from ..machines.guest import SCRIPTS, Guest
from ..machines.judge import judge
from ..machines.kernels import stock_for

CORRECT = ROOT / "kunit/compile/correct.c"
MISUSES = (ROOT / "kunit/compile/misuse.c",
           ROOT / "kunit/compile/entry_misuse.c")
# Each error of a macro comes with many notes, so an entry may give only a few.
MOST_ERRORS = {"entry_misuse.c": 2}
MISUSE = re.compile(r"^#ifdef (\w+) /\* (?:(gcc|clang): )?(.*) \*/$",
                    re.MULTILINE)
SANITIZERS = ("-fsanitize=kernel-address,bounds,shift,bool,enum",
              "-fsanitize-coverage=trace-pc")
BUILDS = (("-O2",), ("-Os",), ("-O2", *SANITIZERS), ("-Os", *SANITIZERS))
FIRST_ERROR = re.compile(r"\berror: (.*)(?s:.*?)(?=\berror: |\Z)")


@dataclass(frozen=True)
class Compiler:
    """The command that Kbuild uses for a client's files, with W=1."""

    name: str
    command: Sequence[str]
    cwd: Path

    def run(self, file: Path, *flags: str) -> tuple[str, str]:
        """Return the assembly, or "" on an error, and the diagnostics."""
        done = subprocess.run(
            ["env", "LC_ALL=C", *self.command, *flags, "-S", "-o", "-", file],
            cwd=self.cwd, text=True, capture_output=True)
        return "" if done.returncode else done.stdout, done.stderr


@cache
def compiler_for(name: str, arch: Arch) -> Compiler:
    kernel = stock_for(arch, name == "clang")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "Kbuild").write_text(
            f"obj-m := empty.o\nkdefer-dir := {ROOT}\n"
            f"include {ROOT}/scripts/track.mk\n")
        Path(folder, "empty.c").touch()
        output([*kernel.make, f"M={folder}", "W=1", "empty.o"])
        words = Path(folder, ".empty.o.cmd").read_text().partition(":=")[2]
    return Compiler(name, [word for word in shlex.split(words.split(" -c ")[0])
                           if not word.startswith(("-Wp,-M", "-g"))],
                    kernel.kdir)


def complains(said: str, expected: str) -> bool:
    """Whether the pattern starts in the first error. It may end in a note."""
    first = FIRST_ERROR.search(said)
    found = first and re.search(expected, first[0], re.DOTALL)
    return bool(first and found and "\n" not in first[0][:found.start()])


def refused_in(compiler: Compiler, file: Path) -> Tally:
    """Each misuse must get its error, and the corrected file must get none."""
    tally, source = Tally(), file.read_text()
    code, said = compiler.run(file)
    tally.check(code and not said, f"{file.name}, corrected\n{said[:3000]}")
    cases = MISUSE.findall(source)
    if len(cases) != source.count("\n#if"):
        raise Failure(f"an #if in {file.name} does not say what it expects")
    for name, only, expected in cases:
        if only not in ("", compiler.name):
            continue
        code, said = compiler.run(file, f"-D{name}")
        tally.check(not code and complains(said, expected),
                    f"{name}: expected '{expected}', got\n"
                    + (said[:1000] or "no complaint"))
        if most := MOST_ERRORS.get(file.name):
            errors = said.count(" error: ")
            tally.check(errors <= most, f"{name} gives {errors} errors")
    return tally


def refused(compiler: Compiler) -> Tally:
    tally = Tally()
    for file in MISUSES:
        tally += refused_in(compiler, file)
    return tally


def accepted(compiler: Compiler) -> Tally:
    tally = Tally()
    for flags in BUILDS:
        code, said = compiler.run(CORRECT, *flags)
        tally.check(code and not said, f"{' '.join(flags)}\n{said[:3000]}")
    return tally


def run(test: Callable[[Compiler], Tally], name: str, arch: Arch) -> Tally:
    return test(compiler_for(name, arch))


def warned(arch: Arch) -> Tally:
    """clang cannot refuse every plain return, so it must warn at run time."""
    kernel = stock_for(arch, llvm=True)
    files = [modules.kdefer(kernel) / "kdefer.ko",
             modules.client(kernel, "kunit/compile") / "plain_return.ko",
             SCRIPTS / "plain-return.sh"]
    return judge(Guest("plain-return", kernel, files, ". ./plain-return.sh",
                       cpus=1))


def jobs(arches: Sequence[Arch]) -> list[Job]:
    """Error messages need one architecture; optimisers differ on each."""
    return [*(Job(f"{title} with {name} for {arch.name}",
                  partial(run, test, name, arch))
              for title, test, wanted in (("misuse", refused, arches[:1]),
                                          ("correct code", accepted, arches))
              for name in ("gcc", "clang") for arch in wanted),
            Job(f"a plain return with clang on {arches[0].name}",
                partial(warned, arches[0]))]
