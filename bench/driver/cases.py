"""The runs that make up the benchmark, and the figure that each is judged by."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from .machine import MEGABYTE
from .processes import Report
from .search import Search


@dataclass(frozen=True)
class Metric:
    """Less is better."""

    name: str
    of: Callable[[Report], Any]


def _megabytes(key: str) -> Callable[[Report], float | None]:
    return lambda report: report[key] / MEGABYTE if report.get(key) else None


TIME = Metric("seconds", lambda report: report["seconds"])
CPU_TIME = Metric("CPU seconds", lambda report: report["cpu_seconds"])
LATENCY = Metric("p99.99 ms", lambda report: report["latency_ms"]["p99_99"])
FOOTPRINT = Metric("resident/live", lambda report: report["resident_bytes"] / report["live_bytes"])
PROBE_LATENCY = Metric("p99.9 ms", lambda report: report["latency_ms"]["p99_9"])
PEAK_MEMORY = Metric("peak MB", _megabytes("peak_resident_bytes"))
MEAN_MEMORY = Metric("mean MB", _megabytes("mean_resident_bytes"))
# Only Tenure reports its pauses.
PAUSE_TIME = Metric("total pause ms", lambda report: report.get("total_pause_ms"))
MEDIAN_PAUSE = Metric("median pause ms", lambda report: report.get("pause_ms", {}).get("p50"))
LONGEST_PAUSE = Metric("longest pause ms", lambda report: report.get("pause_ms", {}).get("max"))

HEAP_FACTORS = (1.5, 2, 3, 6)
SEARCH_HEAP_FACTORS = (1.5, 3)
TIME_RATIOS = (3, 9, 19, 99)
FLAGLESS = ("binary-trees", "gcbench-1", "splay")

# A heap that nothing limits may grow to several times what its case is otherwise given.
_UNLIMITED_GROWTH = 4


@dataclass(frozen=True)
class Case:
    name: str
    arguments: str
    heap_mb: int | None  # None leaves every heap at its defaults
    metric: Metric
    touch_mb: int = 0  # what a case that has no heap size is expected to use
    is_lox: bool = False  # a script in bench/lox, which no peer runs
    is_default: bool = True
    series: str | None = None  # the cases of a series differ in one of these three alone:
    heap_factor: float | None = None  # the heap over the live bytes
    workers: int | None = None  # -XX:ParallelGCThreads
    time_ratio: int | None = None  # -XX:GCTimeRatio
    is_flagless: bool = False  # all size their own heaps, so memory counts beside time
    requests_collections: bool = False
    search: Search | None = None  # for the rate, which `arguments` then lacks

    @property
    def side_metrics(self) -> list[Metric]:
        """Those that get ratios beside the case's own. A case that is not timed idles or spins."""
        cpu = [CPU_TIME] if self.metric is TIME else []
        return [*cpu, PEAK_MEMORY, MEAN_MEMORY] if self.is_flagless else cpu

    def at_rate(self, rate: int) -> "Case":
        return replace(self, arguments=f"{self.arguments} --rate {rate}")


def _trees(name: str, workload: str, threads: int, depth: int, heap_mb: int) -> Case:
    return Case(name, f"{workload} --threads {threads} --depth {depth}", heap_mb, TIME)


def _churn(workload: str, live_mb: int, operations: int, heap_mb: int) -> Case:
    arguments = f"{workload} --threads 1 --live-mb {live_mb} --operations {operations}"
    return Case(workload, arguments, heap_mb, TIME)


def _cache(name: str, live_mb: int, rate: int, seconds: float, heap_mb: int,
           collections: int = 2) -> Case:
    load = f"--rate {rate} --seconds {seconds} --collections {collections}"
    return Case(name, f"cache --threads 1 --live-mb {live_mb} {load}", heap_mb, LATENCY,
                requests_collections=collections > 0)


def _huge_cache(live_mb: int, rate: int, seconds: float) -> Case:
    case = _cache("cache-huge", live_mb, rate, seconds, heap_mb=2 * live_mb, collections=1)
    return replace(case, is_default=False)


def _fragger(fill_mb: int) -> Case:
    return Case("fragger", f"fragger --threads 1 --fill-mb {fill_mb}", None, FOOTPRINT, fill_mb)


def _lox(script: str, size: int, heap_mb: int) -> Case:
    return Case(f"lox-{script}", f"{script} {size}", heap_mb, TIME, is_lox=True)


def _by_heap_size(case: Case, live_mb: int) -> list[Case]:
    return [replace(case, name=f"{case.name}/{factor}x", heap_mb=round(factor * live_mb),
                    is_default=False, series=f"{case.name}/heap-sizes", heap_factor=factor)
            for factor in HEAP_FACTORS]


def _by_workers(cases: list[Case]) -> list[Case]:
    return [replace(case, name=f"{case.name}/{label}", is_default=False,
                    series=f"{case.name}/workers", workers=workers)
            for case in cases for workers, label in ((1, "1-worker"), (2, "2-workers"))]


def _splay_by_heap_size(live_mb: int, operations: int) -> list[Case]:
    return _by_heap_size(_churn("splay", live_mb, operations, heap_mb=0), live_mb)


def _gcbench_by_heap_size(depth: int) -> list[Case]:
    # The most that is ever live is the stretch tree, whose nodes have 32 bytes.
    live_mb = (32 << depth + 1) >> 20
    return _by_heap_size(_trees("gcbench-1", "gcbench", 1, depth, heap_mb=0), live_mb)


def _flagless(case: Case) -> Case:
    name = f"{case.name}/flagless"
    return replace(case, name=name, series=name, is_default=False, is_flagless=True, heap_mb=None,
                   touch_mb=_UNLIMITED_GROWTH * (case.heap_mb or 0))


def _flagless_throughput(cases: list[Case]) -> list[Case]:
    """Each with no flag, and with each GCTimeRatio."""
    chosen = [case for case in cases if case.name in FLAGLESS]
    return [*map(_flagless, chosen),
            *(replace(_flagless(case), name=f"{case.name}/ratio-{ratio}",
                      series=f"{case.name}/time-ratios", time_ratio=ratio)
              for case in chosen for ratio in TIME_RATIOS)]


def _max_rate(live_mb: int, seconds: float, search: Search) -> list[Case]:
    arguments = f"cache --threads 1 --live-mb {live_mb} --seconds {seconds} --collections 0"
    return [Case(f"max-rate/{factor}x", arguments, round(factor * live_mb), PROBE_LATENCY,
                 is_default=False, series="max-rate", search=search)
            for factor in SEARCH_HEAP_FACTORS]


_FULL_THROUGHPUT = [
    _trees("binary-trees", "binary-trees", threads=1, depth=20, heap_mb=512),
    _trees("gcbench-1", "gcbench", threads=1, depth=20, heap_mb=192),
    _trees("gcbench-2", "gcbench", threads=2, depth=20, heap_mb=384),
    _churn("splay", live_mb=200, operations=500_000, heap_mb=600),
    _churn("persistent-map", live_mb=200, operations=700_000, heap_mb=600),
    _churn("window", live_mb=200, operations=2_000_000, heap_mb=600),
]

FULL = [
    *_FULL_THROUGHPUT,
    _cache("cache-small", live_mb=256, rate=100_000, seconds=10, heap_mb=768),
    _cache("cache-large", live_mb=2048, rate=100_000, seconds=30, heap_mb=6144),
    _huge_cache(live_mb=8192, rate=100_000, seconds=30),
    _fragger(fill_mb=1024),
    _lox("trees", size=18, heap_mb=384),
    _lox("closures", size=400_000, heap_mb=256),
    _lox("strings", size=10, heap_mb=64),
    *_gcbench_by_heap_size(depth=20),
    *_splay_by_heap_size(live_mb=200, operations=500_000),
    *_by_workers(_FULL_THROUGHPUT),
    *_flagless_throughput(_FULL_THROUGHPUT),
    _flagless(_cache("cache-small", 256, rate=100_000, seconds=10, heap_mb=768, collections=0)),
    # These make 31 rates, which is the most that five probes settle.
    *_max_rate(live_mb=256, seconds=4, search=Search(least_rate=20_000, most_rate=1_280_000)),
]

_QUICK_THROUGHPUT = [
    _trees("binary-trees", "binary-trees", threads=1, depth=14, heap_mb=64),
    _trees("gcbench-1", "gcbench", threads=1, depth=15, heap_mb=64),
    _trees("gcbench-2", "gcbench", threads=2, depth=15, heap_mb=64),
    _churn("splay", live_mb=8, operations=20_000, heap_mb=64),
    _churn("persistent-map", live_mb=6, operations=30_000, heap_mb=64),
    _churn("window", live_mb=8, operations=80_000, heap_mb=64),
]

QUICK = [
    *_QUICK_THROUGHPUT,
    _cache("cache-small", live_mb=4, rate=20_000, seconds=0.15, heap_mb=64),
    _cache("cache-large", live_mb=16, rate=20_000, seconds=0.15, heap_mb=64),
    _huge_cache(live_mb=32, rate=20_000, seconds=0.15),
    _fragger(fill_mb=32),
    _lox("trees", size=10, heap_mb=64),
    _lox("closures", size=2000, heap_mb=64),
    _lox("strings", size=8, heap_mb=64),
    *_gcbench_by_heap_size(depth=17),
    *_splay_by_heap_size(live_mb=16, operations=10_000),
    *_by_workers(_QUICK_THROUGHPUT),
    *_flagless_throughput(_QUICK_THROUGHPUT),
    _flagless(_cache("cache-small", 4, rate=20_000, seconds=0.15, heap_mb=64, collections=0)),
    *_max_rate(live_mb=16, seconds=0.05, search=Search(least_rate=20_000, most_rate=40_000)),
]

THROUGHPUT = [case.name for case in _FULL_THROUGHPUT]
# The workloads that the literature uses. Tenure's authors wrote the other two.
CLASSIC = ["binary-trees", "gcbench-1", "gcbench-2", "splay"]
# Each has a geometric mean of its own.
GROUPS = {"classic": CLASSIC, "throughput": THROUGHPUT}


def in_series(cases: list[Case]) -> dict[str, list[Case]]:
    """By the name of the series. A case that has none makes one of its own."""
    found: dict[str, list[Case]] = {}
    for case in cases:
        found.setdefault(case.series or case.name, []).append(case)
    return found
