# SPDX-License-Identifier: GPL-2.0
"""Keeps the results of guests that passed, for the next "make test-matrix"."""

import functools
import hashlib
import json
from dataclasses import astuple

from harness.base.host import ROOT
from harness.machines.judge import Case
from harness.machines.modules import WORK

INPUTS = ("Kbuild", "kmod", "include", "kunit", "scripts",
          "Documentation/examples")


@functools.cache
def fingerprint(suites):
    """A hash of everything that could change the result of a run."""
    digest = hashlib.sha256(repr(suites).encode())
    for name in INPUTS:
        for path in sorted([ROOT / name, *(ROOT / name).rglob("*")]):
            if path.is_file():
                digest.update(bytes(path) + path.read_bytes())
    return digest.hexdigest()


class Record:
    """What one guest reported when it last passed with these very sources."""

    def __init__(self, name, suites):
        self.path, self.key = WORK / "passed" / name, fingerprint(suites)

    def load(self):
        kept = json.loads(self.path.read_text()) if self.path.exists() else {}
        return [Case(*fields) for fields in kept.get(self.key, [])]

    def save(self, cases):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        draft = self.path.with_name(f"{self.path.name}.new")
        draft.write_text(json.dumps({self.key: list(map(astuple, cases))}))
        draft.rename(self.path)
