"""Results as tables."""

from statistics import median

from .cases import (CPU_TIME, LATENCY, LONGEST_PAUSE, MEAN_MEMORY, MEDIAN_PAUSE, PAUSE_TIME,
                    PEAK_MEMORY, TIME, Case, Metric)
from .rates import rate_ratios, rates_by_round
from .results import Results, Spread
from .search import Search

# What follows a baseline's name in each of its rows of ratios.
_RATIO_ROWS = {None: "", CPU_TIME: ", CPU time", PEAK_MEMORY: ", peak memory",
               MEAN_MEMORY: ", mean memory"}


def _cell(spread: Spread | None, decimals: int | None = None) -> str:
    if spread is None:
        return "-"
    if decimals is None:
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
    if case.is_flagless:
        memory = [_cell(results.figure(case, name, each)) for each in (PEAK_MEMORY, MEAN_MEMORY)]
    else:
        memory = [f"{median(PEAK_MEMORY.of(report) for report in reports):.0f}"]
    return [name, *figures, *memory, f"{median(report['old_collections'] for report in reports):g}"]


def _print_case(results: Results, case: Case, names: list[str]) -> None:
    pauses = [MEDIAN_PAUSE, LONGEST_PAUSE] if case.metric is LATENCY else []
    metrics = [case.metric, *pauses, CPU_TIME]
    heap = "default heap" if case.heap_mb is None else f"{case.heap_mb} MB heap"
    memory = [PEAK_MEMORY, MEAN_MEMORY] if case.is_flagless else [PEAK_MEMORY]
    header = ["", *(metric.name for metric in metrics + memory), "old collections"]
    rows = [_case_row(results, case, name, metrics) for name in results.entrants(case, names)]
    _print_table(f"{case.name}: {case.arguments}, {heap}", [header, *rows])


def _print_ratios(results: Results, collectors: list[str], peers: list[str]) -> None:
    kinds = {suffix: results.ratios(collectors, peers, metric)
             for metric, suffix in _RATIO_ROWS.items()}
    own = kinds[""]
    labels = [label for label, table in own.items() if any(table.values())]
    if labels:
        print("\nRatios: the column over the row, so below 1 the column is ahead.")
    for label in labels:
        cases = results.comparisons()[label]
        columns = [name for name, ratios in own[label].items() if ratios]
        rows = [
            [other + suffix, *(_cell(ratios[label][name].get(other)) for name in columns)]
            for other in dict.fromkeys(other for name in columns for other in own[label][name])
            for suffix, ratios in kinds.items() if label in ratios
        ]
        mean = ", geometric mean" if len(cases) > 1 else ""
        _print_table(f"{label} ({cases[0].metric.name}{mean})", [["", *columns], *rows])


def _print_worker_ratios(results: Results, names: list[str]) -> None:
    metrics = [TIME, CPU_TIME, PAUSE_TIME]
    for label, pair in results.worker_pairs().items():
        rows = [[name, *(_cell(results.worker_ratio(pair, name, metric)) for metric in metrics)]
                for name in results.entrants(pair[0], names)]
        _print_table(f"{label}: two over one", [["", *(metric.name for metric in metrics)], *rows])


def _rate_cell(rates: list[float], search: Search) -> str:
    if not rates:
        return "failed"
    if not any(rates):
        return "not met"
    ends = {"not met": rates.count(0), "the most tried": rates.count(search.most_rate)}
    notes = [f"{end} in {count}" for end, count in ends.items() if count]
    return ", ".join([_cell(Spread.of(rates), decimals=0), *notes])


def _print_search(results: Results, case: Case, search: Search, collectors: list[str],
                  peers: list[str]) -> None:
    limits = {f"p99.9 under {limit:g} ms": limit for limit in search.limits_ms}
    rows = [["", *limits, "probes"]]
    for name in results.entrants(case, collectors + peers):
        cells = [_rate_cell(list(rates_by_round(results, case, name, limit).values()), search)
                 for limit in limits.values()]
        shortages = results.shortages(case, name)
        probes = [str(sum(map(len, results.probes(case, name).values()))),
                  *(f"{each} in {shortages.count(each)}" for each in sorted(set(shortages)))]
        rows.append([name, *cells, ", ".join(probes)])
    _print_table(f"{case.name}: {case.arguments}, {case.heap_mb} MB heap\n"
                 f"The highest rate from {search.least_rate} to {search.most_rate} requests a "
                 "second. More is better.", rows)
    for label, limit in limits.items():
        ratios = rate_ratios(results, case, collectors, peers, limit)
        columns = [name for name in ratios if ratios[name]]
        rows = [[other, *(_cell(ratios[name].get(other)) for name in columns)]
                for other in dict.fromkeys(other for name in columns for other in ratios[name])]
        if rows:
            _print_table(f"{case.name} (rate with {label}): the column over the row, so above 1 "
                         "the column is ahead", [["", *columns], *rows])


def print_tables(results: Results, collectors: list[str], peers: list[str]) -> None:
    for case in results.plain_cases():
        _print_case(results, case, collectors + peers)
    _print_ratios(results, collectors, peers)
    _print_worker_ratios(results, collectors + peers)
    for case in results.cases:
        if case.search:
            _print_search(results, case, case.search, collectors, peers)
