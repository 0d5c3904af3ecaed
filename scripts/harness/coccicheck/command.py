# SPDX-License-Identifier: GPL-2.0
"""make coccicheck: checks the folder that M names, and prints the reports."""

import os
from pathlib import Path

from ..base.host import ROOT, Failure, say
from . import facts, reports


def client_folder() -> Path:
    text = os.environ.get("M")
    if not text:
        raise Failure("name the module's folder: make coccicheck M=../hello")
    folder = Path(text).expanduser().resolve()
    if not folder.is_dir():
        hint = "" if text[0] in "/~" else f"; a relative M starts at {ROOT}"
        raise Failure(f"M={text}: {folder} is not a folder{hint}")
    if not any(folder.rglob("*.[ch]")):
        raise Failure(f"M={text}: there is no C source in {folder}")
    return folder


def main() -> int:
    folder = client_folder()
    found = reports.find(facts.functions(folder))
    for place in facts.unparsed(folder):
        say(f"{place}: note: Coccinelle cannot parse this, so the function "
            "or macro was not checked")
    for report in found:
        print(f"{report.file}:{report.line}: warning: {report.text} "
              f"[{report.kind}]")
    say(f"reports: {len(found)}")
    return 1 if found else 0
