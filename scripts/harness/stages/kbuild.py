# SPDX-License-Identifier: GPL-2.0
"""Tests what kdefer.mk does with the variables of a client's Kbuild."""

import re
import subprocess
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from ..base.arch import Arch
from ..base.host import ROOT, folder_of, output
from ..base.jobs import Job
from ..base.tally import Tally
from ..machines import modules
from ..machines.kernels import Kernel, stock

INCLUDE = "include $(KDEFER)/scripts/kdefer.mk"
MODULE = """
#include <linux/module.h>
MODULE_DESCRIPTION("A client that tests kdefer.mk");
MODULE_LICENSE("GPL");
"""
PROVIDER = MODULE + """
int provided(void);
int provided(void) { return 0; }
EXPORT_SYMBOL_GPL(provided);
"""
USER = MODULE + """
#include <linux/kdefer.h>
int provided(void);
static __used int use(void) { return kmust(provided()); }
"""
# This does not include kdefer, and defines pr_fmt() before any header.
LOCKER = """
#define pr_fmt(fmt) "locker: " fmt
#include <linux/mutex.h>
#include <linux/printk.h>
static __used void lock(struct mutex *m) { mutex_lock(m); pr_info("held"); }
"""
ENTRIES = """
#include <linux/kdefer/entry.h>
static_assert(KDEFER_ENTRY_FLAGS == (WANTED));
"""
# modpost must accept the first function, and object to the second.
INIT_CALLS = MODULE + """
#include <linux/kdefer.h>
static noinline void __init undo(int n) { pr_info("%d", n); }
DEFINE_KDEFER_FN(undo, int);
static int __init early(void) { kdefer_scoped(undo, 1); return kmust(1); }
module_init(early);
#ifdef LATE
static __used void late(void) { kdefer_scoped(undo, 2); }
#endif
"""
# The build must name the line of this jump past a frame.
JUMP = """
#include <linux/kdefer.h>
int work(void);
static __used int run(void)
{
\tif (work()) goto out;
\tKDEFER_FRAME(int);
\tkdefer(kfree, NULL);
out: __maybe_unused;
\tkreturn(work());
}
"""
# With kdefer.mk beside it, this builds in a moment and passes for a checkout.
STAND_IN = {"Kbuild": "include $(src)/scripts/kdefer.mk\nobj-m := kdefer.o\n",
            "kdefer.c": MODULE}

# Each of these Kbuild files must stop the build of its source with a message.
REFUSALS = (
    (f"KDEFER_TRACK_client.o := no\n{INCLUDE}", LOCKER, "can only be n"),
    (f"KDEFER_ENTRY_FLAGS := y\n{INCLUDE}", LOCKER,
     "can have only KDEFER_RELEASE"),
    (f"KDEFER_TRACK_client.o := n\n{INCLUDE}", USER, "is exempt"),
    ("ccflags-y += -I$(KDEFER)/include", USER, "kdefer.mk"),
)


def make(kernel: Kernel, folder: Path, *arguments: str,
         kdefer: Path | None = None) -> tuple[bool, str]:
    """Whether the build succeeds, and what it printed."""
    done = subprocess.run(
        [*kernel.make, f"M={folder}", "CONFIG_DEBUG_INFO_BTF_MODULES=",
         f"KDEFER={kdefer or modules.kdefer(kernel)}", *arguments],
        text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    return not done.returncode, done.stdout


def extra_symbols(arch: Arch) -> Tally:
    """A client may name another module's symbols anywhere in its Kbuild."""
    kernel, tally = stock("6.12", arch), Tally()
    provider = modules.build(kernel, "provider", {
        "provider.c": PROVIDER.encode(), "Kbuild": b"obj-m := provider.o\n"})
    extra = f"KBUILD_EXTRA_SYMBOLS += {provider}/Module.symvers"
    with folder_of({"user.c": USER}) as folder:
        for lines in ([extra, INCLUDE], [INCLUDE, extra], [INCLUDE]):
            (folder / "Module.symvers").unlink(missing_ok=True)
            (folder / "Kbuild").write_text(
                "\n".join(["obj-m := user.o", *lines, ""]))
            built, said = make(kernel, folder, "modules")
            tally.check(built == (extra in lines) and built == (not said),
                        f"{lines}:\n{said}")
    return tally


def check_tracking(kernel: Kernel, kbuilds: Mapping[str, Sequence[str]],
                   tracked: Mapping[str, bool]) -> Tally:
    """Build each object with these Kbuild files, and see if it is tracked."""
    tally = Tally()
    files = {name.replace(".o", ".c"): LOCKER for name in tracked}
    files |= {name: "\n".join([*lines, ""]) for name, lines in kbuilds.items()}
    with folder_of(files) as folder:
        built, said = make(kernel, folder, "W=1", *tracked)
        tally.check(built and not said, said)
        for name, expected in tracked.items() if built else ():
            symbols = output([f"{kernel.arch.cross_compile}nm", folder / name])
            tally.check(("kdefer" in symbols) == expected
                        and "mutex_lock" in symbols, f"{name}:\n{symbols}")
    return tally


def reach(arch: Arch) -> Tally:
    """Tracking covers each file of a folder, and of those below it.

    An exemption names one file, by its path from the Kbuild file that has it.
    """
    return check_tracking(stock("6.12", arch), {
        "Kbuild": ["obj-m := client.o sub/",
                   "client-y := first.o util.o lib/util.o lib/exempt.o",
                   "KDEFER_TRACK_util.o := n", INCLUDE,
                   "KDEFER_TRACK_lib/exempt.o := n",
                   "KDEFER_TRACK_sub/by_top.o := n",
                   "KDEFER_TRACK_sub/deep/by_top.o := n"],
        "sub/Kbuild": ["obj-m := util.o own.o by_top.o deep/",
                       "KDEFER_TRACK_own.o := n"],
        "sub/deep/Kbuild": ["obj-m := own.o by_top.o", INCLUDE],
    }, {"first.o": True, "util.o": False,
        "lib/util.o": True, "lib/exempt.o": False,
        "sub/util.o": True, "sub/own.o": False, "sub/by_top.o": False,
        "sub/deep/own.o": True, "sub/deep/by_top.o": False})


def old_switches(arch: Arch) -> Tally:
    """KDEFER_TRACK has no effect, whatever it says and wherever it stands."""
    kernel, tally = stock("6.12", arch), Tally()
    for lines in (["KDEFER_TRACK := n", INCLUDE],
                  [INCLUDE, "KDEFER_TRACK := y", "KDEFER_TRACK_a.o := y"]):
        tally += check_tracking(kernel, {"Kbuild": ["obj-m := a.o", *lines]},
                                {"a.o": True})
    return tally


def refusals(arch: Arch) -> Tally:
    kernel, tally = stock("6.12", arch), Tally()

    def expect_refusal(files: Mapping[str, str], message: str) -> None:
        with folder_of(files) as folder:
            built, said = make(kernel, folder, "modules")
        errors = re.findall(r"(?:error:|\*\*\*) .*", said)
        tally.check(not built and errors and message in errors[0],
                    f"expected {message!r}, got\n{said[:2000]}")

    for lines, source, message in REFUSALS:
        expect_refusal({"Kbuild": f"obj-m := client.o\n{lines}\n",
                        "client.c": source}, message)
    expect_refusal({"Kbuild": "obj-m := sub/\n", "sub/client.c": USER,
                    "sub/Kbuild": f"obj-m := client.o\n{INCLUDE}\n"},
                   "include kdefer.mk in the top Kbuild file")

    symbols = modules.kdefer(kernel) / "Module.symvers"
    with folder_of({
            "Kbuild": f"obj-m := sub/\nexport KBUILD_EXTRA_SYMBOLS={symbols}",
            "sub/Kbuild": f"obj-m := client.o\n{INCLUDE}\n",
            "sub/client.c": INIT_CALLS}) as folder:
        built, said = make(kernel, folder, "modules")
    tally.check(built and not said, f"a subfolder with symbols:\n{said}")
    return tally


def entry_flags(arch: Arch) -> Tally:
    """A folder has the flags of the one above it, unless it sets its own."""
    kernel, tally = stock("6.12", arch), Tally()
    locks, teardown = "KDEFER_RELEASE_LOCKS", "KDEFER_TEARDOWN"
    both = f"{locks} | {teardown}"
    # Each folder has its objects, what it says of the flags, and their value.
    folders = {
        ".": ("kept/ added/ cleared/", f":= {locks}", locks),
        "kept": ("own/", "", locks),
        "kept/own": ("", f":= {teardown}", teardown),
        "added": ("", f"+= {teardown}", both),
        "cleared": ("joined/", ":=", "0"),
        "cleared/joined": ("", f":= {both}", both),
    }
    files = {}
    for name, (below, setting, wanted) in folders.items():
        files[f"{name}/client.c"] = ENTRIES.replace("WANTED", wanted)
        files[f"{name}/Kbuild"] = "\n".join([
            f"obj-m := client.o {below}", INCLUDE * (name == "."),
            setting and f"KDEFER_ENTRY_FLAGS {setting}", ""])
    with folder_of(files) as folder:
        built, said = make(kernel, folder, *(
            str(Path(name, "client.o")) for name in folders))
    tally.check(built and not said, said)
    return tally


def checkouts(arch: Arch) -> Tally:
    """A client finds the build of a checkout that suits its own kernel."""
    kernel, other, tally = stock("6.12", arch), stock("6.1", arch), Tally()
    borrowed = modules.sources(ROOT, ["include/**/*", "scripts/*.mk"])
    files = {f"kdefer/{name}": text for name, text in STAND_IN.items()}
    files |= {f"kdefer/{name}": t.decode() for name, t in borrowed.items()}
    files |= {"client/Kbuild": f"{INCLUDE}\n", "out/kdefer.c": MODULE}

    with folder_of(files) as folder:
        checkout, out = folder / "kdefer", folder / "out"

        def build(builder: Kernel, tree: Path, *arguments: str) -> None:
            built, said = make(builder, tree, "modules", *arguments,
                               kdefer=checkout)
            tally.check(built, said)

        def expect(user: Kernel, found: bool, *arguments: str) -> None:
            built, said = make(user, folder / "client", "modules", *arguments,
                               kdefer=checkout)
            refusal = f"kdefer is not built for {user.release}; run make"
            tally.check(built if found else not built and refusal in said,
                        f"{user.name} {arguments}, found={found}:\n{said}")

        expect(kernel, False)
        build(other, checkout)
        expect(other, True)
        expect(kernel, False)

        # The stock kernels are too old for MO=, but this has the same effect.
        build(kernel, out, f"src={checkout}")
        expect(kernel, True)
        expect(other, True)
        moved = out.rename(folder / "moved")
        expect(kernel, False)
        expect(kernel, True, f"KDEFER_OUTPUT={moved}")
    return tally


def helpful_errors(arch: Arch) -> Tally:
    kernel, tally = stock("6.12", arch), Tally()
    kbuild = f"obj-m := client.o\n{INCLUDE}\n"
    line = JUMP[:JUMP.index("goto")].count("\n") + 1
    with folder_of({"client.c": JUMP, "Kbuild": kbuild}) as folder:
        built, said = make(kernel, folder, "client.o")
    first = re.search(r"client\.c:(\d+):(\d+:)? (error|note)", said)
    tally.check(not built and first and int(first[1]) == line
                and "KDEFER_FRAME" in said, f"a jump past a frame:\n{said}")

    for late in (False, True):
        source = "#define LATE\n" * late + INIT_CALLS
        with folder_of({"client.c": source, "Kbuild": kbuild}) as folder:
            _, said = make(kernel, folder, "modules")
        tally.check(re.search("mismatch in reference: late", said) if late
                    else not said, f"deferring an __init function:\n{said}")
    return tally


def renamed_lock(arch: Arch) -> Tally:
    """To kdefer, this is as if the kernel had renamed mutex_lock_io()."""
    kernel, tally = stock("6.12", arch), Tally()
    files = {name: text.decode()
             for name, text in modules.kdefer_sources().items()}
    table = "include/linux/kdefer/impl/stand_ins.h"
    files[table] = files[table].replace(" mutex_lock_io,", " old_lock_io,")
    with folder_of(files) as folder:
        built, said = make(kernel, folder, "kmod/track/stand_ins.o")
    tally.check(not built and "calls no stand-in" in said,
                f"a lock function without a stand-in:\n{said}")
    return tally


def jobs(arches: Sequence[Arch]) -> list[Job]:
    return [Job(f"kdefer.mk: {title}", partial(test, arches[0]))
            for title, test in (("extra symbols", extra_symbols),
                                ("the reach of tracking", reach),
                                ("KDEFER_TRACK", old_switches),
                                ("refusals", refusals),
                                ("checkouts", checkouts),
                                ("the flags of entries", entry_flags),
                                ("a renamed lock", renamed_lock),
                                ("helpful errors", helpful_errors))]
