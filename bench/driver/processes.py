"""Running other programs."""

import json
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

Report = dict[str, Any]


class BenchError(Exception):
    """A failure whose message tells the user all that they need."""


def output_of(command: Sequence[str | Path]) -> str:
    words = [str(word) for word in command]
    try:
        done = subprocess.run(words, capture_output=True, text=True, errors="replace")
    except OSError as error:
        raise BenchError(f"cannot run {words[0]}: {error.strerror}") from error
    if done.returncode != 0:
        last_lines = (done.stdout + done.stderr).splitlines()[-20:]
        headline = f"{shlex.join(words)} ended with status {done.returncode}"
        raise BenchError("\n  ".join([headline, *last_lines]))
    return done.stdout


def report_of(command: Sequence[str | Path]) -> Report:
    """The JSON object that a command prints. HotSpot may put log lines around it."""
    output = "\n" + output_of(command)
    try:
        report: Report = json.JSONDecoder().raw_decode(output, output.index("\n{") + 1)[0]
    except ValueError as error:
        raise BenchError(f"{command[0]} printed no report") from error
    return report
