"""Tenure's collectors and their peers, and the command line that runs a case on each."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from .cases import THROUGHPUT, Case
from .jdks import Jdk
from .machine import MEGABYTE, at_most_available
from .processes import output_of, report_of

JAVA_SOURCE = Path(__file__).resolve().parent.parent / "peers" / "Workloads.java"
MEASURE_LOX = Path(__file__).resolve().parent.parent / "lox" / "measure"

# The first word in the names of the collectors that are built with 4-byte Refs.
COMPRESSED = "compressed"
# The same for those of another commit's build.
BASELINE = "baseline"

G1 = "-XX:+UseG1GC"
CMS = "-XX:+UseConcMarkSweepGC"
TUNED = "-XX:+UseParallelGC -XX:+UseTransparentHugePages -XX:+UseCompactObjectHeaders"

# Each peer's flags, and the oldest and newest JDK that it may come from.
HOTSPOT_PEERS: dict[str, tuple[str, int, int | None]] = {
    "hotspot-serial": ("-XX:+UseSerialGC", 8, None),
    "hotspot-parallel": ("-XX:+UseParallelGC", 8, None),
    "hotspot-g1": (G1, 8, None),
    "hotspot-zgc": ("-XX:+UseZGC", 15, None),
    "hotspot-cms": (CMS, 8, 8),
    "hotspot-tuned": (TUNED, 25, None),
}

DEBIAN_JDK = 17

# Each peer's Debian package.
NATIVE_PEERS = {"boehm": "libgc-dev", "shared_ptr": "libmimalloc-dev"}

# Tenure with no collection at all. It needs much memory, so it runs only when it is named.
EPSILON = "epsilon"

PEERS = [*NATIVE_PEERS, *HOTSPOT_PEERS, EPSILON]


@dataclass(frozen=True)
class Contestant:
    name: str
    # From a case and the user's extra heap flags.
    command: Callable[[Case, list[str]], list[str]]

    @property
    def is_peer(self) -> bool:
        return self.name in PEERS

    def enters(self, case: Case) -> bool:
        if self.name == EPSILON:
            return case.name in THROUGHPUT
        if case.workers is not None:
            return self.name not in NATIVE_PEERS and not self.name.endswith("-serial")
        if case.time_ratio is not None:
            return not self.is_peer
        if case.heap_factor is not None:
            return self.name != "shared_ptr"  # which has no heap limit
        return not (self.is_peer and case.is_lox)


class MissingPeer(Exception):
    """Its message says how to get the peer."""


def _heap_flags(collector_flags: str, case: Case) -> list[str]:
    """The same for Tenure and for HotSpot."""
    flags = collector_flags.split()
    if case.heap_mb is not None:
        flags += [f"-Xms{case.heap_mb}m", f"-Xmx{case.heap_mb}m"]
    if case.workers is not None:
        flags.append(f"-XX:ParallelGCThreads={case.workers}")
    if case.time_ratio is not None:
        flags.append(f"-XX:GCTimeRatio={case.time_ratio}")
    if case.requests_collections and collector_flags in (G1, CMS):
        flags.append("-XX:+ExplicitGCInvokesConcurrent")
    return flags


def _tenure_collector(program: Path, name: str, flag: str) -> Contestant:
    def command(case: Case, extra: list[str]) -> list[str]:
        arguments = case.arguments.split()
        if case.is_lox:
            own = [sys.executable, str(MEASURE_LOX), f"{program}-lox", *arguments]
        else:
            # No peer runs a hiccup meter's thread.
            own = [str(program), "run", *arguments, "--json", "--no-hiccups"]
        if case.is_flagless:
            # Otherwise `tenure run` chooses -Xms and -Xmx to suit the workload.
            own.append("--default-heap")
        return [*own, *_heap_flags(flag, case), *extra]

    return Contestant(name.lower(), command)


def tenure_collectors(programs: Path, build: str) -> list[Contestant]:
    """The smallest comparison names every collector that this build has."""
    program = programs / "tenure"
    runs = report_of([program, "compare", "binary-trees", "--depth", "6", "--json"])["runs"]
    return [_tenure_collector(program, f"{build}-{run['collector']}", run["collector_flag"])
            for run in runs]


def epsilon_peer(programs: Path) -> Contestant:
    """Its heap holds all that a case allocates, and is touched before the timing starts."""
    serial = _tenure_collector(programs / "tenure", "", "-XX:+UseSerialGC")
    epsilon = _tenure_collector(programs / "tenure", "", "-XX:+UseEpsilonGC -XX:+AlwaysPreTouch")

    @cache
    def needed_mb(case: Case) -> int:
        # The case's own heap makes room for what is allocated before the timed part.
        allocated: int = report_of(serial.command(case, []))["allocated_bytes"]
        return at_most_available(allocated // MEGABYTE + 2 * (case.heap_mb or 0))

    return Contestant(EPSILON, lambda case, extra: epsilon.command(
        replace(case, heap_mb=needed_mb(case)), extra))


def native_peer(name: str, programs: Path) -> Contestant:
    program = programs / f"peer_{name}"
    if not program.exists():
        raise MissingPeer(f"apt-get install {NATIVE_PEERS[name]}, and build again")

    def command(case: Case, _: list[str]) -> list[str]:
        heap = [] if case.heap_mb is None else ["--heap-mb", str(case.heap_mb)]
        return [str(program), *case.arguments.split(), *heap]

    return Contestant(name, command)


@cache
def _compiled_classes(jdk: Jdk, scratch: Path) -> Path:
    classes = scratch / f"java{jdk.major}"
    classes.mkdir()
    output_of([jdk.tool("javac"), "-d", classes, JAVA_SOURCE])
    return classes


def hotspot_peer(name: str, jdks: list[Jdk], scratch: Path) -> Contestant:
    flags, oldest, newest = HOTSPOT_PEERS[name]
    jdk = next((jdk for jdk in jdks if oldest <= jdk.major <= (newest or jdk.major)), None)
    if jdk is None:
        raise MissingPeer(
            f"install a JDK {oldest}, such as conda-forge's openjdk={oldest}, and pass --jdk DIR"
            if newest or oldest > DEBIAN_JDK else
            f"apt-get install default-jdk-headless, or pass --jdk DIR (JDK {oldest} or later)")
    java = str(jdk.tool("java"))
    main_class = ["-cp", str(_compiled_classes(jdk, scratch)), "Workloads"]

    def command(case: Case, extra: list[str]) -> list[str]:
        return [java, *_heap_flags(flags, case), *extra, *main_class, *case.arguments.split()]

    return Contestant(name, command)
