"""The machine that the benchmark runs on: what it is, and getting its memory ready."""

import mmap
import os
import platform
import time
from contextlib import suppress
from pathlib import Path

from .processes import Report

MEGABYTE = 1 << 20

# Room for what a contestant uses beyond its heap: side tables, or the JVM itself.
_BEYOND_HEAP_SHARE = 0.125
_BEYOND_HEAP_MB = 32


def _kernel_text(path: str) -> str:
    try:
        return Path(path).read_text()
    except OSError:
        return ""


def _labelled(text: str) -> dict[str, str]:
    """From lines of "label : value". The first of each label counts."""
    parts = (line.partition(":") for line in reversed(text.splitlines()))
    return {label.strip(): value.strip() for label, _, value in parts}


def processor_in(cpuinfo: str) -> Report:
    """From the text of /proc/cpuinfo. On Arm it has no name, and other labels for the rest."""
    fields = _labelled(cpuinfo)
    return {"name": fields.get("model name"),
            "family": fields.get("cpu family", fields.get("CPU implementer")),
            "model": fields.get("model", fields.get("CPU part"))}


def describe_machine() -> Report:
    huge_pages = _kernel_text("/sys/kernel/mm/transparent_hugepage/enabled")
    return {"platform": platform.platform(), "cpus": len(os.sched_getaffinity(0)),
            "processor": processor_in(_kernel_text("/proc/cpuinfo")),
            "huge_pages": huge_pages.partition("[")[2].partition("]")[0] or None}


def machine_line() -> str:
    machine = describe_machine()
    name, family, model = (value or "unknown" for value in machine["processor"].values())
    return f"Processor: {name}, family {family}, model {model}; {machine['cpus']} in use."


def at_most_available(size_mb: int) -> int:
    """`size_mb`, or as much of it as can be touched without swapping."""
    kilobytes = _labelled(_kernel_text("/proc/meminfo")).get("MemAvailable")
    return size_mb if kilobytes is None else min(size_mb, int(kilobytes.split()[0]) * 7 // 8 >> 10)


def _touch(pages: int, advice: int) -> None:
    with mmap.mmap(-1, pages * mmap.PAGESIZE, flags=mmap.MAP_PRIVATE) as area:
        with suppress(OSError):  # from a kernel without huge pages
            area.madvise(advice)
        area[::mmap.PAGESIZE] = b"\1" * pages


def touch_and_free(heap_mb: int) -> float:
    """Has the pages that the next process will get backed by memory. Returns the seconds taken.

    A hypervisor backs a guest's page when it is first touched, which is slow, and may take it back
    once it has been free for a few seconds. Without this, a contestant's time would depend on what
    ran before it. The kernel hands out the pages that were freed last, but takes small and huge
    ones from different lists, so both kinds are touched.
    """
    size = at_most_available(round(heap_mb * (1 + _BEYOND_HEAP_SHARE) + _BEYOND_HEAP_MB)) * MEGABYTE
    start = time.monotonic()
    for advice in (mmap.MADV_NOHUGEPAGE, mmap.MADV_HUGEPAGE):
        _touch(size // mmap.PAGESIZE, advice)
    return time.monotonic() - start
