# SPDX-License-Identifier: GPL-2.0
"""Compiles kunit/compile/: misuse must be refused, and correct code not."""

import re
import shlex
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from harness.base.host import ROOT, output
from harness.machines import modules
from harness.machines.guest import SCRIPTS, Guest
from harness.machines.kernels import stock_for

from ..support.choices import ARCHES, FIRST
from ..support.guests import assert_passes
from ..support.parameters import shared, table

CORRECT = ROOT / "kunit/compile/correct.c"
MISUSES = (ROOT / "kunit/compile/misuse.c",
           ROOT / "kunit/compile/entry_misuse.c")
# Each error of a macro comes with many notes, so an entry may give only a few.
MOST_ERRORS = {"entry_misuse.c": 2}
MISUSE = re.compile(r"^#ifdef (\w+) /\* (?:(gcc|clang): )?(.*) \*/$",
                    re.MULTILINE)
SANITIZERS = ("-fsanitize=kernel-address,bounds,shift,bool,enum",
              "-fsanitize-coverage=trace-pc")
FIRST_ERROR = re.compile(r"\berror: (.*)(?s:.*?)(?=\berror: |\Z)")
COMPILERS = {
    (name, arch): shared((name, arch), f"{name}-{arch.name}", "misuse")
    for name in ("gcc", "clang") for arch in ARCHES}


@dataclass(frozen=True)
class Compiler:
    """The command that Kbuild uses for a client's files, with W=1."""

    command: list
    cwd: Path

    def run(self, file, *flags):
        """Return the assembly, or "" on an error, and the diagnostics."""
        done = subprocess.run(
            ["env", "LC_ALL=C", *self.command, *flags, "-S", "-o", "-", file],
            cwd=self.cwd, text=True, capture_output=True)
        return "" if done.returncode else done.stdout, done.stderr


@pytest.fixture(scope="module")
def compiler(request):
    name, arch = request.param
    kernel = stock_for(arch, name == "clang")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "Kbuild").write_text(
            f"obj-m := empty.o\nkdefer-dir := {ROOT}\n"
            f"include {ROOT}/scripts/track.mk\n")
        Path(folder, "empty.c").touch()
        output([*kernel.make, f"M={folder}", "W=1", "empty.o"])
        words = Path(folder, ".empty.o.cmd").read_text().partition(":=")[2]
    return Compiler([word for word in shlex.split(words.split(" -c ")[0])
                     if not word.startswith(("-Wp,-M", "-g"))], kernel.kdir)


def complains(said, expected):
    """Whether the pattern starts in the first error. It may end in a note."""
    first = FIRST_ERROR.search(said)
    found = first and re.search(expected, first[0], re.DOTALL)
    return bool(first and found and "\n" not in first[0][:found.start()])


def misuses():
    """Error messages need only one architecture."""
    for name in ("gcc", "clang"):
        param = COMPILERS[name, FIRST]
        for file in MISUSES:
            for macro, only, expected in MISUSE.findall(file.read_text()):
                if only in ("", name):
                    yield pytest.param(
                        *param.values, file, macro, expected,
                        id=f"{name}-{file.stem}-{macro}", marks=param.marks)


@pytest.mark.parametrize("compiler, file, macro, expected", misuses(),
                         indirect=["compiler"], scope="module")
def test_misuse_gets_its_error(compiler, file, macro, expected):
    code, said = compiler.run(file, f"-D{macro}")
    assert not code, said[:1000] or "no complaint"
    assert complains(said, expected), said[:1000]
    if file.name in MOST_ERRORS:
        assert said.count(" error: ") <= MOST_ERRORS[file.name]


@pytest.mark.parametrize("file", MISUSES)
@pytest.mark.parametrize("compiler", [
    COMPILERS["gcc", FIRST], COMPILERS["clang", FIRST]], indirect=True)
def test_corrected_misuse_compiles(compiler, file):
    source = file.read_text()
    assert len(MISUSE.findall(source)) == source.count("\n#if"), (
        "an #if does not say what it expects")
    code, said = compiler.run(file)
    assert code and not said, said[:3000]


@table("flags", {"O2": ["-O2"], "O2 sanitized": ["-O2", *SANITIZERS],
                 "Os": ["-Os"], "Os sanitized": ["-Os", *SANITIZERS]})
@pytest.mark.parametrize("compiler", COMPILERS.values(), indirect=True)
def test_correct_code_compiles(compiler, flags):
    """The optimisers differ on each architecture."""
    code, said = compiler.run(CORRECT, *flags)
    assert code and not said, said[:3000]


def test_a_plain_return_warns_with_clang():
    """clang cannot refuse every plain return, so it must warn at run time."""
    kernel = stock_for(FIRST, llvm=True)
    files = [modules.kdefer(kernel) / "kdefer.ko",
             modules.client(kernel, "kunit/compile") / "plain_return.ko",
             SCRIPTS / "plain-return.sh"]
    assert_passes(Guest("plain-return", kernel, files, ". ./plain-return.sh",
                        cpus=1))
