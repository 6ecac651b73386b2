"""The order of the runs."""

import sys
from collections.abc import Iterator
from dataclasses import replace

from .cases import Case, in_series
from .contestants import Contestant
from .machine import touch_and_free
from .processes import BenchError, ShortOfRoom, report_of
from .results import Results, Run


def _turns(index: int, cases: list[Case],
           entrants: list[Contestant]) -> Iterator[tuple[Case, Contestant]]:
    """Runs that will be divided are close in time, and none of them always goes first."""
    first = index % len(entrants)
    for series in in_series(cases).values():
        for entrant in entrants[first:] + entrants[:first]:
            for case in reversed(series) if index % 2 else series:
                if entrant.enters(case):
                    yield case, entrant


def _run_once(case: Case, name: str, number: int, command: list[str], timeout: float | None) -> Run:
    if sys.stderr.isatty():
        print(f"Round {number}: {case.name} on {name}\033[K", end="\r", file=sys.stderr, flush=True)
    try:
        return Run(case.name, name, number, command, report_of(command, timeout))
    except BenchError as error:
        shortage = error.shortage if isinstance(error, ShortOfRoom) else None
        return Run(case.name, name, number, command, None, str(error), shortage)
    finally:
        if sys.stderr.isatty():
            print("\033[K", end="", file=sys.stderr, flush=True)


def run_rounds(rounds: int, cases: list[Case], entrants: list[Contestant],
               flags: dict[str, list[str]], timeout: float | None, touch: bool) -> Results:
    results = Results(cases)
    for index in range(rounds):
        for case, entrant in _turns(index, cases, entrants):
            # Such runs are the slowest of all, so one that has never ended well is not repeated.
            if results.shortages(case, entrant.name) and not results.reports(case, entrant.name):
                continue
            command = entrant.command(case, flags[entrant.name])
            touch_seconds = touch_and_free(case.heap_mb or case.fill_mb) if touch else None
            run = _run_once(case, entrant.name, index + 1, command, timeout)
            results.runs.append(replace(run, touch_seconds=touch_seconds))
    return results
