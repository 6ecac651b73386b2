"""The runs' reports, and the medians and ratios that follow from them."""

from dataclasses import dataclass, field
from statistics import geometric_mean, median

from .cases import THROUGHPUT, Case
from .processes import Report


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


@dataclass
class Results:
    cases: list[Case]
    runs: list[Run] = field(default_factory=list)

    def reports(self, case: Case, contestant: str) -> dict[int, Report]:
        """By round, without the runs that failed."""
        return {
            run.round: run.report
            for run in self.runs
            if (run.case, run.contestant) == (case.name, contestant) and run.report is not None
        }

    def figure(self, case: Case, contestant: str) -> Spread | None:
        reports = self.reports(case, contestant).values()
        return Spread.of([case.metric.of(report) for report in reports])

    def ratio(self, cases: list[Case], contestant: str, peer: str) -> Spread | None:
        """Over the rounds, of each round's geometric mean over `cases`.

        Only runs of the same round are divided, so a slow spell of the machine cancels out.
        """
        rounds: dict[int, list[float]] = {}
        for case in cases:
            ours, theirs = self.reports(case, contestant), self.reports(case, peer)
            for number in ours.keys() & theirs.keys():
                quotient = case.metric.of(ours[number]) / case.metric.of(theirs[number])
                rounds.setdefault(number, []).append(quotient)
        whole = [ratios for ratios in rounds.values() if len(ratios) == len(cases)]
        return Spread.of([geometric_mean(ratios) for ratios in whole])

    def comparisons(self) -> dict[str, list[Case]]:
        """Each case that peers run, and the throughput cases together if all of them ran."""
        groups = {case.name: [case] for case in self.cases if not case.is_lox}
        throughput = [case for case in self.cases if case.name in THROUGHPUT]
        if len(throughput) == len(THROUGHPUT):
            groups["throughput"] = throughput
        return groups

    def problems(self) -> list[str]:
        found = [f"{run.case} on {run.contestant}: {run.error}" for run in self.runs if run.error]
        for case in self.cases:
            checksums = {
                (run.report["checksum"], run.contestant)
                for run in self.runs
                if run.case == case.name and run.report is not None
            }
            if len({checksum for checksum, _ in checksums}) > 1:
                lines = [f"{checksum}  {name}" for checksum, name in sorted(checksums)]
                found.append("\n  ".join([f"{case.name}: the checksums differ", *lines]))
        return found
