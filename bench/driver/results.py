"""The runs' reports, and the medians and ratios that follow from them."""

import math
from dataclasses import dataclass, field
from statistics import geometric_mean, median

from .cases import GROUPS, Case, Metric, in_series
from .contestants import BASELINE, COMPRESSED
from .processes import Report
from .search import Probes


@dataclass(frozen=True)
class Spread:
    median: float
    least: float
    most: float

    @staticmethod
    def of(values: list[float]) -> "Spread | None":
        return Spread(median(values), min(values), max(values)) if values else None


@dataclass(frozen=True)
class Run:
    case: str
    contestant: str
    round: int
    command: list[str]
    report: Report | None
    error: str | None = None
    shortage: str | None = None  # "out of memory" or "timed out", if that is the error
    touch_seconds: float | None = None  # spent before the run, on getting its memory ready
    rate: int | None = None  # of requests, if the run is a probe of a search


def baselines(name: str, collectors: list[str], peers: list[str]) -> list[str]:
    """What a collector is divided by: the peers, and its twin in the build that it departs from."""
    build, _, collector = name.partition("-")
    twin = {COMPRESSED: f"tenure-{collector}", "tenure": f"{BASELINE}-{collector}"}.get(build)
    return [*peers, twin] if twin and twin in collectors else peers


def quotients(above: dict[int, float], below: dict[int, float]) -> dict[int, float]:
    """Only runs of the same round are divided, so a slow spell of the machine cancels out.

    A zero is a time too short for its clock, such as the JVM's of CPU time, or no rate at all.
    """
    return {number: value / below[number]
            for number, value in above.items() if value and below.get(number)}


@dataclass
class Results:
    cases: list[Case]
    runs: list[Run] = field(default_factory=list)

    def _runs_of(self, case: Case, contestant: str) -> list[Run]:
        return [run for run in self.runs if (run.case, run.contestant) == (case.name, contestant)]

    def _values(self, case: Case, contestant: str, metric: Metric | None) -> dict[int, float]:
        values = {number: (metric or case.metric).of(report)
                  for number, report in self.reports(case, contestant).items()}
        return {number: value for number, value in values.items() if value is not None}

    def entrants(self, case: Case, names: list[str]) -> list[str]:
        return [name for name in names if self._runs_of(case, name)]

    def reports(self, case: Case, contestant: str) -> dict[int, Report]:
        """By round, without the runs that failed."""
        return {run.round: run.report
                for run in self._runs_of(case, contestant) if run.report is not None}

    def shortages(self, case: Case, contestant: str) -> list[str]:
        return [run.shortage for run in self._runs_of(case, contestant) if run.shortage]

    def probes(self, case: Case, contestant: str) -> dict[int, Probes]:
        """By round, without the searches that a failure cut short."""
        runs = self._runs_of(case, contestant)
        failed = {run.round for run in runs if run.report is None and not run.shortage}
        found: dict[int, Probes] = {}
        for run in runs:
            if run.rate is not None and run.round not in failed:
                delay = math.inf if run.report is None else case.metric.of(run.report)
                found.setdefault(run.round, {})[run.rate] = delay
        return found

    def plain_cases(self) -> list[Case]:
        """Those with one run in a round: all but the searches."""
        return [case for case in self.cases if case.search is None]

    def figure(self, case: Case, contestant: str, metric: Metric | None = None) -> Spread | None:
        """Here and below, the metric is the case's own unless it is given."""
        return Spread.of(list(self._values(case, contestant, metric).values()))

    def ratio(self, cases: list[Case], contestant: str, peer: str,
              metric: Metric | None = None) -> Spread | None:
        """Over the rounds, of each round's geometric mean over `cases`."""
        rounds: dict[int, list[float]] = {}
        for case in cases:
            ours, theirs = self._values(case, contestant, metric), self._values(case, peer, metric)
            for number, quotient in quotients(ours, theirs).items():
                rounds.setdefault(number, []).append(quotient)
        whole = [ratios for ratios in rounds.values() if len(ratios) == len(cases)]
        return Spread.of([geometric_mean(ratios) for ratios in whole])

    def worker_ratio(self, pair: list[Case], contestant: str, metric: Metric) -> Spread | None:
        """Two workers over one."""
        one, two = (self._values(case, contestant, metric) for case in pair)
        return Spread.of(list(quotients(two, one).values()))

    def worker_pairs(self) -> dict[str, list[Case]]:
        series = in_series([case for case in self.cases if case.workers is not None])
        return {name: pair for name, pair in series.items() if len(pair) == 2}

    def comparisons(self) -> dict[str, list[Case]]:
        """Each case alone, and each group whose cases all ran."""
        groups = {case.name: [case] for case in self.plain_cases()}
        for label, names in GROUPS.items():
            members = [case for case in self.cases if case.name in names]
            if len(members) == len(names):
                groups[label] = members
        return groups

    def ratios(self, collectors: list[str], peers: list[str],
               metric: Metric | None = None) -> dict[str, dict[str, dict[str, Spread | None]]]:
        """By comparison, collector and baseline. A Lox case is left out if nothing divides it.

        A given metric applies only to the cases that have it among their side metrics.
        """
        found = {}
        for label, cases in self.comparisons().items():
            if metric is not None and metric not in cases[0].side_metrics:
                continue
            ours, theirs = self.entrants(cases[0], collectors), self.entrants(cases[0], peers)
            table = {name: {other: self.ratio(cases, name, other, metric)
                            for other in baselines(name, ours, theirs)} for name in ours}
            if not cases[0].is_lox or any(table.values()):
                found[label] = table
        return found

    def problems(self) -> list[str]:
        # These cases look for the heap that is too small, or the rate that is too high.
        tight = {case.name for case in self.cases if case.heap_factor is not None or case.search}
        found = [f"{run.case} on {run.contestant}: {run.error}" for run in self.runs
                 if run.error and not (run.shortage and run.case in tight)]
        for label, cases in in_series(self.cases).items():
            # A probe's rate decides how many requests it serves, and so its checksum.
            by_rate: dict[int | None, set[tuple[str, str]]] = {}
            for run in self.runs:
                if any(run.case == case.name for case in cases) and run.report is not None:
                    entry = run.report["checksum"], run.contestant
                    by_rate.setdefault(run.rate, set()).add(entry)
            for rate, checksums in by_rate.items():
                if len({checksum for checksum, _ in checksums}) > 1:
                    where = label if rate is None else f"{label} at {rate} requests a second"
                    lines = [f"{checksum}  {name}" for checksum, name in sorted(checksums)]
                    found.append("\n  ".join([f"{where}: the checksums differ", *lines]))
        return found
