# SPDX-License-Identifier: GPL-2.0
"""Tests what kdefer.mk does with the variables of a client's Kbuild."""

import re
import subprocess
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from ..base.arch import Arch
from ..base.host import folder_of, output
from ..base.jobs import Job
from ..base.tally import Tally
from ..machines import modules
from ..machines.kernels import Kernel, stock

INCLUDE = "include $(KDEFER)/scripts/kdefer.mk"
TRACK = "KDEFER_TRACK := y"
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
# This does not include kdefer, and defines pr_fmt() before any header. Its
# last line looks like a __free() that cannot be tracked, but is none.
LOCKER = """
#define pr_fmt(fmt) "locker: " fmt
#include <linux/mutex.h>
#include <linux/printk.h>
static __used void lock(struct mutex *m) { mutex_lock(m); pr_info("held"); }
static __used const char text[] = "__free(a) b"; /* __free(c) d */
"""
FREES = """
#include <linux/slab.h>
struct pair { int a, b; };
DEFINE_FREE(pair, struct pair, (void)_T)
static __used void run(void)
{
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
# Each mistake goes in place of its word, and the build must name that line.
JUMPS = """
#include <linux/kdefer.h>
int work(void);
static __used int run(void)
{
\tBEFORE
\tKDEFER_FRAME(int);
\tkdefer(kfree, NULL);
\tAFTER
out: __maybe_unused;
\tkreturn(work()); /* no return here */
}
"""
MISPLACED = {"BEFORE": "if (work()) goto out;",
             "AFTER": "if (work()) return 1;"}

# Each of these Kbuild files must stop the build with its message.
BAD_SWITCHES = {
    f"KDEFER_TRACK := yes\n{INCLUDE}": 'is "yes", but must be y or n',
    f"{INCLUDE}\n{TRACK}": "set KDEFER_TRACK before the line that includes",
    f"KDEFER_TRACK_client.o := y\n{INCLUDE}": "can only be n",
    f"KDEFER_ENTRY_FLAGS := y\n{INCLUDE}": "can have only KDEFER_RELEASE",
}
# Each of these declarations must be refused, with a note of what to write.
UNTRACKABLE = {
    "struct pair p __free(pair) = { 1, 2 };": '"= (struct type){ ... }"',
    "char __free(kfree) *p = NULL;": '"type *name __free(...) = value"',
}


def make(kernel: Kernel, folder: Path, *arguments: str) -> tuple[bool, str]:
    """Whether the build succeeds, and what it printed."""
    done = subprocess.run(
        [*kernel.make, f"M={folder}", f"KDEFER={modules.kdefer(kernel)}",
         "CONFIG_DEBUG_INFO_BTF_MODULES=", *arguments],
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


def reach(arch: Arch) -> Tally:
    """Tracking covers each file of a folder, and of those below it."""
    tracked = {"first.o": True, "exempt.o": False, "sub/inner.o": True}
    kernel, tally = stock("6.12", arch), Tally()
    files = {name.replace(".o", ".c"): LOCKER for name in tracked}
    files["Kbuild"] = "\n".join([
        "obj-m := client.o", f"client-y := {' '.join(tracked)}", TRACK,
        INCLUDE, "KDEFER_TRACK_exempt.o := n", ""])
    with folder_of(files) as folder:
        built, said = make(kernel, folder, "W=1", *tracked)
        tally.check(built and not said, said)
        for name, expected in tracked.items():
            symbols = output([f"{arch.cross_compile}nm", folder / name])
            tally.check(("kdefer" in symbols) == expected
                        and "mutex_lock" in symbols, f"{name}:\n{symbols}")
    return tally


def refusals(arch: Arch) -> Tally:
    kernel, tally = stock("6.12", arch), Tally()

    def expect_refusal(files: Mapping[str, str], message: str) -> None:
        with folder_of(files) as folder:
            built, said = make(kernel, folder, "client.o")
        tally.check(not built and message in said,
                    f"expected {message!r}, got\n{said[:2000]}")

    for lines, message in BAD_SWITCHES.items():
        expect_refusal({"Kbuild": f"obj-m := client.o\n{lines}\n",
                        "client.c": LOCKER}, message)
    for declaration, message in UNTRACKABLE.items():
        expect_refusal({"Kbuild": f"obj-m := client.o\n{TRACK}\n{INCLUDE}\n",
                        "client.c": f"{FREES}\t{declaration}\n}}\n"}, message)
    return tally


def entry_flags(arch: Arch) -> Tally:
    kernel, tally = stock("6.12", arch), Tally()
    both = "KDEFER_RELEASE_LOCKS | KDEFER_TEARDOWN"
    for given, wanted in {"": "0", both: both, both.replace("|", ""): both,
                          "KDEFER_TEARDOWN": "KDEFER_TEARDOWN"}.items():
        with folder_of({"client.c": ENTRIES.replace("WANTED", wanted),
                        "Kbuild": f"obj-m := client.o\n{TRACK}\n{INCLUDE}\n"
                        f"KDEFER_ENTRY_FLAGS := {given}\n"}) as folder:
            built, said = make(kernel, folder, "client.o")
        tally.check(built and not said, f"{given}:\n{said}")
    return tally


def helpful_errors(arch: Arch) -> Tally:
    kernel, tally = stock("6.12", arch), Tally()
    kbuild = f"obj-m := client.o\n{INCLUDE}\n"
    for word, mistake in MISPLACED.items():
        line = JUMPS.split("\n").index(f"\t{word}") + 1
        source = re.sub("BEFORE|AFTER", "", JUMPS.replace(word, mistake))
        with folder_of({"client.c": source, "Kbuild": kbuild}) as folder:
            built, said = make(kernel, folder, "client.o")
        first = re.search(r"client\.c:(\d+):(\d+:)? (error|note)", said)
        tally.check(not built and first and int(first[1]) == line
                    and "KDEFER_FRAME" in said, f"{mistake}\n{said}")

    for late in (False, True):
        source = "#define LATE\n" * late + INIT_CALLS
        with folder_of({"client.c": source, "Kbuild": kbuild}) as folder:
            _, said = make(kernel, folder, "modules")
        tally.check(re.search("mismatch in reference: late", said) if late
                    else not said, f"deferring an __init function:\n{said}")
    return tally


def jobs(arches: Sequence[Arch]) -> list[Job]:
    return [Job(f"kdefer.mk: {title}", partial(test, arches[0]))
            for title, test in (("extra symbols", extra_symbols),
                                ("the reach of tracking", reach),
                                ("refusals", refusals),
                                ("the flags of entries", entry_flags),
                                ("helpful errors", helpful_errors))]
