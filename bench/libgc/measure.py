"""One run of a client on one library."""

import hashlib
import os
import shlex
import subprocess
import threading
import time
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

from driver.machine import touch_and_free
from driver.processes import BenchError, output_of

LIBRARY_NAME = "libgc.so.1"
TIMEOUT_SECONDS = 300
# About the most that a workload has resident.
TOUCHED_MB = 512


@dataclass(frozen=True)
class Library:
    name: str
    folder: Path | None = None  # None for the system's
    flags: str = ""


@dataclass(frozen=True)
class Measurement:
    seconds: float
    cpu_seconds: float
    peak_mb: float
    pauses_ms: list[float]
    explicit_pauses_ms: list[float]
    output_digest: str
    library_file: Path


def build_pause_timer(scratch: Path) -> Path:
    timer = scratch / "pause_timer.so"
    output_of(["cc", "-O2", "-Wall", "-Wextra", "-shared", "-fPIC", "-o", timer,
               Path(__file__).with_name("pause_timer.c"), "-ldl"])
    return timer


def _touch_memory() -> None:
    # In another process, as a child's peak resident memory starts from the peak of its parent.
    toucher = get_context("fork").Process(target=touch_and_free, args=(TOUCHED_MB,))
    toucher.start()
    toucher.join()


def _environment(library: Library, timer: Path, log: Path, scratch: Path) -> dict[str, str]:
    """Nearly empty, so that no GC_ variable or file in the home folder tunes either side."""
    environment = {"PATH": os.environ["PATH"], "HOME": str(scratch), "LC_ALL": "C.UTF-8",
                   "LD_PRELOAD": str(timer), "PAUSE_TIMER_LOG": str(log)}
    if library.folder:
        environment |= {"LD_LIBRARY_PATH": str(library.folder), "TENURE_OPTIONS": library.flags}
    return environment


def _read_log(log: Path) -> dict[str, list[str]]:
    entries: dict[str, list[str]] = {"library": [], "pause": [], "explicit": []}
    for line in log.read_text().splitlines():
        kind, _, value = line.partition(" ")
        entries[kind].append(value)
    return entries


def _loaded_file(paths: list[str], library: Library, program: str) -> Path:
    if not paths:
        raise BenchError(f"{program} did not load {LIBRARY_NAME}")
    loaded = Path(paths[0]).resolve()
    if library.folder and loaded != (library.folder / LIBRARY_NAME).resolve():
        raise BenchError(f"{program} loaded {loaded}, and not the library in {library.folder}")
    return loaded


def measure(command: list[str], library: Library, timer: Path, scratch: Path) -> Measurement:
    log, output, errors = scratch / "pauses", scratch / "output", scratch / "errors"
    log.write_text("")
    _touch_memory()
    with output.open("wb") as stdout, errors.open("wb") as stderr:
        start = time.monotonic()
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr,
                                   cwd=scratch, env=_environment(library, timer, log, scratch))
        watchdog = threading.Timer(TIMEOUT_SECONDS, process.kill)
        watchdog.start()
        try:
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.monotonic() - start
            process.returncode = os.waitstatus_to_exitcode(status)
        finally:
            watchdog.cancel()
            process.kill()  # It is still running only if we were interrupted.
    if process.returncode != 0:
        headline = (f"{shlex.join(command)} on {library.name} ended with status "
                    f"{process.returncode} after {seconds:.0f} s")
        last_lines = errors.read_text(errors="replace").splitlines()[-20:]
        raise BenchError("\n  ".join([headline, *last_lines]))

    entries = _read_log(log)
    return Measurement(
        seconds=seconds,
        cpu_seconds=usage.ru_utime + usage.ru_stime,
        peak_mb=usage.ru_maxrss / 1024,
        pauses_ms=[int(value) / 1e6 for value in entries["pause"]],
        explicit_pauses_ms=[int(value) / 1e6 for value in entries["explicit"]],
        output_digest=hashlib.sha256(output.read_bytes()).hexdigest(),
        library_file=_loaded_file(entries["library"], library, command[0]))
