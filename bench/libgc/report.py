"""The measurements as tables."""

import math
from collections.abc import Callable
from statistics import geometric_mean

from driver.results import Spread
from driver.tables import _cell, _print_table

from .measure import Measurement

# By client and library, with one measurement for each round.
Results = dict[str, dict[str, list[Measurement]]]

METRICS: dict[str, Callable[[Measurement], float]] = {
    "seconds": lambda run: run.seconds,
    "CPU seconds": lambda run: run.cpu_seconds,
    "peak MB": lambda run: run.peak_mb,
}


def _spread_cell(values: list[float]) -> str:
    return _cell(Spread.of(values))


def _pause_cells(runs: list[list[float]]) -> list[str]:
    """How many there are in a run, and the 99th percentile and the longest of all runs together."""
    pauses = sorted(pause for run in runs for pause in run)
    if not pauses:
        return ["0", "-", "-"]
    percentile = pauses[math.ceil(len(pauses) * 99 / 100) - 1]
    return [f"{len(pauses) / len(runs):.1f}", f"{percentile:.2f}", f"{pauses[-1]:.2f}"]


def print_figures(results: Results) -> None:
    figures = [["", "", *METRICS]]
    pauses = [["", "", "in a run", "p99", "longest", "explicit: in a run", "p99", "longest"]]
    for client, libraries in results.items():
        for library, runs in libraries.items():
            figures.append([client, library, *(_spread_cell([metric(run) for run in runs])
                                               for metric in METRICS.values())])
            pauses.append([client, library, *_pause_cells([run.pauses_ms for run in runs]),
                           *_pause_cells([run.explicit_pauses_ms for run in runs])])
    _print_table("Whole processes", figures)
    _print_table("Pauses, in ms", pauses)


def print_ratios(results: Results, ours: str, theirs: str) -> None:
    """Only runs of the same round are divided, so a slow spell of the machine cancels out."""
    columns = []
    for metric in METRICS.values():
        by_client = [[metric(above) / metric(below)
                      for above, below in zip(runs[ours], runs[theirs])]
                     for runs in results.values()]
        means = [geometric_mean(ratios) for ratios in zip(*by_client)]
        columns.append([_spread_cell(ratios) for ratios in [*by_client, means]])
    rows = [list(row) for row in zip([*results, "geometric mean"], *columns)]
    _print_table(f"Ratios: {ours} over {theirs}", [["", "time", "CPU time", "peak memory"], *rows])
