# SPDX-License-Identifier: GPL-2.0
"""Tests that stale clients and unsupported kernels are refused clearly."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle
from pathlib import Path

from ..base.arch import Arch
from ..base.host import ROOT, output
from ..base.jobs import Job
from ..base.tally import Tally
from ..machines import modules
from ..machines.guest import Guest
from ..machines.judge import judge
from ..machines.kernels import DEBUG, Kernel, stock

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

# Each key is added to <linux/version.h> to imitate an unsupported kernel. Its
# value is the only error that the build may then give.
UNSUPPORTED = {
    "#undef CONFIG_X86_64\n#undef CONFIG_ARM64": "x86-64 and arm64 only",
    "#define CONFIG_UML 1": "x86-64 and arm64 only",
    "#undef CONFIG_VMAP_STACK": "needs CONFIG_VMAP_STACK",
    "#undef CONFIG_KALLSYMS": "needs CONFIG_KALLSYMS",
    "#define CONFIG_KMSAN 1": "KMSAN",
    "#undef LINUX_VERSION_CODE\n"
    "#define LINUX_VERSION_CODE KERNEL_VERSION(5, 15, 0)": "6.1 or later",
}


def inline_client(kernel: Kernel, tree: Path, name: str, abi: bytes) -> Path:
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


def stale_client(get: Callable[[], Kernel], modversions: bool) -> Tally:
    kernel, symbol = get(), "__kdefer_abi_0"
    tree = modules.kdefer(kernel)
    stale = inline_client(kernel, tree, "stale", symbol.encode())
    files = [tree / "kdefer.ko", stale,
             inline_client(kernel, tree, "current", rb"\g<0>")]
    tally = judge(Guest("stale", kernel, files,
                        STALE_SCRIPT.format(symbol=symbol), cpus=1))
    imports = re.findall(r"\w*k(?:defer|panic)\w*",
                         output(["nm", "--undefined-only", stale]))
    tally.check(imports == [symbol], f"inline.c is not all inline: {imports}")
    tally.check(kernel.has("MODVERSIONS") == modversions,
                f"{kernel.name} has the wrong CONFIG_MODVERSIONS")
    return tally


def unsupported(arch: Arch) -> Tally:
    kernel, tally = stock("6.12", arch), Tally()
    with tempfile.TemporaryDirectory() as folder:
        for name, text in modules.kdefer_sources().items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(text)
        client = shutil.copytree(ROOT / "Documentation/examples/hello",
                                 Path(folder, "hello"))
        header = Path(folder, "linux/version.h")
        header.parent.mkdir()

        def expect(reason: str, tree: str | Path, setting: str) -> None:
            done = subprocess.run(
                [*kernel.make, f"M={tree}", f"KDEFER={folder}", setting,
                 "modules"], text=True, capture_output=True)
            errors = [line for line in done.stderr.splitlines()
                      if not line.startswith("make")]
            tally.check(done.returncode and len(errors) == 1
                        and reason in errors[0],
                        f"expected only {reason!r}, got\n{done.stderr[:1000]}")

        # kdefer and its clients share the check, so each gets half the cases.
        for (change, reason), tree in zip(UNSUPPORTED.items(),
                                          cycle([folder, client])):
            header.write_text(f"#include_next <linux/version.h>\n{change}\n")
            expect(reason, tree, f"KCPPFLAGS=-I{folder}")

        # With only its generated headers in reach, a kernel has no cleanup.h.
        generated = kernel.kdir / "include/generated"
        expect("needs <linux/cleanup.h>", client, "LINUXINCLUDE="
               f"-I{generated}/uapi -include {generated}/autoconf.h")
    return tally


def jobs(arches: Sequence[Arch]) -> list[Job]:
    """With both architectures, each takes one setting of MODVERSIONS."""
    first, last = arches[0], arches[-1]
    return [Job("a stale client, without MODVERSIONS",
                partial(stale_client, DEBUG[first].build, False)),
            Job("a stale client, with MODVERSIONS",
                partial(stale_client, partial(stock, "6.12", last), True)),
            Job("unsupported kernels", partial(unsupported, first))]
