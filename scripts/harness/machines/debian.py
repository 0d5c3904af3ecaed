# SPDX-License-Identifier: GPL-2.0
"""Unpacks Debian packages into the cache, without installing them."""

import functools
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from ..base.host import CACHE, Failure, filling, locked, output, step
from ..base.packages import supported_release

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


@dataclass(frozen=True)
class Archive:
    """A private apt state for both architectures, on the host's mirrors."""

    name: str
    suite: str | None = None  # None stands for the host's own release.
    security: bool = False

    @property
    def state(self) -> Path:
        return CACHE / "apt" / self.name

    def mirrors(self) -> list[tuple[str, str]]:
        """Each address and suite, where the host has its own release from."""
        own = supported_release()
        endings = ("", "-security") if self.security else ("",)
        targets = output(["apt-get", "indextargets", "--no-release-info",
                          "--format", "$(REPO_URI) $(RELEASE)"])
        found = sorted({(uri, f"{self.suite or own}{ending}")
                        for uri, suite in map(str.split, targets.splitlines())
                        for ending in endings if suite == own + ending})
        if not found:
            raise Failure(f'apt has no source for the suite "{own}"')
        return found

    def sources(self) -> str:
        return "".join(f"deb [signed-by={KEYRING}] {uri} {suite} main\n"
                       for uri, suite in self.mirrors())

    def command(self, tool: str) -> list[str]:
        return [tool, "-q",
                f"-oDir::State={self.state}", f"-oDir::Cache={self.state}",
                "-oDir::State::status=/dev/null",
                f"-oDir::Etc::SourceList={self.state}/sources.list",
                "-oDir::Etc::SourceParts=/dev/null",
                "-oAPT::Architectures=amd64,arm64",
                "-oAcquire::Languages=none", "-oAcquire::Retries=3",
                "-oAcquire::IndexTargets::deb::DEP-11::DefaultEnabled=false"]

    @functools.cache
    def apt(self, tool: str) -> list[str]:
        """The command line of an apt tool, with fresh package lists."""
        with locked(self.state):
            (self.state / "lists/partial").mkdir(parents=True, exist_ok=True)
            (self.state / "sources.list").write_text(self.sources())
            step(f"reading the {self.name} package lists",
                 [*self.command("apt-get"), "update", "--error-on=any"])
        return self.command(tool)

    def dependency(self, package: str, prefix: str) -> str:
        """The dependency of a package whose name starts with a prefix."""
        text = output([*self.apt("apt-cache"), "depends", package])
        found = re.search(rf"Depends: <?({re.escape(prefix)}[^\s>]*)", text)
        if not found:
            raise Failure(f"{package} does not depend on any {prefix}*")
        return found[1]

    def unpack(self, folder: Path, *packages: str) -> None:
        with tempfile.TemporaryDirectory(dir=folder) as debs:
            step(f"fetching {' '.join(packages)}",
                 [*self.apt("apt-get"), "download", *packages], Path(debs))
            for deb in Path(debs).glob("*.deb"):
                output(["dpkg-deb", "-x", deb, folder])

    def unpacked(self, name: str, *packages: str) -> Path:
        """The cache entry of this name, which holds these packages."""
        with filling(CACHE / name) as folder:
            if folder:
                self.unpack(folder, *packages)
        return CACHE / name


STABLE = Archive("stable", security=True)
BOOKWORM = Archive("bookworm", "bookworm", security=True)
BACKPORTS = Archive("backports", "trixie-backports")


def archive_of(series: str) -> Archive:
    """Where a series of Linux comes from. Only Debian 12 has 6.1."""
    older = series == "6.1" and supported_release() != "bookworm"
    return BOOKWORM if older else STABLE
