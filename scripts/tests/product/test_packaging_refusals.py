# SPDX-License-Identifier: GPL-2.0
"""Tests that stale clients and unsupported kernels are refused clearly."""

import re
import shutil
import subprocess
from functools import partial

import pytest

from harness.base.host import ROOT, folder_of, output
from harness.machines import modules
from harness.machines.guest import Guest
from harness.machines.kernels import DEBUG, stock

from ..support.choices import FIRST, LAST
from ..support.guests import assert_passes
from ..support.parameters import table

INLINE = ROOT / "scripts/packaging/tests/inline.c"
STALE_SCRIPT = """
insmod kdefer.ko
insmod stale.ko || true
check "a stale client is refused" test ! -e /sys/module/stale
dmesg >/tmp/log
check "the log says why" grep -q "stale: Unknown symbol {symbol}" /tmp/log
check "the same client loads once rebuilt" insmod current.ko
rmmod current
rmmod kdefer
"""


def inline_client(kernel, tree, name, abi):
    """Build inline.c against headers whose ABI symbol is renamed to "abi"."""
    files = modules.sources(ROOT, ["include/**/*", "scripts/*.*"])
    for built in ("Module.symvers", ".Module.symvers.cmd"):
        files[built] = (tree / built).read_bytes()
    files = {f"kdefer/{path}": re.sub(rb"__kdefer_abi_\d+", abi, text)
             for path, text in files.items()}
    files[f"{name}.c"] = INLINE.read_bytes()
    files["Kbuild"] = (f"obj-m := {name}.o\n"
                       "include $(src)/kdefer/scripts/kdefer.mk\n").encode()
    return modules.build(kernel, name, files) / f"{name}.ko"


@table("get_kernel, modversions", {
    "without MODVERSIONS": (DEBUG[FIRST].build, False),
    "with MODVERSIONS": (partial(stock, "6.12", LAST), True),
})
def test_a_stale_client_does_not_load(get_kernel, modversions):
    kernel, symbol = get_kernel(), "__kdefer_abi_0"
    assert kernel.has("MODVERSIONS") == modversions
    tree = modules.kdefer(kernel)
    stale = inline_client(kernel, tree, "stale", symbol.encode())
    files = [tree / "kdefer.ko", stale,
             inline_client(kernel, tree, "current", rb"\g<0>")]
    imports = re.findall(r"\w*k(?:defer|panic)\w*",
                         output(["nm", "--undefined-only", stale]))
    assert imports == [symbol], "inline.c is not all inline"
    assert_passes(Guest("stale", kernel, files,
                        STALE_SCRIPT.format(symbol=symbol), cpus=1))


@pytest.fixture
def checkout():
    """kdefer's sources, with a client in hello/."""
    with folder_of({name: text.decode() for name, text
                    in modules.kdefer_sources().items()}) as folder:
        shutil.copytree(ROOT / "Documentation/examples/hello",
                        folder / "hello")
        yield folder


def assert_only_error(reason, kernel, checkout, tree, setting):
    done = subprocess.run(
        [*kernel.make, f"M={checkout / tree}", f"KDEFER={checkout}", setting,
         "modules"], text=True, capture_output=True)
    errors = [line for line in done.stderr.splitlines()
              if not line.startswith("make")]
    assert done.returncode and len(errors) == 1, done.stderr[:1000]
    assert reason in errors[0]


# kdefer and its clients share the check, so each gets half the cases.
@table("tree, change, reason", {
    "another architecture": (".", "#undef CONFIG_X86_64\n#undef CONFIG_ARM64",
                             "x86-64 and arm64 only"),
    "UML": ("hello", "#define CONFIG_UML 1", "x86-64 and arm64 only"),
    "no VMAP_STACK":
        (".", "#undef CONFIG_VMAP_STACK", "needs CONFIG_VMAP_STACK"),
    "no KALLSYMS":
        ("hello", "#undef CONFIG_KALLSYMS", "needs CONFIG_KALLSYMS"),
    "KMSAN": (".", "#define CONFIG_KMSAN 1", "KMSAN"),
    "5.15": ("hello", "#undef LINUX_VERSION_CODE\n"
             "#define LINUX_VERSION_CODE KERNEL_VERSION(5, 15, 0)",
             "6.1 or later"),
})
def test_an_unsupported_kernel(kernel, checkout, tree, change, reason):
    """A change to <linux/version.h> imitates the kernel."""
    header = checkout / "linux/version.h"
    header.parent.mkdir()
    header.write_text(f"#include_next <linux/version.h>\n{change}\n")
    assert_only_error(reason, kernel, checkout, tree,
                      f"KCPPFLAGS=-I{checkout}")


def test_a_kernel_without_cleanup_h(kernel, checkout):
    """With only its generated headers in reach, a kernel has no cleanup.h."""
    generated = kernel.kdir / "include/generated"
    assert_only_error(
        "needs <linux/cleanup.h>", kernel, checkout, "hello",
        f"LINUXINCLUDE=-I{generated}/uapi -include {generated}/autoconf.h")
