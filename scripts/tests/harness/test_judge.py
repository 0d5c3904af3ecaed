# SPDX-License-Identifier: GPL-2.0
"""Tests the judge on made-up console logs, without booting anything.

The reports are cut down to the lines that matter, in the formats of Linux
6.1, 6.12 and 7.3.
"""

from harness.machines.judge import judge, messages, troubles

from ..support.parameters import table

BEGIN = "kdefer-test: trouble begins\n"
END = "kdefer-test: trouble ends\n"
EXIT = "guest: exit 0\n"
CUT = "------------[ cut here ]------------\n"
TRACE = "Modules linked in: kdefer(O)\nCall Trace:\n f+0x1/0x2\n"

SURVIVED = (f"{CUT}kdefer: a bug was survived: NULL pointer dereference\n"
            f"WARNING: CPU: 0 PID: 9 at kmod/fault/a.c:1 f+0x1/0x2\n{TRACE}")
LEFT_TO_OOPS = "kdefer: the fault is left to oops: BUG() needs an opt-in\n"
LEAKED = "kdefer: a recovery leaked preempt count\n"
FATAL = "kdefer: panic: x\nkdefer: fatal: nothing recovered the panic\n"
OUR_BUG = f"{CUT}kernel BUG at /a/kmod/panic/fatal.c:1!\n"
X86_NULL = "BUG: kernel NULL pointer dereference, address: 0000000000000000\n"
X86_TRAP = f"Oops: invalid opcode: 0000 [#2] SMP\n{TRACE}"
ARM64_TRAP = f"Internal error: Oops - BUG: 00000000f2000800 [#1] SMP\n{TRACE}"
RCU = (f"{CUT}WARNING: CPU: 1 PID: 0 at kernel/context_tracking.c:128 "
       f"ct_kernel_exit.constprop.0+0x1/0x2\n{TRACE}")
RCU_7_3 = (f"{CUT}WARNING: kernel/context_tracking.c:107 at "
           f"ct_kernel_exit+0x1/0x2, CPU#1: swapper/1/0\n{TRACE}")
DAIF = (f"{CUT}Unexpected DAIF value: 0x3c0 (expected 0xc0)\nWARNING: "
        f"arch/arm64/kernel/process.c:740 at __switch_to+0x1/0x2\n{TRACE}")

# Each of these is all that kt_oops_of() may bring about.
OOPSES = {
    "x86 NULL": f"{X86_NULL}Oops: Oops: 0000 [#1] SMP\n{TRACE}",
    "x86 NULL on 6.1": f"{X86_NULL}Oops: 0002 [#1] SMP\n{TRACE}",
    "x86 bad page": "BUG: unable to handle page fault for address: ffff\n"
                    f"Oops: Oops: 0000 [#1] SMP\n{TRACE}",
    "x86 wild pointer": "Oops: general protection fault, probably for "
                        f"non-canonical address 0xdead: 0000 [#1]\n{TRACE}",
    "arm64 fatal panic on 7.3": FATAL + OUR_BUG + ARM64_TRAP + DAIF,
    "x86 fatal panic": FATAL + OUR_BUG + X86_TRAP,
    "x86 fatal panic on 6.1":
        f"{FATAL}{OUR_BUG}invalid opcode: 0000 [#1] SMP\n{TRACE}",
    "arm64 NULL": "Unable to handle kernel NULL pointer dereference at 0\n"
                  f"Internal error: Oops: 0000000096000004 [#1] SMP\n{TRACE}",
    "arm64 fatal panic": FATAL + OUR_BUG + ARM64_TRAP + RCU,
    "arm64 BUG() on 7.3":
        f"{CUT}kernel BUG at kunit/support/faults.h:1!\n{ARM64_TRAP}{RCU_7_3}",
}
# Each report, by a text that declares it.
REPORTS = {
    "KASAN: slab-use": f"BUG: KASAN: slab-use-after-free in f+0x1\n{TRACE}",
    "KFENCE": "BUG: KFENCE: use-after-free read in f+0x1/0x2\n",
    "UBSAN": f"{CUT}UBSAN: shift-out-of-bounds in a.c:1:2\n{TRACE}",
    "circular locking":
        f"WARNING: possible circular locking dependency detected\n{TRACE}",
    "mm/slub.c": f"{CUT}WARNING: CPU: 0 PID: 9 at mm/slub.c:1 f+0x1\n{TRACE}",
    "is NOT on stack": "ODEBUG: object 1 is NOT on stack 2, but annotated.\n"
                       f"{CUT}WARNING: lib/debugobjects.c:1 at f\n{TRACE}",
    "sleeping function":
        f"BUG: sleeping function called from invalid context at a.c\n{TRACE}",
    "while atomic": f"BUG: scheduling while atomic: sh/9/0x2\n{TRACE}",
    "unreferenced": "unreferenced object 0xffff (size 64):\n",
    "blocked for": f"INFO: task sh:9 blocked for more than 9 s\n{TRACE}",
    "CFI failure": "CFI failure at f+0x1/0x2 (no target information)\n",
    "a recovery leaked": LEAKED,
}
# None of these is the one oops that a test declared.
WRONG_OOPSES = {
    "no oops": "",
    "a stack overflow": f"Oops: stack guard page: 0000 [#1] SMP\n{TRACE}",
    "a double fault": f"Oops: double fault: 0000 [#1] SMP\n{TRACE}",
    "the kernel's BUG()": f"{CUT}kernel BUG at mm/slub.c:1!\n{X86_TRAP}",
    "KUnit's BUG()": f"{CUT}kernel BUG at lib/kunit/test.c:1!\n{X86_TRAP}",
    "two fatal panics": FATAL + OOPSES["x86 fatal panic"],
    "two faults": X86_NULL + OOPSES["x86 NULL"],
    "RCU's warning on x86": OOPSES["x86 fatal panic"] + RCU,
    "RCU's warning after a page fault": OOPSES["arm64 NULL"] + RCU,
}


def window(body, *texts, oops=False):
    return "".join([BEGIN, "kdefer-test: expect one oops\n" if oops else "",
                    *(f"kdefer-test: expect text: {t}\n" for t in texts),
                    body, END])


def good_logs():
    logs = {
        "silence": "",
        "a notice": LEFT_TO_OOPS,
        "a declared report that is rate-limited away": window("", "BUG: x"),
        "a declared warning, twice": window(2 * SURVIVED, "was survived"),
        "an oops after a declared warning":
            window(SURVIVED + OOPSES["x86 NULL"], "was survived", oops=True),
        "a declared leak that WARN() prints":
            window(f"{CUT}{LEAKED}WARNING: a.c:1 at f\n{TRACE}", "leaked"),
        "a fault that is left to oops, and says why":
            window(LEFT_TO_OOPS + OOPSES["x86 NULL"], oops=True),
        "a caught BUG() that is declared": window(OUR_BUG, "BUG at /a/kmod/"),
        "a declared kind of oops":
            window(WRONG_OOPSES["a double fault"], "double fault", oops=True),
    }
    for text, report in REPORTS.items():
        logs[f"{text}, declared"] = window(report, text)
    for name, oops in OOPSES.items():
        logs[f"{name}, declared"] = window(oops, oops=True)
    return logs


def bad_logs():
    logs = {
        "a caught BUG() in another file": window(OUR_BUG, "BUG at mm/slub.c"),
        "an unclosed window": BEGIN,
        "a window in a window": BEGIN + window(""),
        "an end with no beginning": END,
        "an empty text": window("", ""),
        "a text from the window before": window("", "survived") + SURVIVED,
        "a text from deep in the report": window(SURVIVED, "linked in"),
        "a backtrace with no headline": window(SURVIVED + TRACE, "survived"),
        "a backtrace after one line": window(LEAKED + TRACE, "leaked"),
    }
    for text, report in REPORTS.items():
        logs[f"{text}, outside a window"] = report
        logs[f"{text}, in a window that declares nothing"] = window(report)
        for name, other in (("a warning", SURVIVED), ("a leak", LEAKED)):
            if other != report:
                for side, body in (("before", report + other),
                                   ("after", other + report)):
                    logs[f"{text}, {side} {name}"] = window(
                        body, "survived" if other == SURVIVED else "leaked")
        for name, oops in OOPSES.items():
            logs[f"{text}, before {name}"] = window(report + oops, oops=True)
            logs[f"{text}, after {name}"] = window(oops + report, oops=True)
    for name, oops in OOPSES.items():
        logs[f"{name}, outside a window"] = oops
        logs[f"{name}, declared as text"] = window(oops, *oops.splitlines())
        logs[f"{name}, twice"] = window(2 * oops, oops=True)
    for name, oops in WRONG_OOPSES.items():
        logs[f"{name}, in place of an oops"] = window(oops, oops=True)
    return logs


def stamped(log):
    return "".join(f"[    1.250000] {line}\n" for line in log.splitlines())


def suite_with(*lines, planned=1):
    return "\n".join([
        "guest: suite a", "KTAP version 1", "1..1", "    KTAP version 1",
        "    # Subtest: kdefer_a", f"    1..{planned}",
        *(f"    {line}" for line in lines), "ok 1 kdefer_a", EXIT])


@table("log", good_logs())
def test_accepts(log):
    assert not troubles(log + EXIT)
    assert not troubles(stamped(log + EXIT))


@table("log", bad_logs())
def test_refuses(log):
    assert troubles(log + EXIT)
    assert troubles(stamped(log + EXIT))


@table("log", {"never": "", "in an error": "guest: exit 1\n"})
def test_refuses_a_script_that_ends(log):
    assert troubles(log)


@table("log, cause", {
    "a failed check": (f"guest: pass a\nguest: FAIL b\n{EXIT}", "FAIL b"),
    "a failed case": (suite_with("# b: 1 is not 2", "not ok 1 b"), "1 is not"),
    "a lost case": (suite_with("ok 1 b", planned=2), "ERROR"),
    "a silent suite": (f"guest: pass a\nguest: suite a\n{EXIT}", "no result"),
})
def test_fails_a_run_for(log, cause):
    assert cause in "\n".join(judge(stamped(log)).failures)


@table("printed", {
    "not at all": "",
    "in part": "    # Su\n",
    "in full": "    # Subtest: kdefer_a\n",
})
def test_a_replayed_line_counts_once_if_it_was_printed(printed):
    header = "    # Subtest: kdefer_a\n"
    notice = "** replaying previous printk message **\n"
    log = suite_with("ok 1 b")
    replayed = log.replace(header, printed + notice + header)
    assert messages(replayed) == log
    assert [case.name for case in judge(replayed).cases] == ["a.b"]


def test_a_skipped_case_keeps_its_reason():
    results = judge(suite_with("ok 1 b # SKIP needs c"))
    assert not results.failures
    assert [(case.name, case.status, case.detail)
            for case in results.cases] == [("a.b", "SKIP", "needs c")]
