"""Running other programs."""

import json
import re
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

Report = dict[str, Any]


class BenchError(Exception):
    """A failure whose message tells the user all that they need."""


class ShortOfRoom(BenchError):
    """A run that its heap or its time limit was too small for."""

    def __init__(self, shortage: str, message: str) -> None:
        super().__init__(message)
        self.shortage = shortage


# What Tenure, HotSpot and the C++ peers say.
_FULL_HEAP = re.compile(r"Raise -Xmx|OutOfMemoryError|std::bad_alloc")


def output_of(command: Sequence[str | Path], timeout: float | None = None) -> str:
    words = [str(word) for word in command]
    try:
        done = subprocess.run(words, capture_output=True, text=True, errors="replace",
                              timeout=timeout)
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


def report_of(command: Sequence[str | Path], timeout: float | None = None) -> Report:
    """The JSON object that a command prints. HotSpot may put log lines around it."""
    output = "\n" + output_of(command, timeout)
    try:
        report: Report = json.JSONDecoder().raw_decode(output, output.index("\n{") + 1)[0]
    except ValueError as error:
        raise BenchError(f"{command[0]} printed no report") from error
    return report
