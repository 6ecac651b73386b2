"""Results as JSON."""

from dataclasses import asdict
from typing import Any

from .cases import CPU_TIME, MEAN_MEMORY, PAUSE_TIME, PEAK_MEMORY, TIME, Metric
from .machine import describe_machine
from .processes import Report
from .rates import rate_figures, rate_ratios
from .results import Results, Run, Spread
from .search import Search

# Raised when a key is removed or changes its meaning.
JSON_FORMAT = 1


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(inner) for key, inner in value.items()}
    return asdict(value) if isinstance(value, (Run, Search, Spread)) else value


def as_json(results: Results, collectors: list[str], peers: list[str]) -> Report:
    names = collectors + peers

    def figures(metric: Metric | None, only_flagless: bool = False) -> Any:
        return _plain({
            case.name: {name: results.figure(case, name, metric)
                        for name in results.entrants(case, names)}
            for case in results.plain_cases() if case.is_flagless or not only_flagless
        })

    searches = {case: case.search.limits_ms for case in results.cases if case.search}
    worker_metrics = {"seconds": TIME, "cpu_seconds": CPU_TIME, "total_pause_ms": PAUSE_TIME}
    return {
        "format": JSON_FORMAT,
        "machine": describe_machine(),
        "metrics": {case.name: case.metric.name for case in results.cases},
        "cases": {
            case.name: {"heap_mb": case.heap_mb, "series": case.series,
                        "heap_factor": case.heap_factor, "workers": case.workers,
                        "flagless": case.is_flagless, "time_ratio": case.time_ratio,
                        "search": _plain(case.search)}
            for case in results.cases
        },
        "groups": {label: [case.name for case in cases]
                   for label, cases in results.comparisons().items() if len(cases) > 1},
        "figures": figures(None),
        "cpu_figures": figures(CPU_TIME),
        "ratios": _plain(results.ratios(collectors, peers)),
        "cpu_ratios": _plain(results.ratios(collectors, peers, CPU_TIME)),
        "peak_mb_figures": figures(PEAK_MEMORY, only_flagless=True),
        "mean_mb_figures": figures(MEAN_MEMORY, only_flagless=True),
        "peak_mb_ratios": _plain(results.ratios(collectors, peers, PEAK_MEMORY)),
        "mean_mb_ratios": _plain(results.ratios(collectors, peers, MEAN_MEMORY)),
        "rate_figures": _plain({
            case.name: {f"{limit:g}": rate_figures(results, case, names, limit) for limit in limits}
            for case, limits in searches.items()
        }),
        "rate_ratios": _plain({
            case.name: {f"{limit:g}": rate_ratios(results, case, collectors, peers, limit)
                        for limit in limits}
            for case, limits in searches.items()
        }),
        "worker_ratios": _plain({
            label: {name: {key: results.worker_ratio(pair, name, metric)
                           for key, metric in worker_metrics.items()}
                    for name in results.entrants(pair[0], names)}
            for label, pair in results.worker_pairs().items()
        }),
        "runs": [_plain(run) for run in results.runs],
    }
