"""The order of the runs."""

import math
import sys
from collections.abc import Iterator
from dataclasses import replace

from .cases import PEAK_MEMORY, Case, in_series
from .contestants import Contestant
from .machine import touch_and_free
from .processes import BenchError, ShortOfRoom, report_of
from .resident import sampled_report_of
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
        # Sampling takes a little processor time, so the other cases go without.
        report = (sampled_report_of(command, timeout) if case.is_flagless else
                  report_of(command, timeout))
        return Run(case.name, name, number, command, report)
    except BenchError as error:
        shortage = error.shortage if isinstance(error, ShortOfRoom) else None
        return Run(case.name, name, number, command, None, str(error), shortage)
    finally:
        if sys.stderr.isatty():
            print("\033[K", end="", file=sys.stderr, flush=True)


def _touch_mb(results: Results, case: Case, name: str) -> int:
    """Where no heap size bounds a contestant, its earlier rounds tell what it will use."""
    peak = results.figure(case, name, PEAK_MEMORY) if case.is_flagless else None
    return case.heap_mb or max(case.touch_mb, math.ceil(peak.most) if peak else 0)


def _rates(results: Results, case: Case, name: str, number: int) -> Iterator[int | None]:
    """One for each run of a turn. A search goes by the runs that are added to `results`."""
    if case.search is None:
        yield None
        return
    rate = case.search.next_rate({})
    while rate is not None:
        yield rate
        probes = results.probes(case, name).get(number)
        rate = None if probes is None else case.search.next_rate(probes)


def run_rounds(rounds: int, cases: list[Case], entrants: list[Contestant],
               flags: dict[str, list[str]], timeout: float | None, touch: bool) -> Results:
    results = Results(cases)
    for index in range(rounds):
        for case, entrant in _turns(index, cases, entrants):
            # Such runs are the slowest of all, so one that has never ended well is not repeated.
            if results.shortages(case, entrant.name) and not results.reports(case, entrant.name):
                continue
            name, number = entrant.name, index + 1
            for rate in _rates(results, case, name, number):
                command = entrant.command(case.at_rate(rate) if rate else case, flags[name])
                touch_seconds = touch_and_free(_touch_mb(results, case, name)) if touch else None
                run = _run_once(case, name, number, command, timeout)
                results.runs.append(replace(run, touch_seconds=touch_seconds, rate=rate))
    return results
