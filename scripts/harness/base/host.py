# SPDX-License-Identifier: GPL-2.0
"""Runs commands on the host, and guards the cache."""

import fcntl
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
CACHE = Path(os.environ.get("KDEFER_CACHE")
             or Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "kdefer")
             ).expanduser().resolve()
CPUS = len(os.sched_getaffinity(0))
JOBS = f"-j{CPUS}"
HEARTBEAT_SECONDS = 30

Command = Sequence[str | Path]


class Failure(Exception):
    """Fails a test, or else ends the run, with a message and no traceback."""


class Stop(Exception):
    """Ends the whole run with one message, even from within a test."""


def say(text: str) -> None:
    # A single write keeps the lines of parallel tests from mixing.
    sys.stderr.write(f"{text}\n")


def output(command: Command, cwd: Path | None = None) -> str:
    """Run a short command and return what it printed."""
    done = subprocess.run(command, cwd=cwd, text=True, capture_output=True,
                          stdin=subprocess.DEVNULL)
    if done.returncode:
        raise Failure(f"{shlex.join(map(str, command))} failed:\n"
                      f"{done.stdout}{done.stderr}")
    return done.stdout


def step(title: str, command: Command, cwd: Path | None = None,
         env: Mapping[str, str] | None = None,
         allowed: Sequence[int] = (0,)) -> str:
    """Run a long command, showing that it is alive; return its output."""
    say(f"  {title}")
    start = time.monotonic()
    with subprocess.Popen(command, cwd=cwd, env={**os.environ, **(env or {})},
                          text=True, errors="replace",
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT) as child:
        while True:
            try:
                text, _ = child.communicate(timeout=HEARTBEAT_SECONDS)
                break
            except subprocess.TimeoutExpired:
                say(f"  {title}: {time.monotonic() - start:.0f} s")
    if child.returncode not in allowed:
        tail = "\n".join(text.splitlines()[-60:])
        raise Failure(f"{tail}\n{title}: failed")
    return text


@contextmanager
def folder_of(files: Mapping[str, str]) -> Iterator[Path]:
    """Yield a temporary folder that holds these texts under these paths."""
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_text(text)
        yield Path(folder)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other runs away from an entry of the cache."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{path}.lock", "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say(f"  waiting for another run to finish with {path.name}")
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@contextmanager
def filling(entry: Path) -> Iterator[Path | None]:
    """Yield a folder that becomes the entry, or None if the entry exists.

    The entry appears whole or not at all, so an interrupted run leaves
    nothing that the next one would trust.
    """
    with locked(entry):
        if entry.exists():
            yield None
            return
        partial = Path(f"{entry}.partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir()
        yield partial
        partial.rename(entry)
