# SPDX-License-Identifier: GPL-2.0
"""Tests KDEFER_HARDEN, kdefer-harden and the table of contracts."""

import re
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pytest

from harden import Problem, contracts, notes
from harness.base.host import ROOT, folder_of
from harness.base.packages import need
from harness.machines import kernels, modules
from harness.machines.guest import SCRIPTS, Guest
from harness.machines.kernels import Kernel, stock, stock_for
from harness.machines.matrix import ROWS, chosen_rows
from harness.machines.own_module import own_guest
from harness.packaging.override import dkms_for

from ..support.choices import ARCHES, CROSS, NATIVE, TARGET
from ..support.chroots import assert_prints, skipped_without_mounts
from ..support.guests import assert_passes
from ..support.parameters import shared, table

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


@dataclass(frozen=True)
class Build:
    kernel: Kernel
    folder: Path

    def run(self, *arguments, before=()):
        """What the build printed, and then "FAILED" if it did not succeed."""
        done = subprocess.run(
            [*before, *self.kernel.make, f"M={self.folder}", "KCFLAGS=-g0",
             "CONFIG_DEBUG_INFO_BTF_MODULES=",
             f"KDEFER={modules.kdefer(self.kernel)}", *arguments],
            text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        return done.stdout + "FAILED" * bool(done.returncode)

    def report(self):
        """The roles, outcome and detail of each function."""
        rows = [line.split("\t")
                for path in self.folder.rglob("*.entries.lst")
                for line in path.read_text().splitlines() if line[0] != "#"]
        return {row[1]: row[2:] for row in rows}


@contextmanager
def building(kernel, files):
    need("python3-clang")
    with folder_of(files) as folder:
        yield Build(kernel, folder)


def client(name):
    return {str(path.relative_to(CLIENTS / name)): path.read_text()
            for path in (CLIENTS / name).rglob("*") if path.is_file()}


def expected(files):
    return {name: text for source in files.values()
            for text, name in EXPECTATION.findall(source)}


def kdefer_harden(kernel):
    return ["/usr/bin/python3", "-B",
            f"{modules.kdefer(kernel)}/scripts/kdefer-harden"]


def assert_refused(said, reason):
    assert said.endswith("FAILED") and reason in said, said
    assert "Traceback" not in said, said


def matrix_rows(group, *prefixes):
    return [shared(ROWS[row][1], row, group) for row in chosen_rows()
            if row.startswith(prefixes or "")]


def compilers(group):
    """To save time, the compilers share out the architectures.

    The matrix adds the newest kernel, kCFI and LTO.
    """
    if TARGET == "test-matrix":
        rows = matrix_rows(group, "newest-x86_64", "newest-arm64", "android")
        return rows or [pytest.param(None, id="none", marks=pytest.mark.skip(
            reason="only the rows with clang check the shapes and the table"))]
    return [shared(partial(stock_for, NATIVE, False), "gcc", group),
            shared(partial(stock_for, CROSS, True), "clang", group)]


def kernels_to_boot():
    if TARGET == "test-matrix":
        return matrix_rows("harden-boot")
    return [pytest.param(partial(stock, "6.12", arch), id=arch.name)
            for arch in ARCHES]


@pytest.fixture
def kernel():
    return stock("6.12", NATIVE)


@pytest.fixture(scope="module", params=compilers("harden-shapes"))
def shapes(request):
    """The build of kunit/harden/shapes, what it said, and its report."""
    with building(request.param(), client("shapes")) as build:
        said = build.run("W=1")
        yield build, said, build.report()


@pytest.mark.matrix
def test_only_the_missed_function_is_remarked_on(shapes):
    _, said, _ = shapes
    assert re.fullmatch(r"  HARDEN  shapes: .* 1 MISSED; .*\n", said), said


@pytest.mark.matrix
def test_each_shape_gets_what_its_comment_expects(shapes):
    _, _, report = shapes
    got = {name: " ".join(row[:2]) for name, row in report.items()}
    assert got == expected(client("shapes"))


def test_make_clean_leaves_only_the_sources(shapes):
    build, _, _ = shapes
    build.run("clean")
    left = {str(path.relative_to(build.folder))
            for path in build.folder.rglob("*") if path.is_file()}
    assert left == set(client("shapes"))


def members_in(headers):
    """Each member that the table names, and that this kernel has."""
    bodies = dict(re.findall(r"^struct (\w+)\s*\{(.*?)^\}", headers,
                             re.M | re.S))
    for role in sorted({role for row in contracts.read(contracts.TABLE)
                        for role in row.roles}):
        struct, _, member = role.partition(".")
        if member.isidentifier() and re.search(rf"[ *]{member}[);]",
                                               bodies.get(struct, "")):
            yield struct, member


@pytest.fixture(scope="module", params=compilers("harden-rows"))
def row_notes(request):
    """What hardening notes of a file that sets every member in the table."""
    files = client("rows")
    with building(request.param(), files) as build:
        build.run("rows.i")
        members = list(members_in((build.folder / "rows.i").read_text()))
        (build.folder / "rows.c").write_text(files["rows.c"] + "".join(
            f"typeof(*(struct {struct}){{}}.{member}) fn_{n};\n"
            f"static __used void set_{n}(struct {struct} *s) "
            f"{{ s->{member} = fn_{n}; }}\n"
            for n, (struct, member) in enumerate(members)
            if not struct.startswith(("trace", "static_call"))))
        said = build.run("rows.o")
        assert not said, said
        assert len(members) > 300
        return notes.load(build.folder / "rows.o")


@pytest.mark.matrix
def test_each_row_suits_the_types_of_the_kernel(row_notes):
    unfit = [f"{note.roles}: {note.detail}" for note in row_notes
             if note.outcome not in (notes.Outcome.ENTRY, notes.Outcome.LEFT)]
    assert not unfit, "\n".join(unfit)


def test_each_role_gets_what_its_comment_expects(row_notes):
    wanted = expected(client("rows"))
    assert {note.function: note.detail for note in row_notes
            if note.function in wanted} == wanted


@table("kbuild, own_rows, reason", {
    "a bad switch": (f"KDEFER_HARDEN := yes\n{INCLUDE}", "", "must be y or n"),
    "a late switch":
        (f"{INCLUDE}KDEFER_HARDEN := y\n", "", "set KDEFER_HARDEN before"),
    "absent rows": (f"KDEFER_CONTRACTS := absent\n{SWITCH}", "",
                    "cannot read the contracts"),
    "a value of another type":
        (OWN_ROWS, "run()\n\tvalue: NULL\n", "rows:1: this row does not suit"),
    "a bad body": (OWN_ROWS, "\nrun()\n\tbody: return nonsense;\n", "rows:2:"),
    "a compiler of its own":
        (f"{SWITCH}$(obj)/first.o: override CC := $(CC)\n", "",
         "first.o was compiled without kdefer-harden"),
})
def test_the_build_refuses(kernel, kbuild, own_rows, reason):
    with building(kernel, {"Kbuild": f"obj-m := first.o\n{kbuild}",
                           "first.c": DEFINES, "rows": own_rows}) as build:
        assert_refused(build.run(), reason)


@pytest.fixture
def broken(kernel):
    """A module that is to be hardened, but does not compile."""
    source = (f"{DEFINES}struct ops bad = {{ .absent = run, run + }};\n"
              "int f(void) { absent(run); (absent = run)(run); return run }\n")
    with building(kernel, {"Kbuild": f"obj-m := first.o\n{SWITCH}",
                           "first.c": source}) as build:
        yield build


def test_an_error_in_the_source_keeps_its_place(broken):
    assert_refused(broken.run(), "first.c:8:")


def test_a_missing_libclang_is_named(broken):
    """With -S, Python sees no package that the distribution has installed."""
    assert_refused(broken.run("KDEFER_PYTHON=/usr/bin/python3 -S"),
                   "apt install python3-clang")


def test_a_command_that_hardens_nothing_fails(broken, kernel):
    assert_refused(broken.run("help", before=kdefer_harden(kernel)),
                   "hardened nothing")


def test_a_command_that_does_not_exist_fails(broken, kernel):
    assert_refused(broken.run(before=[*kdefer_harden(kernel), "absent"]),
                   "cannot run absent")


def test_a_function_that_is_compared_elsewhere_needs_a_row(kernel):
    warning = "static int unused;\n"
    with building(kernel, {
            "Kbuild": f"obj-m := two.o\ntwo-y := a.o b.o\n{OWN_ROWS}",
            "a.c": warning + DEFINES, "b.c": COMPARES, "rows": ROW}) as build:
        said = build.run()
        assert_refused(said, "b.c:4: run() is compared here")
        assert said.count("warning") == 1 and "a.c:1:12: warning" in said, said
        assert not (build.folder / "two.ko").exists()
        # The remedy changes only the rows, which must rebuild the objects.
        (build.folder / "rows").write_text(f"run()\n\tleave: compared\n{ROW}")
        said = build.run()
        assert (build.folder / "two.ko").exists(), said


def test_the_command_reaches_a_subfolder_and_bears_with_kdefer_mk(kernel):
    with building(kernel, {
            "Kbuild": f"obj-m := top.o below/\n{INCLUDE}", "top.c": DEFINES,
            "below/Kbuild": "obj-m := low.o\n", "rows": ROW,
            "below/low.c": DEFINES.replace("run(", "go(").replace(
                "= run", "= go")}) as build:
        said = build.run(before=[
            "env", f"KDEFER_CONTRACTS={build.folder}/rows",
            *kdefer_harden(kernel)])
        entry = ["ops.run", "entry", "-EIO"]
        assert not said, said
        assert build.report() == {"run": entry, "go": entry}


def test_a_makefile_does_not_see_that_kdefer_was_read_before_it(kernel):
    kbuild = "$(info first: $(notdir $(firstword $(MAKEFILE_LIST))))\n"
    with building(kernel, {
            "Kbuild": f"obj-m := below/\n{kbuild}", "below/low.c": DEFINES,
            "below/Kbuild": f"obj-m := low.o\n{kbuild}"}) as build:
        said = build.run(before=kdefer_harden(kernel))
        assert said.split("first: ") == [
            "", "Makefile.build\n", "Makefile.build\n", "Makefile.modpost\n"]


def test_make_shell_hardens_and_loads_a_module(kernel):
    """This is the guest of "make shell M=folder", without its prompt."""
    assert_passes(own_guest(
        "own-module", kernel, CLIENTS / "device",
        'check "both load" test "$loaded" = " kdefer.ko buggy.ko"\n'
        "trouble kdefer -- sh -c '! printf xx >/dev/buggy'\n"
        'check "the fuse blows" grep -qx 1 /sys/kernel/kdefer/buggy/blown'))


def decoded(dkms, package, function):
    """Follow the manual's recipe for the lines of a stripped module."""
    script = kernels.source("6.12") / "scripts/decode_stacktrace.sh"
    return dkms.box.attempt(
        # The chroot turns debug information off, to save time.
        'MAKEFLAGS="${MAKEFLAGS%KCFLAGS=*}"; '
        f"tree=$(mktemp -d); dkms build {package} -k {dkms.release} "
        "--dkmstree $tree --directive STRIP=no; "
        f"echo '[ 1.0]  {function}+0x10/0x80 [buggy]' | "
        f"{script} vmlinux auto $tree")[1]


@pytest.mark.skipif(bool(NATIVE.cross_compile),
                    reason="DKMS cannot cross-compile")
def test_one_link_hardens_a_dkms_package(kernel):
    files = client("device")
    # The override must carry a command that has quotes and several parts.
    files["dkms.conf"] += (
        "MAKE[0]=\"test 'a b' && make -C $kernel_source_dir "
        "M=$dkms_tree/buggy/0.1/build\"\n")
    with skipped_without_mounts(), dkms_for(kernel) as dkms:
        folder = dkms.box.path("/root/buggy")
        folder.mkdir()
        for name, text in files.items():
            (folder / name).write_text(text)
        with dkms.added(Path("/root/buggy")) as package:
            built, log = dkms.build(package, hardened=True)
            assert built, log
            assert "buggy_write\tfile_operations.write\tentry" in log, log
            module = f"/var/lib/dkms/{package}/{dkms.release}/*/module/*.ko*"
            assert_prints(dkms.box, f"modinfo -F depends {module}", "kdefer")
            assert "/buggy.c:" in decoded(dkms, package, "buggy_write")


@pytest.mark.parametrize("get_kernel", kernels_to_boot())
@pytest.mark.matrix
def test_a_hardened_module_survives_its_bug(get_kernel):
    kernel = get_kernel()
    if not kernel.has("KPROBES"):
        pytest.skip("without kprobes, no fault is survived")
    with building(kernel, client("device")) as build:
        # KASAN's inline check would turn the bug into a wild access, which
        # no entry survives by default.
        said = build.run("W=1", "KASAN_SANITIZE_buggy.o=n",
                         before=kdefer_harden(kernel))
        assert not said, said
        assert_passes(Guest(
            "harden", kernel,
            [modules.kdefer(kernel) / "kdefer.ko", build.folder / "buggy.ko",
             SCRIPTS / "harden.sh"], ". ./harden.sh", append="oops=panic"))


@table("text, reason", {
    "no role": ("\tvalue: 0", "1: a row begins with its roles"),
    "a bad key": ("a.b\n\tvalues: 0", '2: "values" is not one of'),
    "a key twice":
        ("a.b\n\tvalue: 0\n\tvalue: 1", '3: this row has "value" twice'),
    "two actions":
        ("a.b\n\tvalue: 0\n\tleave: no", "1: a row needs exactly one of"),
    "no action": ("a.b", "1: a row needs exactly one of"),
    "an empty value": ("a.b\n\tvalue:", '1: nothing follows "value:"'),
    "an arrow": ("a->b\n\tvalue: 0", '1: "a->b" is not a role'),
    "an open brace": ("a.{b\n\tvalue: 0", '1: "a.{b" is not a role'),
    "a followed member":
        ("a.b\n\tfollowed: a", '1: each role of "followed:" is an argument'),
    "a bad flag":
        ("a.b\n\tvalue: 0\n\tflags: TEARDOWN", '1: "TEARDOWN" is not one of'),
})
def test_a_row_is_refused_for(text, reason):
    with pytest.raises(Problem, match=f"^rows:{re.escape(reason)}"):
        contracts.parse(Path("rows"), text)


def test_each_row_that_fails_a_call_says_why():
    assert not [f"{row.file}:{row.line}"
                for row in contracts.read(contracts.TABLE)
                if row.action in ("value", "body") and not row.words("why")]
