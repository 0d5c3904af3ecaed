# SPDX-License-Identifier: GPL-2.0
"""Fetches and runs Go, which the fuzzer and the benchmarks compare with."""

from pathlib import Path

from ..base.arch import Arch
from ..base.host import CACHE, output, step
from .debian import BACKPORTS

VERSION = "1.27"


def root() -> Path:
    """Return a GOROOT in the cache, whose tools run on this host."""
    host = output(["dpkg", "--print-architecture"]).strip()
    entry = BACKPORTS.unpacked(f"go-{VERSION}", f"golang-{VERSION}-go:{host}",
                               f"golang-{VERSION}-src")
    return entry / f"usr/lib/go-{VERSION}"


def go(title: str, *arguments: str | Path, arch: Arch | None = None) -> str:
    """Run the go command, offline and ignoring the user's own settings."""
    goroot = root()
    return step(title, [goroot / "bin/go", *arguments], env={
        "GOROOT": str(goroot), "GOCACHE": str(CACHE / "go-build"),
        "GOPATH": str(CACHE / "go-path"), "GOENV": "off", "GOFLAGS": "",
        "GO111MODULE": "off", "GOTOOLCHAIN": "local", "GOPROXY": "off",
        "CGO_ENABLED": "0", "GOOS": "linux",
        "GOARCH": arch.debian if arch else ""})


def build(source: Path, program: Path, arch: Arch | None = None) -> Path:
    """Build one file into a static program, by default for the host."""
    program.parent.mkdir(parents=True, exist_ok=True)
    go(f"building {source.name} with Go {VERSION}", "build", "-o", program,
       source, arch=arch)
    return program
