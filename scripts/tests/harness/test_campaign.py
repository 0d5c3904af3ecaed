# SPDX-License-Identifier: GPL-2.0
"""Tests the campaign's judgement on runs that are made up, without a guest."""

from harness.campaign.bugs import Kind
from harness.campaign.calls import REACHED, calls_in, pattern, sums
from harness.campaign.command import Row, shortfalls
from harness.campaign.console import HANGS
from harness.campaign.damage import Damage
from harness.campaign.file_model import model_of
from harness.campaign.outcomes import (SURVIVED, Evidence, Outcome, Verdict,
                                       outcome_of)
from harness.campaign.sector_model import wrong_reads
from harness.campaign.snapshots import OVER

from ..support.parameters import table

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

DATA, NEW = pattern(0, 1024, 1), pattern(0, 1024, 2)
SUMS, NEW_SUMS = " ".join(sums(DATA)), " ".join(sums(NEW))
WRITTEN = "mount d /m x=0;BUG;open 0 /m/a create=3;write 0 0 1024 1=1024"
SYNCED = f"{WRITTEN};fsync 0=0"
FILLED = "open 0 d direct=3;open 1 d write=4;write 0 0 1024 1=1024"

NINE_CONTAINED = [Outcome(Verdict.RELOADED)] * 8 + [Outcome(Verdict.PINNED)]
ONE_OOPS = [Outcome(Verdict.OOPS)]
A, B = Row("a", 0.9), Row("b", 0.9)


def calls_of(text):
    """Read calls that are written as "call=result;...", or as "BUG"."""
    return calls_in("".join(
        f"{REACHED}\n" if step == "BUG"
        else "guest: call {}\nguest: gave {}\n".format(*step.split("="))
        for step in text.split(";")))


# If a verdict needs a reference run, the last column says whether that stops
# at the oops, and what it shows.
@table("log, damage, verdict, references", {
    "no bug reached": (END, NONE, Verdict.MISSED, {}),
    "a hang with no bug": (HANGS, NONE, Verdict.WORSE, {}),
    "a failed call":
        (SURVIVAL + FAILED_CALL + END, NONE, Verdict.RELOADED, {}),
    "a pinned module":
        (f"{SURVIVAL}guest: pinned\n{OVER}\n", NONE, Verdict.PINNED, {}),
    "an oops": (OOPS, NONE, Verdict.OOPS, {}),
    "a refusal": (REFUSED, NONE, Verdict.OOPS, {}),
    "no end": (SURVIVAL, NONE, Verdict.WORSE, {}),
    "no reload": (SURVIVAL + OVER, NONE, Verdict.WORSE, {}),
    "a refusal after a survival":
        (SURVIVAL + REFUSED, NONE, Verdict.WORSE, {}),
    "another fault":
        (SURVIVAL + NULL.format("010") + END, NONE, Verdict.WORSE, {}),
    "another warning":
        (SURVIVAL + WARNING.format("a leak") + END, NONE, Verdict.WORSE, {}),
    "a false success":
        (f"{SURVIVAL}guest: a false success\n{END}", NONE, Verdict.WORSE, {}),
    "a failure after the reload":
        (f"{SURVIVAL}guest: phase again\n{FAILED_CALL}{END}",
         NONE, Verdict.WORSE, {}),
    "a double free":
        (f"{SURVIVAL}BUG skbuff (Not tainted): Object already free\n{END}",
         NONE, Verdict.WORSE, {}),
    "a leak after the bug":
        (SURVIVAL + LEAK + END, NONE, Verdict.RELOADED, {}),
    "a BUG() before a survival":
        (BUG + SURVIVAL + END, NONE, Verdict.RELOADED, {}),
    "a BUG() that oopses later":
        (f"{SURVIVAL}{BUG}Oops: invalid opcode: 0000 [#1]\n{END}",
         NONE, Verdict.WORSE, {}),
    "a leak with no bug": (LEAK + END, NONE, Verdict.WORSE, {}),
    "a false answer": (SURVIVAL + END, LIE, Verdict.WORSE, {}),
    "the damage of the oops":
        (SURVIVAL + END, LOST, Verdict.RELOADED, {True: Evidence(OOPS, LOST)}),
    "other damage":
        (SURVIVAL + END, LOST, Verdict.WORSE, {True: Evidence(OOPS, OTHER)}),
    "the hang of the oops":
        (SURVIVAL + HANGS, NONE, Verdict.HANG,
         {False: Evidence(OOPS + HANGS, NONE)}),
    "a new hang":
        (SURVIVAL + HANGS, NONE, Verdict.WORSE,
         {False: Evidence(OOPS + END, NONE)}),
    "a hang and no oops to compare":
        (SURVIVAL + HANGS, NONE, Verdict.WORSE,
         {False: Evidence(HANGS, NONE)}),
})
def test_the_verdict_on(log, damage, verdict, references):
    outcome = outcome_of(Evidence(log, damage), references.__getitem__)
    assert outcome.verdict is verdict


@table("log, verdict", {
    "is never used": (f"{WORK}{REACHED}\n{END}", Verdict.MISSED),
    "oopses": (f"{WORK}{REACHED}\n{NULL.format('010')}", Verdict.OOPS),
    "is survived": (SURVIVAL + END, Verdict.RELOADED),
    "oopses after a survival": (SURVIVAL + NULL.format("010"), Verdict.WORSE),
})
def test_the_verdict_on_a_null_pointer_that(log, verdict):
    """A pointer that becomes NULL need not fault at once."""
    run = Evidence(log, NONE)
    assert outcome_of(run, lambda stop: run, Kind.NULL).verdict is verdict


@table("calls, disk, agree", {
    "unsynced and lost": (WRITTEN, {}, True),
    "synced and kept": (SYNCED, {"/a": DATA}, True),
    "synced and lost": (SYNCED, {}, False),
    "synced and empty": (SYNCED, {"/a": b""}, False),
    "synced and changed": (SYNCED, {"/a": NEW}, False),
    "synced and longer": (SYNCED, {"/a": DATA + b"x"}, False),
    "lost after syncfs": (f"{WRITTEN};syncfs 9=0", {}, False),
    "empty after a failed fsync":
        (f"{WRITTEN};fsync 0=-5;fsync 0=0", {"/a": b""}, True),
    "lost after a bug and umount": (f"{WRITTEN};umount /m=0", {}, True),
    "lost after a clean umount":
        (f"{WRITTEN};umount /m=0".replace("BUG;", ""), {}, False),
    "longer after a failed write":
        (f"{SYNCED};write 0 1024 9 1=-5", {"/a": DATA + b"x"}, True),
    "shorter after a failed write":
        (f"{SYNCED};write 0 1024 9 1=-5", {"/a": DATA[:512]}, False),
    "shorter after a failed truncate":
        (f"{SYNCED};truncate 0 512=-5", {"/a": DATA[:512]}, True),
    "moved by a failed rename":
        (f"{SYNCED};rename /m/a /m/b=-5", {"/b": DATA}, True),
    "lost by a failed rename": (f"{SYNCED};rename /m/a /m/b=-5", {}, False),
    "not moved by a rename":
        (f"{SYNCED};rename /m/a /m/b=0;syncfs 9=0", {"/a": DATA}, False),
    "removed by a failed unlink": (f"{SYNCED};unlink /m/a=-5", {}, True),
    "kept after an unlink":
        (f"{SYNCED};unlink /m/a=0;syncfs 9=0", {"/a": DATA}, False),
    "read back": (f"{WRITTEN};read 0 0 2048=1024 {SUMS}", {}, True),
    "read back changed":
        (f"{WRITTEN};read 0 0 2048=1024 {NEW_SUMS}", {}, False),
    "read back empty": (f"{WRITTEN};read 0 0 2048=0", {}, False),
    "not listed": (f"{WRITTEN};list /m=0 . ..", {}, False),
    "not found": (f"{WRITTEN};stat /m/a=-2", {}, False),
})
def test_the_model_of_a_file(calls, disk, agree):
    model = model_of(calls_of(calls), "/m")
    wrong = [*model.false_answers, *model.broken_promises(disk)]
    assert agree == (not wrong), wrong


@table("calls, found, possible", {
    "as written": (FILLED, SUMS, True),
    "never written": (FILLED, NEW_SUMS, False),
    "old after a write": (f"{FILLED};write 0 0 1024 2=1024", SUMS, False),
    "old after a failed write": (f"{FILLED};write 0 0 1024 2=-5", SUMS, True),
    "new after a failed write":
        (f"{FILLED};write 0 0 1024 2=-5", NEW_SUMS, True),
    "old after a failed fsync":
        (f"{FILLED};write 1 0 1024 2=1024;fsync 1=-5", SUMS, True),
    "old after an fsync":
        (f"{FILLED};write 1 0 1024 2=1024;fsync 1=0", SUMS, False),
    "old after a discard": (f"{FILLED};discard 0 0 1024=0", SUMS, False),
})
def test_the_model_of_a_sector(calls, found, possible):
    then_read = calls_of(f"{calls};read 0 0 1024=1024 {found}")
    wrong = list(wrong_reads(then_read, ["d"]))
    assert possible == (not wrong), wrong


def test_the_wanted_share_is_enough():
    assert not shortfalls({A: NINE_CONTAINED + ONE_OOPS})


def test_one_modules_share_does_not_hide_anothers():
    assert shortfalls({A: NINE_CONTAINED * 9,
                       B: NINE_CONTAINED + ONE_OOPS * 2})


def test_one_worse_run_fails_the_campaign():
    assert shortfalls({A: NINE_CONTAINED * 9 + [Outcome(Verdict.WORSE)]})
