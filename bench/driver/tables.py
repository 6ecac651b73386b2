"""Results as tables."""

from statistics import median

from .cases import CPU_TIME, LATENCY, LONGEST_PAUSE, MEDIAN_PAUSE, PAUSE_TIME, TIME, Case, Metric
from .results import Results, Spread


def _cell(spread: Spread | None) -> str:
    if spread is None:
        return "-"
    decimals = 3 if spread.median < 10 else 1
    text = f"{spread.median:.{decimals}f}"
    if spread.least != spread.most:
        text += f" ({spread.least:.{decimals}f}-{spread.most:.{decimals}f})"
    return text


def _print_table(title: str, rows: list[list[str]]) -> None:
    print(f"\n{title}")
    widths = [max(len(row[i]) for row in rows if i < len(row)) for i in range(len(rows[0]))]
    for row in rows:
        print("".join(f"  {cell:{width}}" for cell, width in zip(row, widths)).rstrip())


def _case_row(results: Results, case: Case, name: str, metrics: list[Metric]) -> list[str]:
    reports = results.reports(case, name).values()
    shortages = results.shortages(case, name)
    if not reports:
        return [name, shortages[0] if shortages else "failed"]
    figures = [_cell(results.figure(case, name, metric)) for metric in metrics]
    for shortage in sorted(set(shortages)):
        figures[0] += f", {shortage} in {shortages.count(shortage)}"
    return [
        name,
        *figures,
        f"{median(report['peak_resident_bytes'] for report in reports) / 2**20:.0f}",
        f"{median(report['old_collections'] for report in reports):g}",
    ]


def _print_case(results: Results, case: Case, names: list[str]) -> None:
    pauses = [MEDIAN_PAUSE, LONGEST_PAUSE] if case.metric is LATENCY else []
    metrics = [case.metric, *pauses, CPU_TIME]
    heap = "default heap" if case.heap_mb is None else f"{case.heap_mb} MB heap"
    header = ["", *(metric.name for metric in metrics), "peak MB", "old collections"]
    rows = [_case_row(results, case, name, metrics) for name in results.entrants(case, names)]
    _print_table(f"{case.name}: {case.arguments}, {heap}", [header, *rows])


def _print_ratios(results: Results, collectors: list[str], peers: list[str]) -> None:
    own, cpu = results.ratios(collectors, peers), results.ratios(collectors, peers, CPU_TIME)
    labels = [label for label, table in own.items() if any(table.values())]
    if labels:
        print("\nRatios: the column over the row, so below 1 the column is ahead.")
    for label in labels:
        cases = results.comparisons()[label]
        columns = [name for name, ratios in own[label].items() if ratios]
        rows = [
            [other + suffix, *(_cell(ratios[label][name].get(other)) for name in columns)]
            for other in dict.fromkeys(other for name in columns for other in own[label][name])
            for ratios, suffix in ((own, ""), (cpu, ", CPU time")) if label in ratios
        ]
        mean = ", geometric mean" if len(cases) > 1 else ""
        _print_table(f"{label} ({cases[0].metric.name}{mean})", [["", *columns], *rows])


def _print_worker_ratios(results: Results, names: list[str]) -> None:
    metrics = [TIME, CPU_TIME, PAUSE_TIME]
    for label, pair in results.worker_pairs().items():
        rows = [[name, *(_cell(results.worker_ratio(pair, name, metric)) for metric in metrics)]
                for name in results.entrants(pair[0], names)]
        _print_table(f"{label}: two over one", [["", *(metric.name for metric in metrics)], *rows])


def print_tables(results: Results, collectors: list[str], peers: list[str]) -> None:
    for case in results.cases:
        _print_case(results, case, collectors + peers)
    _print_ratios(results, collectors, peers)
    _print_worker_ratios(results, collectors + peers)
