# SPDX-License-Identifier: GPL-2.0
"""Tests the CBOR example on Debian's stock kernels, the demo and its shell."""

import subprocess
from dataclasses import replace

import pytest

from harness.base.arch import X86_64
from harness.base.host import ROOT
from harness.machines import modules
from harness.machines.cbor import cbor_guest
from harness.machines.factorial import EXAMPLE
from harness.machines.guest import SCRIPTS
from harness.machines.kernels import STOCK_SERIES, stock

from ..support.choices import ARCHES, FIRST
from ..support.demo import DRIVER_SHOWS, PARSER_SHOWS
from ..support.guests import assert_passes

# The empty values override any kernel that the user's environment names.
MAKE = ["make", "-s", f"ARCH={FIRST.name}", "KERNEL=", "KDIR=", "IMAGE="]


@pytest.mark.parametrize("series", STOCK_SERIES)
def test_example(series, arch):
    assert_passes(cbor_guest("example", stock(series, arch), ". ./example.sh"))


def test_demo():
    """This goes through make, as each target has its own list of packages."""
    done = subprocess.run([*MAKE, "demo"], cwd=ROOT, text=True,
                          capture_output=True)
    assert done.returncode == 0, done.stderr
    for part in (*PARSER_SHOWS, *DRIVER_SHOWS):
        assert part in done.stdout, done.stdout


@pytest.mark.parametrize("folder, module", [
    pytest.param("", "cbor", id="with_the_example"),
    pytest.param(EXAMPLE, "factorial", id="with_a_folder")])
def test_shell(folder, module):
    """What is typed before the guest has opened its console would be lost."""
    command = ["timeout", "1200", *MAKE, "shell", f"M={folder}"]
    with subprocess.Popen(command, cwd=ROOT, text=True, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as shell:
        assert any("powers off" in line for line in shell.stdout)
        said, _ = shell.communicate("ls -d /sys/kernel/kdefer/*; exit\n")
    assert shell.returncode == 0
    assert f"/sys/kernel/kdefer/{module}" in said, said


@pytest.mark.skipif(X86_64 not in ARCHES, reason="only x86-64 has SEV-ES")
def test_example_in_an_encrypted_guest():
    """QEMU cannot emulate SEV-ES, so kdefer's question goes to a stand-in."""
    kernel = stock("6.12", X86_64)
    stand_in = modules.client(kernel, "kunit/sev")
    files = modules.kdefer_sources()
    files["Kbuild"] += b"ccflags-y += -Dcc_platform_has=sev_es_platform_has\n"
    deceived = modules.build(kernel, "kdefer-in-sev", files, [
        f"KBUILD_EXTRA_SYMBOLS={stand_in}/Module.symvers"])
    guest = cbor_guest("sev", kernel, ". ./sev.sh")
    # This kdefer.ko is copied last, so it replaces the usual one.
    assert_passes(replace(guest, files=[
        *guest.files, SCRIPTS / "sev.sh", stand_in / "sev_es.ko",
        deceived / "kdefer.ko"]))
