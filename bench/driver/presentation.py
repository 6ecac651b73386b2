"""Results as tables and as JSON."""

import os
import platform
from dataclasses import asdict
from statistics import median

from .cases import Case
from .processes import Report
from .results import Results, Spread

# Raised when a key is removed or changes its meaning.
JSON_FORMAT = 1


def _cell(spread: Spread | None) -> str:
    if spread is None:
        return "failed"
    decimals = 3 if spread.median < 10 else 1
    text = f"{spread.median:.{decimals}f}"
    if spread.least != spread.most:
        text += f" ({spread.least:.{decimals}f}-{spread.most:.{decimals}f})"
    return text


def _print_table(title: str, rows: list[list[str]]) -> None:
    print(f"\n{title}")
    widths = [max(len(cell) for cell in column) for column in zip(*rows)]
    for row in rows:
        print("".join(f"  {cell:{width}}" for cell, width in zip(row, widths)).rstrip())


def _case_row(results: Results, case: Case, name: str) -> list[str]:
    reports = results.reports(case, name).values()
    if not reports:
        return [name, "failed", "", "", ""]
    return [
        name,
        _cell(results.figure(case, name)),
        f"{median(report['cpu_seconds'] for report in reports):.2f}",
        f"{median(report['peak_resident_bytes'] for report in reports) / 2**20:.0f}",
        f"{median(report['old_collections'] for report in reports):g}",
    ]


def _entrants(case: Case, collectors: list[str], peers: list[str]) -> list[str]:
    return collectors if case.is_lox else collectors + peers


def print_tables(results: Results, collectors: list[str], peers: list[str]) -> None:
    for case in results.cases:
        heap = "default heap" if case.heap_mb is None else f"{case.heap_mb} MB heap"
        header = ["", case.metric.name, "CPU seconds", "peak MB", "old collections"]
        rows = [_case_row(results, case, name) for name in _entrants(case, collectors, peers)]
        _print_table(f"{case.name}: {case.arguments}, {heap}", [header, *rows])
    if not collectors or not peers:
        return
    print("\nRatios: the column over the row, so below 1 Tenure is ahead.")
    for label, cases in results.comparisons().items():
        mean = ", geometric mean" if len(cases) > 1 else ""
        rows = [
            [peer, *(_cell(results.ratio(cases, name, peer)) for name in collectors)]
            for peer in peers
        ]
        _print_table(f"{label} ({cases[0].metric.name}{mean})", [["", *collectors], *rows])


def as_json(results: Results, collectors: list[str], peers: list[str]) -> Report:
    def plain(spread: Spread | None) -> Report | None:
        return None if spread is None else asdict(spread)

    return {
        "format": JSON_FORMAT,
        "machine": {"platform": platform.platform(), "cpus": len(os.sched_getaffinity(0))},
        "metrics": {case.name: case.metric.name for case in results.cases},
        "figures": {
            case.name: {name: plain(results.figure(case, name))
                        for name in _entrants(case, collectors, peers)}
            for case in results.cases
        },
        "ratios": {
            label: {
                name: {peer: plain(results.ratio(cases, name, peer)) for peer in peers}
                for name in collectors
            }
            for label, cases in results.comparisons().items()
        },
        "runs": [asdict(run) for run in results.runs],
    }
