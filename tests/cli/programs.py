"""Running the programs under test."""

import json
import os
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Any

TENURE = Path(os.environ["TENURE_PROGRAM"])
SOURCE = Path(__file__).resolve().parent.parent.parent

Finished = subprocess.CompletedProcess[str]


def tenure(arguments: str, options: str = "", stderr: int = subprocess.PIPE) -> Finished:
    return subprocess.run([str(TENURE), *arguments.split()], stdout=subprocess.PIPE, stderr=stderr,
                          text=True, env={**os.environ, "TENURE_OPTIONS": options})


def report(arguments: str, options: str = "") -> Any:
    done = tenure(f"{arguments} --json", options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@cache
def collector_flags() -> dict[str, str]:
    runs = report("compare binary-trees --depth 6")["runs"]
    return {run["collector"]: run["collector_flag"] for run in runs}


def bench(*arguments: str | Path, programs: Path = TENURE.parent) -> Finished:
    command = [sys.executable, "-B", SOURCE / "bench" / "run", "--quick", "--programs", programs]
    return subprocess.run([str(word) for word in [*command, *arguments]], capture_output=True,
                          text=True)
