"""The runs that make up the benchmark, and the figure that each is judged by."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .processes import Report


@dataclass(frozen=True)
class Metric:
    """Less is better."""

    name: str
    of: Callable[[Report], Any]


TIME = Metric("seconds", lambda report: report["seconds"])
LATENCY = Metric("p99.99 ms", lambda report: report["latency_ms"]["p99_99"])
FOOTPRINT = Metric("resident/live", lambda report: report["resident_bytes"] / report["live_bytes"])


@dataclass(frozen=True)
class Case:
    name: str
    arguments: str
    heap_mb: int | None  # None leaves every heap at its defaults
    metric: Metric
    is_lox: bool = False  # a script in bench/lox, which no peer runs


def _trees(name: str, workload: str, threads: int, depth: int, heap_mb: int) -> Case:
    return Case(name, f"{workload} --threads {threads} --depth {depth}", heap_mb, TIME)


def _splay(live_mb: int, operations: int, heap_mb: int) -> Case:
    arguments = f"splay --threads 1 --live-mb {live_mb} --operations {operations}"
    return Case("splay", arguments, heap_mb, TIME)


def _cache(name: str, live_mb: int, rate: int, seconds: float, heap_mb: int) -> Case:
    load = f"--rate {rate} --seconds {seconds} --collections 2"
    return Case(name, f"cache --threads 1 --live-mb {live_mb} {load}", heap_mb, LATENCY)


def _fragger(fill_mb: int) -> Case:
    return Case("fragger", f"fragger --threads 1 --fill-mb {fill_mb}", None, FOOTPRINT)


def _lox(script: str, size: int, heap_mb: int) -> Case:
    return Case(f"lox-{script}", f"{script} {size}", heap_mb, TIME, is_lox=True)


FULL = [
    _trees("binary-trees", "binary-trees", threads=1, depth=20, heap_mb=512),
    _trees("gcbench-1", "gcbench", threads=1, depth=20, heap_mb=192),
    _trees("gcbench-2", "gcbench", threads=2, depth=20, heap_mb=384),
    _splay(live_mb=200, operations=500_000, heap_mb=600),
    _cache("cache-small", live_mb=256, rate=100_000, seconds=10, heap_mb=768),
    _cache("cache-large", live_mb=2048, rate=100_000, seconds=30, heap_mb=6144),
    _fragger(fill_mb=1024),
    _lox("trees", size=18, heap_mb=384),
    _lox("closures", size=400_000, heap_mb=256),
    _lox("strings", size=10, heap_mb=64),
]

QUICK = [
    _trees("binary-trees", "binary-trees", threads=1, depth=14, heap_mb=64),
    _trees("gcbench-1", "gcbench", threads=1, depth=15, heap_mb=64),
    _trees("gcbench-2", "gcbench", threads=2, depth=15, heap_mb=64),
    _splay(live_mb=8, operations=20_000, heap_mb=64),
    _cache("cache-small", live_mb=4, rate=20_000, seconds=0.15, heap_mb=64),
    _cache("cache-large", live_mb=16, rate=20_000, seconds=0.15, heap_mb=64),
    _fragger(fill_mb=32),
    _lox("trees", size=10, heap_mb=64),
    _lox("closures", size=2000, heap_mb=64),
    _lox("strings", size=8, heap_mb=64),
]

THROUGHPUT = [case.name for case in FULL if case.metric is TIME and not case.is_lox]
