"""Running other programs."""

import json
import re
import shlex
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

Report = dict[str, Any]

# Is called with a process's id, again and again while that process runs.
Watcher = Callable[[int], None]
WATCH_SECONDS = 0.02


class BenchError(Exception):
    """A failure whose message tells the user all that they need."""


class ShortOfRoom(BenchError):
    """A run that its heap or its time limit was too small for."""

    def __init__(self, shortage: str, message: str) -> None:
        super().__init__(message)
        self.shortage = shortage


# What Tenure, HotSpot and the C++ peers say.
_FULL_HEAP = re.compile(r"Raise -Xmx|OutOfMemoryError|std::bad_alloc")


def _watched_run(words: list[str], timeout: float | None,
                 watch: Watcher) -> subprocess.CompletedProcess[str]:
    start = time.monotonic()
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
                          errors="replace") as child:
        try:
            while True:
                try:
                    stdout, stderr = child.communicate(timeout=WATCH_SECONDS)
                    return subprocess.CompletedProcess(words, child.returncode, stdout, stderr)
                except subprocess.TimeoutExpired:
                    if timeout is not None and time.monotonic() - start > timeout:
                        raise
                watch(child.pid)
        finally:
            child.kill()  # which does nothing if it has ended


def output_of(command: Sequence[str | Path], timeout: float | None = None,
              watch: Watcher | None = None) -> str:
    words = [str(word) for word in command]
    try:
        done = _watched_run(words, timeout, watch) if watch else subprocess.run(
            words, capture_output=True, text=True, errors="replace", timeout=timeout)
    except subprocess.TimeoutExpired as error:
        raise ShortOfRoom("timed out", f"{shlex.join(words)} took over {timeout:g} s") from error
    except OSError as error:
        raise BenchError(f"cannot run {words[0]}: {error.strerror}") from error
    if done.returncode != 0:
        last_lines = (done.stdout + done.stderr).splitlines()[-20:]
        headline = f"{shlex.join(words)} ended with status {done.returncode}"
        message = "\n  ".join([headline, *last_lines])
        if _FULL_HEAP.search(done.stderr):
            raise ShortOfRoom("out of memory", message)
        raise BenchError(message)
    return done.stdout


def report_of(command: Sequence[str | Path], timeout: float | None = None,
              watch: Watcher | None = None) -> Report:
    """The JSON object that a command prints. HotSpot may put log lines around it."""
    output = "\n" + output_of(command, timeout, watch)
    try:
        report: Report = json.JSONDecoder().raw_decode(output, output.index("\n{") + 1)[0]
    except ValueError as error:
        raise BenchError(f"{command[0]} printed no report") from error
    return report
