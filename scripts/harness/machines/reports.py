# SPDX-License-Identifier: GPL-2.0
"""Finds the kernel's reports of trouble in a log, and says which are wrong.

A test that provokes a report opens a window in the log, and declares what it
expects there. kunit/support/trouble.c and scripts/guest/lib.sh print this:

    kdefer-test: trouble begins
    kdefer-test: expect text: a bug was survived
    kdefer-test: expect one oops
    ...
    kdefer-test: trouble ends

A text allows any number of reports that have it in their first lines, but
never an oops. Every report that was not declared is wrong, in a window too.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

MARKER = re.compile(r"kdefer-test: (trouble begins|trouble ends"
                    r"|expect one oops|expect text:) ?(.*)")

# Each oops has one line that ends in an error code and the count of oopses.
OOPS = re.compile(r": [0-9a-f]{4,16} \[#\d+\]")
# The line by which each report is recognised. Some reports print several of
# these, as a page fault does before its oops; each is judged by itself.
HEADLINE = re.compile(
    rf"{OOPS.pattern}|WARNING:|\bBUG:|\bOops\b|Internal error:|kernel BUG at"
    r"|Unable to handle kernel|UBSAN:|CFI failure|Kernel panic"
    r"|INFO: (task|rcu|trying to register)|unreferenced object"
    r"|Fixing recursive fault|kdefer: (fatal|a recovery leaked)")
# These reports are a single line, so a backtrace after one is not its own.
ONE_LINE = re.compile(r"kdefer: (fatal|a recovery leaked)")
BACKTRACE = re.compile(r"Call [Tt]race:")
# A bug that is no fault gets this line and a backtrace, but is no warning.
CONTAINED = "kdefer: a bug was contained: "
CUT_HERE = "[ cut here ]"

# The oopses that a bad access, a division or a BUG() causes. A stack overflow
# and a double fault are not among them.
ORDINARY_OOPS = re.compile(
    r"^(Oops: )?(Oops|general protection fault.*|stack segment|invalid opcode"
    r"|divide error): [0-9a-f]{4} "
    r"|^Internal error: Oops( - (BUG|CFI|Undefined instruction))?: ")
# An ordinary oops may be announced by one of these lines: a page fault on x86
# or on arm64, or a BUG() in kdefer or in its tests.
CAUSE_OF_OOPS = re.compile(
    r"BUG: (kernel NULL pointer dereference|unable to handle page fault)"
    r"|Unable to handle kernel "
    r"|kernel BUG at (\S*/)?(?<!lib/)(?<!include/)(kmod|kunit|linux/kdefer)/")
FATAL_PANIC = re.compile(r"kdefer: fatal")
# arm64 kills the task inside the debug exception that a BUG() or a failed
# control-flow check raises. RCU's count of nested exceptions is then off, and
# RCU warns when that CPU next idles. Newer kernels also warn that the dying
# task still has debug exceptions masked.
ARM64_TRAP = re.compile(r"Internal error: Oops - (BUG|CFI)")
AFTER_ARM64_TRAP = re.compile(
    r"WARNING: .*kernel/context_tracking\.c:\d+ .*\bct_kernel_(exit|enter)"
    r"|Unexpected DAIF value: 0x3c0 ")


@dataclass(frozen=True)
class Report:
    headline: str
    first_lines: str  # where a declared text is looked for
    excerpt: str  # what is shown if the report is wrong


@dataclass
class Window:
    """What one test declared, and the reports that came while it ran."""

    texts: list[str] = field(default_factory=list)
    expects_oops: bool = False
    reports: list[Report] = field(default_factory=list)

    def declares(self, report: Report) -> bool:
        return any(text in report.first_lines for text in self.texts)

    def without_the_oops(self) -> list[Report]:
        """The reports other than the first oops and what must come with it."""
        rest = list(self.reports)
        oops = next((r for r in rest if OOPS.search(r.headline)), None)
        if not oops or not (ORDINARY_OOPS.search(oops.headline)
                            or self.declares(oops)):
            return rest
        at = rest.index(oops)
        before, after = rest[:at], rest[at + 1:]
        for pattern in (CAUSE_OF_OOPS, FATAL_PANIC):
            found = [r for r in before if pattern.search(r.headline)]
            if found:
                before.remove(found[-1])
        if ARM64_TRAP.search(oops.headline):
            after = [r for r in after
                     if not AFTER_ARM64_TRAP.search(r.first_lines)]
        return before + after

    def problems(self) -> Iterator[str]:
        for report in (self.without_the_oops() if self.expects_oops
                       else self.reports):
            if OOPS.search(report.headline) or not self.declares(report):
                yield f"a report that no test declared:\n{report.excerpt}"
        if self.expects_oops and not any(OOPS.search(report.headline)
                                         for report in self.reports):
            yield "a test declared an oops, and none came"


def ends_first_lines(line: str) -> bool:
    return bool(HEADLINE.search(line) or MARKER.search(line)
                or BACKTRACE.search(line))


def report_at(lines: Sequence[str], at: int) -> Report:
    """The first lines of a report never reach into its neighbours."""
    start, end = at, at + 1
    if "WARNING:" in lines[at]:
        # WARN() prints its message between "cut here" and the headline. Some
        # callers print theirs themselves, on the line before "cut here".
        for n in range(at - 1, max(at - 8, -1), -1):
            if ends_first_lines(lines[n]) and not ONE_LINE.search(lines[n]):
                break
            if CUT_HERE in lines[n]:
                has_message = n > 0 and not ends_first_lines(lines[n - 1])
                start = n - 1 if has_message else n
                break
    elif (end < len(lines) and not ONE_LINE.search(lines[at])
          and not ends_first_lines(lines[end])):
        end += 1  # KASAN, for one, describes the access on its second line.
    return Report(lines[at], "\n".join(lines[start:end]),
                  "\n".join(lines[start:at + 25]))


def problems(lines: Sequence[str]) -> Iterator[str]:
    """Describe each undeclared report, and each window that is malformed."""
    window: Window | None = None
    backtrace_is_due = False
    for n, line in enumerate(lines):
        if marker := MARKER.search(line):
            word, text = marker[1], marker[2].strip()
            backtrace_is_due = False
            if word == "trouble begins":
                if window:
                    yield from window.problems()
                    yield "a trouble window was not closed before the next"
                window = Window()
            elif not window:
                yield f"'{marker[0]}' came outside a trouble window"
            elif word == "trouble ends":
                yield from window.problems()
                window = None
            elif word == "expect one oops":
                window.expects_oops = True
            elif text:
                window.texts.append(text)
            else:
                yield "a test declared an empty text, which any report has"
            continue

        if CONTAINED in line:
            backtrace_is_due = True
            continue
        if HEADLINE.search(line):
            backtrace_is_due = not ONE_LINE.search(line)
        elif not BACKTRACE.search(line):
            continue
        elif backtrace_is_due:
            backtrace_is_due = False
            continue
        # A backtrace with no headline is a report too, of a kind not listed.
        report = report_at(lines, n)
        if window:
            window.reports.append(report)
        else:
            yield f"a report that no test declared:\n{report.excerpt}"
    if window:
        yield from window.problems()
        yield "a trouble window was never closed"
