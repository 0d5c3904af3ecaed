# SPDX-License-Identifier: GPL-2.0
"""Tests KDEFER_HARDEN, kdefer-harden and the table of contracts."""

import re
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from harden import Problem, contracts, notes

from ..base.arch import Arch
from ..base.host import ROOT, folder_of
from ..base.jobs import Job
from ..base.packages import need
from ..base.tally import Tally
from ..machines import modules
from ..machines.guest import SCRIPTS, Guest
from ..machines.judge import judge
from ..machines.kernels import Kernel, stock, stock_for
from ..machines.own_module import own_guest
from ..packaging.chroot import Unavailable
from ..packaging.override import dkms_for

CLIENTS = ROOT / "kunit/harden"
EXPECTATION = re.compile(
    r"/\* expect: (.*) \*/\n(?:DEFINE_KDEFER_\w+\(|[^(]*?)(\w+)[(,]")
INCLUDE = "include $(KDEFER)/scripts/kdefer.mk\n"
SWITCH = f"KDEFER_HARDEN := y\n{INCLUDE}"
# These sources include little, as the headers are most of a build's time.
OWN_OPS = "struct ops { int (*run)(void); };\nint run(void);\n"
DEFINES = OWN_OPS + """#include <linux/moduleparam.h>
int run(void) { return 0; }
struct ops ops = { .run = run };
__MODULE_INFO(license, license, "GPL");
__MODULE_INFO(description, description, "A test of hardening");
"""
COMPARES = OWN_OPS + """int is_ours(struct ops *ops);
int is_ours(struct ops *ops) { return ops->run == run; }
"""
OWN_ROWS = f"KDEFER_CONTRACTS := rows\n{SWITCH}"
ROW = "ops.run\n\tvalue: errno\n"

# Each has a Kbuild file, a module's own rows, and what the build must say.
REFUSALS = (
    (f"KDEFER_HARDEN := yes\n{INCLUDE}", "", "must be y or n"),
    (f"{INCLUDE}KDEFER_HARDEN := y\n", "", "set KDEFER_HARDEN before"),
    (f"KDEFER_CONTRACTS := absent\n{SWITCH}", "", "cannot read the contracts"),
    (OWN_ROWS, "run()\n\tvalue: NULL\n", "rows:1: this row does not suit"),
    (OWN_ROWS, "\nrun()\n\tbody: return nonsense;\n", "rows:2:"),
    (f"{SWITCH}$(obj)/first.o: override CC := $(CC)\n", "",
     "first.o was compiled without kdefer-harden"),
)
BAD_TABLES = (
    ("\tvalue: 0", "1: a row begins with its roles"),
    ("a.b\n\tvalues: 0", '2: "values" is not one of'),
    ("a.b\n\tvalue: 0\n\tvalue: 1", '3: this row has "value" twice'),
    ("a.b\n\tvalue: 0\n\tleave: no", "1: a row needs exactly one of"),
    ("a.b", "1: a row needs exactly one of"),
    ("a.b\n\tvalue:", '1: nothing follows "value:"'),
    ("a->b\n\tvalue: 0", '1: "a->b" is not a role'),
    ("a.{b\n\tvalue: 0", '1: "a.{b" is not a role'),
    ("a.b\n\tfollowed: a", '1: each role of "followed:" is an argument'),
    ("a.b\n\tvalue: 0\n\tflags: TEARDOWN", '1: "TEARDOWN" is not one of'),
)


@dataclass(frozen=True)
class Build:
    kernel: Kernel
    folder: Path

    def run(self, *arguments: str, before: Sequence[str] = ()) -> str:
        """What the build printed, and then "FAILED" if it did not succeed."""
        done = subprocess.run(
            [*before, *self.kernel.make, f"M={self.folder}", "KCFLAGS=-g0",
             "CONFIG_DEBUG_INFO_BTF_MODULES=",
             f"KDEFER={modules.kdefer(self.kernel)}", *arguments],
            text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        return done.stdout + "FAILED" * bool(done.returncode)

    def report(self) -> dict[str, list[str]]:
        """The roles, outcome and detail of each function."""
        rows = [line.split("\t")
                for path in self.folder.rglob("*.entries.lst")
                for line in path.read_text().splitlines() if line[0] != "#"]
        return {row[1]: row[2:] for row in rows}


@contextmanager
def building(kernel: Kernel, files: Mapping[str, str]) -> Iterator[Build]:
    need("python3-clang")
    with folder_of(files) as folder:
        yield Build(kernel, folder)


def client(name: str) -> dict[str, str]:
    return {str(path.relative_to(CLIENTS / name)): path.read_text()
            for path in (CLIENTS / name).rglob("*") if path.is_file()}


def expected(files: Mapping[str, str]) -> dict[str, str]:
    return {name: text for source in files.values()
            for text, name in EXPECTATION.findall(source)}


def kdefer_harden(kernel: Kernel) -> list[str]:
    return ["/usr/bin/python3", "-B",
            f"{modules.kdefer(kernel)}/scripts/kdefer-harden"]


def refuses(tally: Tally, said: str, reason: str) -> None:
    tally.check(said.endswith("FAILED") and reason in said
                and "Traceback" not in said,
                f"expected a failure with {reason!r}, got\n{said}")


def shapes(kernel: Kernel) -> Tally:
    tally, files = Tally(), client("shapes")
    with building(kernel, files) as build:
        said = build.run("W=1")
        tally.check(re.fullmatch(r"  HARDEN  shapes: .* 1 MISSED; .*\n", said),
                    f"only the missed function may be remarked on:\n{said}")
        got = {name: " ".join(row[:2]) for name, row in build.report().items()}
        wanted = expected(files)
        for name in sorted(got.keys() | wanted.keys()):
            tally.check(got.get(name) == wanted.get(name), f"{name}: expected "
                        f"{wanted.get(name)!r}, got {got.get(name)!r}")
        build.run("clean")
        left = {str(path.relative_to(build.folder))
                for path in build.folder.rglob("*") if path.is_file()}
        tally.check(left == files.keys(), f"make clean left {left}")
    return tally


def members_in(headers: str) -> Iterator[tuple[str, str]]:
    """Each member that the table names, and that this kernel has."""
    bodies = dict(re.findall(r"^struct (\w+)\s*\{(.*?)^\}", headers,
                             re.M | re.S))
    for role in sorted({role for row in contracts.read(contracts.TABLE)
                        for role in row.roles}):
        struct, _, member = role.partition(".")
        if member.isidentifier() and re.search(rf"[ *]{member}[);]",
                                               bodies.get(struct, "")):
            yield struct, member


def rows(kernel: Kernel) -> Tally:
    """Every row must suit the types that this kernel gives its members."""
    tally, files = Tally(), client("rows")
    with building(kernel, files) as build:
        build.run("rows.i")
        members = list(members_in((build.folder / "rows.i").read_text()))
        (build.folder / "rows.c").write_text(files["rows.c"] + "".join(
            f"typeof(*(struct {struct}){{}}.{member}) fn_{n};\n"
            f"static __used void set_{n}(struct {struct} *s) "
            f"{{ s->{member} = fn_{n}; }}\n"
            for n, (struct, member) in enumerate(members)
            if not struct.startswith(("trace", "static_call"))))
        said = build.run("rows.o")
        tally.check(len(members) > 300 and not said,
                    f"{len(members)} members were tried:\n{said}")
        found = [] if said else notes.load(build.folder / "rows.o")
    unfit = [f"{note.roles}: {note.detail}" for note in found
             if note.outcome not in (notes.Outcome.ENTRY, notes.Outcome.LEFT)]
    tally.check(not unfit, "\n".join(unfit))
    details = {note.function: note.detail for note in found}
    for name, detail in expected(files).items():
        tally.check(details.get(name) == detail,
                    f"{name}: expected {detail!r}, got {details.get(name)!r}")
    return tally


def tables() -> Tally:
    tally = Tally()
    for text, reason in BAD_TABLES:
        try:
            contracts.parse(Path("rows"), text)
            said = "no complaint"
        except Problem as problem:
            said = str(problem)
        tally.check(said.startswith(f"rows:{reason}"), f"{text!r}: {said}")
    for row in contracts.read(contracts.TABLE):
        tally.check(row.action not in ("value", "body") or row.words("why"),
                    f"{row.file}:{row.line}: this row does not say why")
    return tally


def refusals(kernel: Kernel) -> Tally:
    tally = Tally()
    for kbuild, own_rows, reason in REFUSALS:
        with building(kernel, {"Kbuild": f"obj-m := first.o\n{kbuild}",
                               "first.c": DEFINES, "rows": own_rows}) as build:
            refuses(tally, build.run(), reason)
    with building(kernel, {"Kbuild": f"obj-m := first.o\n{SWITCH}",
                           "first.c": DEFINES}) as build:
        (build.folder / "first.c").write_text(
            f"{DEFINES}struct ops bad = {{ .absent = run, run + }};\n"
            "int f(void) { absent(run); (absent = run)(run); return run }\n")
        refuses(tally, build.run(), "first.c:8:")
        # With -S, Python sees no package that the distribution has installed.
        refuses(tally, build.run("KDEFER_PYTHON=/usr/bin/python3 -S"),
                "apt install python3-clang")
        refuses(tally, build.run("help", before=kdefer_harden(kernel)),
                "hardened nothing")
        refuses(tally, build.run(before=[*kdefer_harden(kernel), "absent"]),
                "cannot run absent")
    return tally


def two_addresses(kernel: Kernel) -> Tally:
    tally = Tally()
    warning = "static int unused;\n"
    with building(kernel, {
            "Kbuild": f"obj-m := two.o\ntwo-y := a.o b.o\n{OWN_ROWS}",
            "a.c": warning + DEFINES, "b.c": COMPARES, "rows": ROW}) as build:
        said = build.run()
        refuses(tally, said, "b.c:4: run() is compared here")
        tally.check(len(re.findall(r"warning", said)) == 1
                    and re.search(r"a\.c:1:12: warning", said),
                    f"one warning must keep its place:\n{said}")
        tally.check(not (build.folder / "two.ko").exists(), "two.ko was made")
        # The remedy changes only the rows, which must rebuild the objects.
        (build.folder / "rows").write_text(f"run()\n\tleave: compared\n{ROW}")
        said = build.run()
        tally.check((build.folder / "two.ko").exists(), said)
    return tally


def from_outside(kernel: Kernel) -> Tally:
    """kdefer-harden must reach a subfolder, and bear with kdefer.mk."""
    tally = Tally()
    with building(kernel, {
            "Kbuild": f"obj-m := top.o below/\n{INCLUDE}", "top.c": DEFINES,
            "below/Kbuild": "obj-m := low.o\n", "rows": ROW,
            "below/low.c": DEFINES.replace("run(", "go(").replace(
                "= run", "= go")}) as build:
        said = build.run(before=[
            "env", f"KDEFER_CONTRACTS={build.folder}/rows",
            *kdefer_harden(kernel)])
        entry = ["ops.run", "entry", "-EIO"]
        tally.check(not said and build.report() == {"run": entry, "go": entry},
                    f"{said}{build.report()}")
    return tally


def survives(kernel: Kernel) -> Tally:
    with building(kernel, client("device")) as build:
        if said := build.run("W=1", before=kdefer_harden(kernel)):
            return Tally(failures=[said])
        return judge(Guest(
            "harden", kernel,
            [modules.kdefer(kernel) / "kdefer.ko", build.folder / "buggy.ko",
             SCRIPTS / "harden.sh"], ". ./harden.sh", append="oops=panic"))


def in_the_shell(kernel: Kernel) -> Tally:
    """This is the guest of "make shell M=folder", without its prompt."""
    return judge(own_guest(
        "own-module", kernel, CLIENTS / "device",
        'check "both load" test "$loaded" = " kdefer.ko buggy.ko"\n'
        "trouble kdefer -- sh -c '! printf xx >/dev/buggy'\n"
        'check "the fuse blows" grep -qx 1 /sys/kernel/kdefer/buggy/blown'))


def under_dkms(kernel: Kernel) -> Tally:
    if kernel.arch.cross_compile:
        return Tally(skips=[f"DKMS cannot build for {kernel.arch.name} here"])
    files = client("device")
    # The override must carry a command that has quotes and several parts.
    files["dkms.conf"] += (
        "MAKE[0]=\"test 'a b' && make -C $kernel_source_dir "
        "M=$dkms_tree/buggy/0.1/build\"\n")
    try:
        with dkms_for(kernel) as dkms:
            source = dkms.box.path("/root/buggy")
            source.mkdir()
            for name, text in files.items():
                (source / name).write_text(text)
            with dkms.added(Path("/root/buggy")) as package:
                built, log = dkms.build(package, hardened=True)
                dkms.box.prints(f"modinfo -F depends /var/lib/dkms/{package}/"
                                f"{dkms.release}/*/module/*.ko*", "kdefer")
            dkms.box.tally.check(
                built and "buggy_write\tfile_operations.write\tentry" in log,
                f"make.log lacks the report:\n{log}")
            return dkms.box.tally
    except Unavailable as why:
        return Tally(skips=[f"a chroot needs the right to mount: {why}"])


def job(test: Callable[[Kernel], Tally], what: str,
        kernel: Callable[[], Kernel]) -> Job:
    return Job(f"hardening: {test.__name__} {what}", lambda: test(kernel()))


def jobs(arches: Sequence[Arch]) -> list[Job]:
    """To save time, the compilers and kernels share out the architectures."""
    ordered = sorted(arches, key=lambda arch: arch.cross_compile)
    native, cross = ordered[0], ordered[-1]
    gcc = partial(stock, "6.12", native)
    clang = partial(stock_for, cross, llvm=True)
    return [
        *(job(test, f"with gcc on {native.name}", gcc)
          for test in (shapes, rows, refusals, two_addresses, from_outside,
                       in_the_shell, under_dkms)),
        *(job(test, f"with clang on {cross.name}", clang)
          for test in (shapes, rows)),
        *(job(survives, f"on {arch.name}", partial(stock, "6.12", arch))
          for arch in arches),
        Job("hardening: tables", tables)]
