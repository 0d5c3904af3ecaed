# SPDX-License-Identifier: GPL-2.0
"""make survey: hardens each of Debian's DKMS packages that builds plainly.

The packages are unpacked into the cache and built in a throwaway chroot.
"""

import platform
import re
from collections import Counter
from pathlib import Path

from ..base.arch import Arch, arch_named
from ..base.host import Failure, output, say
from ..base.options import chosen
from ..machines.debian import STABLE
from ..machines.kernels import stock
from ..machines.modules import WORK
from ..packaging.chroot import Unavailable
from ..packaging.override import Dkms, dkms_for, own_series

WANTED_SHARE = 0.8
HEADLINE = re.compile(
    r"^# \S+: (?P<points>\d+) entry points?: (?P<entries>\d+) with an entry, "
    r"(?P<left>\d+) left on purpose", re.M)
NO_ROW = re.compile(r"\tno row for (\w+)")
LICENCE = re.compile(rb'^\s*MODULE_LICENSE\s*\(\s*"([^"]*)"', re.M)


def native() -> Arch:
    """DKMS cannot cross-compile."""
    return arch_named(platform.machine())


def packages() -> list[str]:
    listed = output([*STABLE.apt("apt-cache"), "search", "--names-only", "--",
                     "-dkms$"])
    return sorted({line.split()[0] for line in listed.splitlines()}
                  - {"dh-dkms"})


def figures(counts: Counter[str]) -> str:
    points = max(counts["points"], 1)
    covered = counts["entries"] + counts["left"]
    return (f"{counts['points']} entry points, {covered / points:.0%} "
            f"covered by a row, {counts['entries'] / points:.0%} with an "
            "entry")


def forbids_gpl_symbols(folder: Path) -> bool:
    """The kernel lets no such module use kdefer, however it is built."""
    licences = [licence for source in folder.rglob("*.c")
                for licence in LICENCE.findall(source.read_bytes())]
    return bool(licences) and not any(b"GPL" in text for text in licences)


def survey(dkms: Dkms, name: str, no_row: Counter[str]) -> Counter[str]:
    unpacked = STABLE.unpacked(f"dkms-survey/{name}", name)
    conf = next(unpacked.glob("usr/src/*/dkms.conf"), None)
    if not conf:
        say(f"{name}: has no dkms.conf")
        return Counter()
    if forbids_gpl_symbols(conf.parent):
        say(f"{name}: its licence is not GPL-compatible")
        return Counter()
    try:
        with dkms.added(conf.parent) as package:
            plain, log = dkms.build(package, hardened=False)
            built, log = (dkms.build(package, hardened=True) if plain
                          else (False, log))
    except Failure as refusal:
        plain, built, log = False, False, str(refusal)
    saved = WORK / "logs" / f"survey-{name}.log"
    saved.parent.mkdir(parents=True, exist_ok=True)
    saved.write_text(log)
    if not plain:
        say(f"{name}: does not build plainly; see {saved}")
        return Counter()
    counts = Counter(plain=1)
    if not built:
        say(f"{name}: FAILS to build hardened; see {saved}")
        return counts
    counts["hardened"] = 1
    for headline in HEADLINE.finditer(log):
        counts.update({key: int(number)
                       for key, number in headline.groupdict().items()})
    no_row.update(NO_ROW.findall(log))
    say(f"{name}: {figures(counts)}")
    return counts


def main() -> int:
    names, total = chosen("PACKAGE", packages()), Counter[str]()
    no_row = Counter[str]()
    try:
        # The stock kernels lack USB, sound and video, so some symbols of
        # those are undefined. That does not matter, as nothing is loaded.
        with dkms_for(stock(own_series(), native()),
                      "KBUILD_MODPOST_WARN=1") as dkms:
            for name in names:
                total.update(survey(dkms, name, no_row))
    except Unavailable as why:
        raise Failure(f"a chroot needs the right to mount: {why}")
    if no_row:
        say("most often without a row: " + ", ".join(
            f"{role} ({count})" for role, count in no_row.most_common(15)))
    print(f"of {len(names)} packages, {total['plain']} build plainly and "
          f"{total['hardened']} hardened; {figures(total)}")
    covered = total["entries"] + total["left"]
    return int(not 0 < total["hardened"] == total["plain"]
               or covered < WANTED_SHARE * total["points"])
