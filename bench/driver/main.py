"""The command line, the build, and the order of the runs."""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

from . import contestants
from .cases import FULL, QUICK, THROUGHPUT, Case
from .contestants import NATIVE_PEERS, PEERS, Contestant, MissingPeer
from .jdks import find_jdks
from .presentation import as_json, print_tables
from .processes import BenchError, output_of, report_of
from .results import Results, Run

SOURCE = Path(__file__).resolve().parent.parent.parent


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench/run",
        description="Runs the same workloads on Tenure's collectors and on their peers.",
        epilog="NAMES are separated by commas. The part of a name before or after its last hyphen "
        "stands for all that have it: cache, lox, hotspot, zgc. 'none' chooses nothing.")
    add = parser.add_argument
    add("--workloads", metavar="NAMES", help="of " + ", ".join(case.name for case in FULL)
        + "; throughput stands for the first four (default: all)")
    add("--collectors", metavar="NAMES", help="Tenure's, such as serial,parallel (default: all)")
    add("--peers", metavar="NAMES", help=f"of {', '.join(PEERS)} (default: all)")
    add("--rounds", type=int, metavar="N", help="runs of each (default: 5, or 1 with --quick)")
    add("--quick", action="store_true", help="tiny sizes, to check the set-up and not to measure")
    add("--flag", action="append", default=[], metavar="NAMES=FLAG",
        help="an extra heap flag for Tenure or HotSpot, such as g1=-XX:MaxGCPauseMillis=10; "
        "repeatable")
    add("--jdk", action="append", default=[], type=Path, metavar="DIR",
        help="a JDK besides those in JAVA_HOME, PATH and /usr/lib/jvm; repeatable")
    add("--programs", type=Path, metavar="DIR",
        help="use the programs in this bin folder of a build, and build nothing")
    add("--json", type=Path, metavar="FILE", help="also save the figures and every run's report")
    arguments = parser.parse_args()
    if arguments.rounds is None:
        arguments.rounds = 1 if arguments.quick else 5
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    return arguments


def _choose(wanted: str | None, names: list[str], option: str) -> list[str]:
    if wanted is None:
        return names
    chosen = set()
    for word in wanted.lower().split(","):
        matches = [name for name in names if word in (name, *name.rsplit("-", 1))]
        if not matches and word != "none":
            raise BenchError(f"{option}: '{word}' is none of {', '.join(names)}")
        chosen.update(matches)
    return [name for name in names if name in chosen]


def _choose_cases(arguments: argparse.Namespace) -> list[Case]:
    cases = QUICK if arguments.quick else FULL
    wanted = arguments.workloads and arguments.workloads.replace("throughput", ",".join(THROUGHPUT))
    names = _choose(wanted, [case.name for case in cases], "--workloads")
    return [case for case in cases if case.name in names]


def _extra_flags(given: list[str], entrants: list[Contestant]) -> dict[str, list[str]]:
    flags: dict[str, list[str]] = {entrant.name: [] for entrant in entrants}
    for entry in given:
        wanted, _, flag = entry.partition("=")
        if not flag.startswith("-X"):
            raise BenchError(f"--flag: '{entry}' is not like parallel=-Xmn100m")
        for name in _choose(wanted, [name for name in flags if name not in NATIVE_PEERS], "--flag"):
            flags[name].append(flag)
    return flags


def _build() -> Path:
    folder = SOURCE / "build-bench"
    print(f"Building in {folder}", file=sys.stderr)
    output_of(["cmake", "-S", SOURCE, "-B", folder, "-DCMAKE_BUILD_TYPE=Release",
               "-DBUILD_TESTING=OFF", "-DTENURE_BUILD_BENCH=ON"])
    output_of(["cmake", "--build", folder, "--parallel", str(len(os.sched_getaffinity(0)))])
    return folder / "bin"


def _gather(arguments: argparse.Namespace, scratch: Path) -> list[Contestant]:
    peers = _choose(arguments.peers, PEERS, "--peers")
    jdks = find_jdks(arguments.jdk)
    programs = (arguments.programs or _build()).resolve()

    collectors = {entrant.name: entrant for entrant in contestants.tenure_collectors(programs)}
    chosen = _choose(arguments.collectors, list(collectors), "--collectors")
    entrants = [collectors[name] for name in chosen]
    for name in peers:
        try:
            if name in NATIVE_PEERS:
                entrants.append(contestants.native_peer(name, programs))
            else:
                entrants.append(contestants.hotspot_peer(name, jdks, scratch))
        except MissingPeer as remedy:
            print(f"Skipping {name}: {remedy}")
    return entrants


def _run_once(case: Case, name: str, number: int, command: list[str]) -> Run:
    if sys.stderr.isatty():
        print(f"Round {number}: {case.name} on {name}\033[K", end="\r", file=sys.stderr, flush=True)
    try:
        return Run(case.name, name, number, command, report_of(command))
    except BenchError as error:
        return Run(case.name, name, number, command, None, str(error))
    finally:
        if sys.stderr.isatty():
            print("\033[K", end="", file=sys.stderr, flush=True)


def _run_rounds(arguments: argparse.Namespace, cases: list[Case],
                entrants: list[Contestant]) -> Results:
    flags = _extra_flags(arguments.flag, entrants)
    results = Results(cases)
    for index in range(arguments.rounds):
        # Each round starts one further on, so that nobody always goes first.
        first = index % len(entrants)
        for case in cases:
            for entrant in entrants[first:] + entrants[:first]:
                if entrant.enters(case):
                    command = entrant.command(case, flags[entrant.name])
                    results.runs.append(_run_once(case, entrant.name, index + 1, command))
    return results


def _benchmark(arguments: argparse.Namespace) -> list[str]:
    """Returns the problems that it found."""
    for variable in ("TENURE_OPTIONS", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"):
        os.environ.pop(variable, None)  # The recorded command lines must tell the whole story.
    cases = _choose_cases(arguments)
    if arguments.json:
        arguments.json.open("a").close()  # A bad path fails now, not after the runs.
    with tempfile.TemporaryDirectory() as scratch:
        entrants = _gather(arguments, Path(scratch))
        cases = [case for case in cases if any(entrant.enters(case) for entrant in entrants)]
        entrants = [entrant for entrant in entrants if any(map(entrant.enters, cases))]
        if not cases:
            raise BenchError("there is nothing to run")
        results = _run_rounds(arguments, cases, entrants)

    collectors = [entrant.name for entrant in entrants if not entrant.is_peer]
    peers = [entrant.name for entrant in entrants if entrant.is_peer]
    versions = {run.contestant: run.report.get("version") for run in results.runs if run.report}
    for peer in peers:
        print(f"{peer}: {versions.get(peer, 'no run succeeded')}")
    print(f"Rounds: {arguments.rounds}. Figures are medians, with the least and most in brackets.")
    print_tables(results, collectors, peers)
    if arguments.json:
        arguments.json.write_text(json.dumps(as_json(results, collectors, peers), indent=2) + "\n")
    return results.problems()


def main() -> int:
    try:
        problems = _benchmark(_parse_arguments())
    except (BenchError, OSError) as error:
        problems = [str(error)]
    except KeyboardInterrupt:
        problems = ["interrupted"]
    for problem in problems:
        print(f"bench/run: {problem}", file=sys.stderr)
    return 1 if problems else 0
