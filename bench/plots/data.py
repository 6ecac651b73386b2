"""What the plots show, gathered from saved results."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any

from driver.cases import GROUPS, LATENCY, THROUGHPUT
from driver.processes import BenchError, Report
from driver.results import Spread
from driver.saved import JSON_FORMAT

CURVE_STEPS_PER_NINE = 5

# Besides its namesakes, as in tenure-g1 and hotspot-g1, what a collector is drawn against.
RIVALS = {"parallel": ("boehm", "shared_ptr", "hotspot-tuned"), "c4": ("hotspot-zgc",)}

Pair = tuple[str, str]
Curve = list[tuple[float, float]]  # of the number of nines in a percentile, and milliseconds


def _spread(saved: Any) -> Spread | None:
    return None if saved is None else Spread(saved["median"], saved["least"], saved["most"])


def _are_rivals(name: str, other: str) -> bool:
    collector = name.rpartition("-")[2]
    return other.endswith(f"-{collector}") or other in RIVALS.get(collector, ())


def _curve(latency: Report) -> Curve:
    """Some saved runs of HotSpot have only the named percentiles."""
    if "curve" in latency:
        return [(step / CURVE_STEPS_PER_NINE, delay) for step, delay in enumerate(latency["curve"])]
    return [(0.3, latency["p50"]), (2, latency["p99"]), (3, latency["p99_9"]),
            (4, latency["p99_99"])]


@dataclass(frozen=True)
class Cost:
    """The medians of a flagless case on one contestant."""

    figure: float
    peak_mb: float
    mean_mb: float | None


@dataclass
class Tradeoff:
    metric: str
    # By contestant and GCTimeRatio, which is None where no flag set it.
    costs: dict[str, dict[int | None, Cost]] = field(default_factory=dict)


@dataclass
class Data:
    """Where several files have the same figure, the last one's counts."""

    # By contestant and baseline, then by case: the ratios of wall time and of CPU time.
    ratios: dict[Pair, dict[str, tuple[Spread | None, Spread | None]]] = field(default_factory=dict)
    # By workload, contestant and heap factor: seconds, or None if no run ended well.
    heap_sizes: dict[str, dict[str, dict[float, Spread | None]]] = field(default_factory=dict)
    # By case and contestant: the median over the rounds at each percentile.
    latencies: dict[str, dict[str, Curve]] = field(default_factory=dict)
    # By workload.
    tradeoffs: dict[str, Tradeoff] = field(default_factory=dict)

    def add(self, path: Path) -> None:
        try:
            saved = json.loads(path.read_text())
            if saved["format"] != JSON_FORMAT:
                raise BenchError(f"{path} has format {saved['format']}, not {JSON_FORMAT}")
            self._add_ratios(saved)
            self._add_heap_sizes(saved)
            self._add_latencies(saved)
            self._add_tradeoffs(saved)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise BenchError(f"{path} is not from bench/run --json: {error!r}") from error

    def rival_pairs(self) -> list[Pair]:
        """Like against like, or every pair if there is no such one."""
        return [pair for pair in self.ratios if _are_rivals(*pair)] or list(self.ratios)

    def _add_ratios(self, saved: Report) -> None:
        for label in [*THROUGHPUT, *GROUPS]:
            for name, ratios in saved["ratios"].get(label, {}).items():
                cpu = saved.get("cpu_ratios", {}).get(label, {}).get(name, {})
                for other, ratio in ratios.items():
                    both = _spread(ratio), _spread(cpu.get(other))
                    self.ratios.setdefault((name, other), {})[label] = both

    def _add_heap_sizes(self, saved: Report) -> None:
        for label, case in saved.get("cases", {}).items():
            if case["heap_factor"] is not None:
                lines = self.heap_sizes.setdefault(label.partition("/")[0], {})
                for name, figure in saved["figures"][label].items():
                    lines.setdefault(name, {})[case["heap_factor"]] = _spread(figure)

    def _add_tradeoffs(self, saved: Report) -> None:
        for label, peaks in saved.get("peak_mb_figures", {}).items():
            for name, peak in peaks.items():
                if peak is None:
                    continue
                mean = saved["mean_mb_figures"][label][name]
                cost = Cost(saved["figures"][label][name]["median"], peak["median"],
                            mean["median"] if mean else None)
                tradeoff = self.tradeoffs.setdefault(label.partition("/")[0],
                                                     Tradeoff(saved["metrics"][label]))
                tradeoff.costs.setdefault(name, {})[saved["cases"][label]["time_ratio"]] = cost

    def _add_latencies(self, saved: Report) -> None:
        rounds: dict[Pair, list[Curve]] = {}
        for run in saved["runs"]:
            if saved["metrics"][run["case"]] == LATENCY.name and run["report"]:
                curve = _curve(run["report"]["latency_ms"])
                rounds.setdefault((run["case"], run["contestant"]), []).append(curve)
        for (case, name), curves in rounds.items():
            self.latencies.setdefault(case, {})[name] = [
                (points[0][0], median(delay for _, delay in points)) for points in zip(*curves)]
