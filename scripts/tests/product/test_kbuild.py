# SPDX-License-Identifier: GPL-2.0
"""Tests what kdefer.mk does with the variables of a client's Kbuild."""

import re
import subprocess
from pathlib import Path

from harness.base.host import ROOT, folder_of, output
from harness.machines import modules
from harness.machines.kernels import stock

from ..support.parameters import table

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


def make(kernel, folder, *arguments, kdefer=None):
    """Whether the build succeeds, and what it printed."""
    done = subprocess.run(
        [*kernel.make, f"M={folder}", "CONFIG_DEBUG_INFO_BTF_MODULES=",
         f"KDEFER={kdefer or modules.kdefer(kernel)}", *arguments],
        text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    return not done.returncode, done.stdout


def make_files(kernel, files, *arguments):
    with folder_of(files) as folder:
        return make(kernel, folder, *arguments)


def client(source, *lines):
    return {"client.c": source,
            "Kbuild": "\n".join(["obj-m := client.o", *lines, ""])}


def test_extra_symbols_may_be_named_anywhere(kernel):
    provider = modules.build(kernel, "provider", {
        "provider.c": PROVIDER.encode(), "Kbuild": b"obj-m := provider.o\n"})
    extra = f"KBUILD_EXTRA_SYMBOLS += {provider}/Module.symvers"
    for lines in ([extra, INCLUDE], [INCLUDE, extra]):
        built, said = make_files(kernel, client(USER, *lines), "modules")
        assert built and not said, f"{lines}:\n{said}"
    built, said = make_files(kernel, client(USER, INCLUDE), "modules")
    assert not built and "provided" in said


def test_the_reach_of_tracking(kernel):
    """Tracking covers each file of a folder, and of those below it.

    An exemption names one file, by its path from the Kbuild file that has it.
    """
    kbuilds = {
        "Kbuild": ["obj-m := client.o sub/",
                   "client-y := first.o util.o lib/util.o lib/exempt.o",
                   "KDEFER_TRACK_util.o := n", INCLUDE,
                   "KDEFER_TRACK_lib/exempt.o := n",
                   "KDEFER_TRACK_sub/by_top.o := n",
                   "KDEFER_TRACK_sub/deep/by_top.o := n"],
        "sub/Kbuild": ["obj-m := util.o own.o by_top.o deep/",
                       "KDEFER_TRACK_own.o := n"],
        "sub/deep/Kbuild": ["obj-m := own.o by_top.o", INCLUDE],
    }
    tracked = {"first.o": True, "util.o": False,
               "lib/util.o": True, "lib/exempt.o": False,
               "sub/util.o": True, "sub/own.o": False, "sub/by_top.o": False,
               "sub/deep/own.o": True, "sub/deep/by_top.o": False}
    files = {name.replace(".o", ".c"): LOCKER for name in tracked}
    files |= {name: "\n".join([*lines, ""]) for name, lines in kbuilds.items()}
    with folder_of(files) as folder:
        built, said = make(kernel, folder, "W=1", *tracked)
        assert built and not said, said
        for name, expected in tracked.items():
            symbols = output([f"{kernel.arch.cross_compile}nm", folder / name])
            assert "mutex_lock" in symbols, name
            assert ("kdefer" in symbols) == expected, name


@table("files, message", {
    "a bad exemption": (client(LOCKER, "KDEFER_TRACK_client.o := no", INCLUDE),
                        "can only be n"),
    "a bad flag": (client(LOCKER, "KDEFER_ENTRY_FLAGS := y", INCLUDE),
                   "can have only KDEFER_RELEASE"),
    "kdefer in an exempt file":
        (client(USER, "KDEFER_TRACK_client.o := n", INCLUDE), "is exempt"),
    "headers without kdefer.mk":
        (client(USER, "ccflags-y += -I$(KDEFER)/include"), "kdefer.mk"),
    "kdefer.mk in a subfolder alone":
        ({"Kbuild": "obj-m := sub/\n", "sub/client.c": USER,
          "sub/Kbuild": f"obj-m := client.o\n{INCLUDE}\n"},
         "include kdefer.mk in the top Kbuild file"),
})
def test_the_first_error_names(kernel, files, message):
    built, said = make_files(kernel, files, "modules")
    errors = re.findall(r"(?:error:|\*\*\*) .*", said)
    assert not built and errors and message in errors[0], said[:2000]


def test_a_subfolder_alone_will_do_if_it_has_the_symbols(kernel):
    symbols = modules.kdefer(kernel) / "Module.symvers"
    built, said = make_files(kernel, {
        "Kbuild": f"obj-m := sub/\nexport KBUILD_EXTRA_SYMBOLS={symbols}",
        "sub/Kbuild": f"obj-m := client.o\n{INCLUDE}\n",
        "sub/client.c": INIT_CALLS}, "modules")
    assert built and not said, said


def test_a_folder_inherits_entry_flags_unless_it_sets_its_own(kernel):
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
    built, said = make_files(kernel, files, *(
        str(Path(name, "client.o")) for name in folders))
    assert built and not said, said


def test_a_client_finds_the_build_of_a_checkout_for_its_kernel(kernel):
    other = stock("6.1", kernel.arch)
    borrowed = modules.sources(ROOT, ["include/**/*", "scripts/*.mk"])
    files = {f"kdefer/{name}": text for name, text in STAND_IN.items()}
    files |= {f"kdefer/{name}": t.decode() for name, t in borrowed.items()}
    files |= {"client/Kbuild": f"{INCLUDE}\n", "out/kdefer.c": MODULE}

    with folder_of(files) as folder:
        checkout, out = folder / "kdefer", folder / "out"

        def build(builder, tree, *arguments):
            built, said = make(builder, tree, "modules", *arguments,
                               kdefer=checkout)
            assert built, said

        def expect(user, found, *arguments):
            built, said = make(user, folder / "client", "modules", *arguments,
                               kdefer=checkout)
            refusal = f"kdefer is not built for {user.release}; run make"
            assert built if found else not built and refusal in said, said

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


def test_a_jump_past_a_frame_is_named(kernel):
    built, said = make_files(kernel, client(JUMP, INCLUDE), "client.o")
    first = re.search(r"client\.c:(\d+):(\d+:)? (error|note)", said)
    assert not built and first and "KDEFER_FRAME" in said, said
    assert int(first[1]) == JUMP[:JUMP.index("goto")].count("\n") + 1, said


def test_init_code_may_defer_an_init_function(kernel):
    _, said = make_files(kernel, client(INIT_CALLS, INCLUDE), "modules")
    assert not said, said


def test_other_code_may_not_defer_an_init_function(kernel):
    source = f"#define LATE\n{INIT_CALLS}"
    _, said = make_files(kernel, client(source, INCLUDE), "modules")
    assert "mismatch in reference: late" in said, said


def test_a_lock_function_without_a_stand_in_stops_the_build(kernel):
    """To kdefer, this is as if the kernel had renamed mutex_lock_io()."""
    files = {name: text.decode()
             for name, text in modules.kdefer_sources().items()}
    header = "include/linux/kdefer/impl/stand_ins.h"
    files[header] = files[header].replace(" mutex_lock_io,", " old_lock_io,")
    built, said = make_files(kernel, files, "kmod/track/stand_ins.o")
    assert not built and "calls no stand-in" in said, said
