# SPDX-License-Identifier: GPL-2.0
"""Tests the campaign's judgement on runs that are made up, without a guest."""

from collections.abc import Mapping

from ..base.tally import Tally
from .bugs import Kind
from .calls import REACHED, Call, calls_in, pattern, sums
from .command import Row, shortfalls
from .console import HANGS
from .damage import Damage
from .file_model import model_of
from .outcomes import SURVIVED, Evidence, Outcome, Verdict, outcome_of
from .sector_model import wrong_reads
from .snapshots import OVER

WARNING = "------[ cut here ]------\n{}\nWARNING: CPU: 0 at a.c:1 f+0x1/0x2\n"
WORK = "guest: phase work\n"
SURVIVAL = f"{WORK}{REACHED}\n{WARNING.format(SURVIVED)}"
NULL = "BUG: kernel NULL pointer dereference, address: 0000000000000{}\n"
OOPS = f"{WORK}{REACHED}\n{NULL.format('7e8')}"
REFUSED = OOPS.replace("BUG:", "kdefer: fatal: a lock is held\nBUG:")
END = f"guest: reloaded\n{OVER}\n"
FAILED_CALL = "guest: call stat /a\nguest: gave -5\n"
BUG = "kernel BUG at a.c:1!\n"
LEAK = "BUG a (Tainted: W): Objects remaining on __kmem_cache_shutdown()\n"
LOST, OTHER = Damage(on_disk={"a": ""}), Damage(on_disk={"b": ""})
LIE, NONE = Damage(["a"]), Damage()

# Each case has a run and its verdict. If the verdict needs a reference run,
# there follow whether that stops at the oops, and what it shows.
Case = tuple[str, Damage, Verdict, Mapping[bool, Evidence]]
CASES: list[Case] = [
    (END, NONE, Verdict.MISSED, {}),
    (HANGS, NONE, Verdict.WORSE, {}),
    (SURVIVAL + FAILED_CALL + END, NONE, Verdict.RELOADED, {}),
    (f"{SURVIVAL}guest: pinned\n{OVER}\n", NONE, Verdict.PINNED, {}),
    (OOPS, NONE, Verdict.OOPS, {}),
    (REFUSED, NONE, Verdict.OOPS, {}),
    (SURVIVAL, NONE, Verdict.WORSE, {}),
    (SURVIVAL + OVER, NONE, Verdict.WORSE, {}),
    (SURVIVAL + REFUSED, NONE, Verdict.WORSE, {}),
    (SURVIVAL + NULL.format("010") + END, NONE, Verdict.WORSE, {}),
    (SURVIVAL + WARNING.format("a leak") + END, NONE, Verdict.WORSE, {}),
    (f"{SURVIVAL}guest: a false success\n{END}", NONE, Verdict.WORSE, {}),
    (f"{SURVIVAL}guest: phase again\n{FAILED_CALL}{END}", NONE,
     Verdict.WORSE, {}),
    (f"{SURVIVAL}BUG skbuff (Not tainted): Object already free\n{END}", NONE,
     Verdict.WORSE, {}),
    (SURVIVAL + LEAK + END, NONE, Verdict.RELOADED, {}),
    (BUG + SURVIVAL + END, NONE, Verdict.RELOADED, {}),
    (f"{SURVIVAL}{BUG}Oops: invalid opcode: 0000 [#1]\n{END}", NONE,
     Verdict.WORSE, {}),
    (LEAK + END, NONE, Verdict.WORSE, {}),
    (SURVIVAL + END, LIE, Verdict.WORSE, {}),
    (SURVIVAL + END, LOST, Verdict.RELOADED, {True: Evidence(OOPS, LOST)}),
    (SURVIVAL + END, LOST, Verdict.WORSE, {True: Evidence(OOPS, OTHER)}),
    (SURVIVAL + HANGS, NONE, Verdict.HANG,
     {False: Evidence(OOPS + HANGS, NONE)}),
    (SURVIVAL + HANGS, NONE, Verdict.WORSE,
     {False: Evidence(OOPS + END, NONE)}),
    (SURVIVAL + HANGS, NONE, Verdict.WORSE, {False: Evidence(HANGS, NONE)}),
]
# These are for a pointer that becomes NULL, which need not fault at once.
NULL_CASES = [
    (f"{WORK}{REACHED}\n{END}", Verdict.MISSED),
    (f"{WORK}{REACHED}\n{NULL.format('010')}", Verdict.OOPS),
    (SURVIVAL + END, Verdict.RELOADED),
    (SURVIVAL + NULL.format("010"), Verdict.WORSE),
]

DATA, NEW = pattern(0, 1024, 1), pattern(0, 1024, 2)
SUMS, NEW_SUMS = " ".join(sums(DATA)), " ".join(sums(NEW))
WRITTEN = "mount d /m x=0;BUG;open 0 /m/a create=3;write 0 0 1024 1=1024"
SYNCED = f"{WRITTEN};fsync 0=0"
# Each case has calls, the files of a disk, and whether the two agree.
FILES: list[tuple[str, Mapping[str, bytes], bool]] = [
    (WRITTEN, {}, True),
    (SYNCED, {"/a": DATA}, True),
    (SYNCED, {}, False),
    (SYNCED, {"/a": b""}, False),
    (SYNCED, {"/a": NEW}, False),
    (SYNCED, {"/a": DATA + b"x"}, False),
    (f"{WRITTEN};syncfs 9=0", {}, False),
    (f"{WRITTEN};fsync 0=-5;fsync 0=0", {"/a": b""}, True),
    (f"{WRITTEN};umount /m=0", {}, True),
    (f"{WRITTEN};umount /m=0".replace("BUG;", ""), {}, False),
    (f"{SYNCED};write 0 1024 9 1=-5", {"/a": DATA + b"x"}, True),
    (f"{SYNCED};write 0 1024 9 1=-5", {"/a": DATA[:512]}, False),
    (f"{SYNCED};truncate 0 512=-5", {"/a": DATA[:512]}, True),
    (f"{SYNCED};rename /m/a /m/b=-5", {"/b": DATA}, True),
    (f"{SYNCED};rename /m/a /m/b=-5", {}, False),
    (f"{SYNCED};rename /m/a /m/b=0;syncfs 9=0", {"/a": DATA}, False),
    (f"{SYNCED};unlink /m/a=-5", {}, True),
    (f"{SYNCED};unlink /m/a=0;syncfs 9=0", {"/a": DATA}, False),
    (f"{WRITTEN};read 0 0 2048=1024 {SUMS}", {}, True),
    (f"{WRITTEN};read 0 0 2048=1024 {NEW_SUMS}", {}, False),
    (f"{WRITTEN};read 0 0 2048=0", {}, False),
    (f"{WRITTEN};list /m=0 . ..", {}, False),
    (f"{WRITTEN};stat /m/a=-2", {}, False),
]
FILLED = "open 0 d direct=3;open 1 d write=4;write 0 0 1024 1=1024"
# Each case has calls, what a read then finds, and whether that is possible.
SECTORS = [
    (FILLED, SUMS, True),
    (FILLED, NEW_SUMS, False),
    (f"{FILLED};write 0 0 1024 2=1024", SUMS, False),
    (f"{FILLED};write 0 0 1024 2=-5", SUMS, True),
    (f"{FILLED};write 0 0 1024 2=-5", NEW_SUMS, True),
    (f"{FILLED};write 1 0 1024 2=1024;fsync 1=-5", SUMS, True),
    (f"{FILLED};write 1 0 1024 2=1024;fsync 1=0", SUMS, False),
    (f"{FILLED};discard 0 0 1024=0", SUMS, False),
]


def calls_of(text: str) -> list[Call]:
    """Read calls that are written as "call=result;...", or as "BUG"."""
    return calls_in("".join(
        f"{REACHED}\n" if step == "BUG"
        else "guest: call {}\nguest: gave {}\n".format(*step.split("="))
        for step in text.split(";")))


def judgement() -> Tally:
    tally = Tally()
    for log, damage, verdict, references in CASES:
        outcome = outcome_of(Evidence(log, damage), references.__getitem__)
        tally.check(outcome.verdict is verdict,
                    f"{outcome}, not {verdict}, for {damage} and:\n{log}")
    for log, verdict in NULL_CASES:
        run = Evidence(log, NONE)
        outcome = outcome_of(run, lambda stop: run, Kind.NULL)
        tally.check(outcome.verdict is verdict,
                    f"{outcome}, not {verdict}, for a NULL and:\n{log}")
    for text, disk, agree in FILES:
        model = model_of(calls_of(text), "/m")
        wrong = [*model.false_answers, *model.broken_promises(disk)]
        tally.check(agree != bool(wrong), f"{text}, {list(disk)}: {wrong}")
    for text, found, possible in SECTORS:
        calls = calls_of(f"{text};read 0 0 1024=1024 {found}")
        wrong = list(wrong_reads(calls, ["d"]))
        tally.check(possible != bool(wrong), f"{text}, {found}: {wrong}")

    good = [Outcome(Verdict.RELOADED)] * 8 + [Outcome(Verdict.PINNED)]
    oops, worse = [Outcome(Verdict.OOPS)], [Outcome(Verdict.WORSE)]
    a, b = Row("a", 0.9), Row("b", 0.9)
    tally.check(not shortfalls({a: good + oops}), "90% does not pass")
    tally.check(shortfalls({a: good * 9, b: good + oops * 2}),
                "one module's share hides another's")
    tally.check(shortfalls({a: good * 9 + worse}), "a worse run passes")
    return tally
