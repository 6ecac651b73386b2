"""The resident memory of a running contestant, seen from outside so that all are treated alike."""

import mmap
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from .processes import Report, report_of


def _resident_bytes(pid: int) -> int:
    """0 for a process that has ended."""
    try:
        # Not smaps, whose reader walks the page tables and holds up the process's faults.
        return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * mmap.PAGESIZE
    except OSError:
        return 0


def sampled_report_of(command: Sequence[str], timeout: float | None) -> Report:
    """With `mean_resident_bytes` added, which is None if the process ended before a sample."""
    samples: list[int] = []
    report = report_of(command, timeout, lambda pid: samples.append(_resident_bytes(pid)))
    alive = [size for size in samples if size]
    return {**report, "mean_resident_bytes": round(fmean(alive)) if alive else None}
