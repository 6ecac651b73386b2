"""Running tenure-lox."""

import os
import subprocess
from typing import NamedTuple

COLLECTORS = [f"-XX:+Use{name}GC"
              for name in ("Serial", "Parallel", "ConcMarkSweep", "G1", "Z", "C4")]

COMPILE_ERROR = 65
RUNTIME_ERROR = 70


class Outcome(NamedTuple):
    status: int
    output: list[str]
    errors: list[str]


def lox(*arguments: str, options: str = "", source: str = "") -> Outcome:
    done = subprocess.run([os.environ["TENURE_LOX"], *arguments], input=source, text=True,
                          capture_output=True, env={**os.environ, "TENURE_OPTIONS": options})
    return Outcome(done.returncode, done.stdout.splitlines(), done.stderr.splitlines())


def run(source: str, options: str = "") -> Outcome:
    return lox("/dev/stdin", options=options, source=source)
