"""Results as JSON."""

from dataclasses import asdict
from typing import Any

from .cases import CPU_TIME, PAUSE_TIME, TIME, Metric
from .machine import describe_machine
from .processes import Report
from .results import Results, Run, Spread

# Raised when a key is removed or changes its meaning.
JSON_FORMAT = 1


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(inner) for key, inner in value.items()}
    return asdict(value) if isinstance(value, (Run, Spread)) else value


def as_json(results: Results, collectors: list[str], peers: list[str]) -> Report:
    names = collectors + peers

    def figures(metric: Metric | None) -> Any:
        return _plain({
            case.name: {name: results.figure(case, name, metric)
                        for name in results.entrants(case, names)}
            for case in results.cases
        })

    worker_metrics = {"seconds": TIME, "cpu_seconds": CPU_TIME, "total_pause_ms": PAUSE_TIME}
    return {
        "format": JSON_FORMAT,
        "machine": describe_machine(),
        "metrics": {case.name: case.metric.name for case in results.cases},
        "cases": {
            case.name: {"heap_mb": case.heap_mb, "series": case.series,
                        "heap_factor": case.heap_factor, "workers": case.workers}
            for case in results.cases
        },
        "groups": {label: [case.name for case in cases]
                   for label, cases in results.comparisons().items() if len(cases) > 1},
        "figures": figures(None),
        "cpu_figures": figures(CPU_TIME),
        "ratios": _plain(results.ratios(collectors, peers)),
        "cpu_ratios": _plain(results.ratios(collectors, peers, CPU_TIME)),
        "worker_ratios": _plain({
            label: {name: {key: results.worker_ratio(pair, name, metric)
                           for key, metric in worker_metrics.items()}
                    for name in results.entrants(pair[0], names)}
            for label, pair in results.worker_pairs().items()
        }),
        "runs": [_plain(run) for run in results.runs],
    }
