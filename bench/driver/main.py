"""The command line, the builds, and who takes part."""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

from . import choices, contestants
from .cases import FULL, QUICK
from .contestants import (BASELINE, COMPRESSED, EPSILON, NATIVE_PEERS, PEERS, Contestant,
                          MissingPeer)
from .jdks import find_jdks
from .machine import machine_line
from .processes import BenchError, output_of
from .rounds import run_rounds
from .saved import as_json
from .tables import print_tables

SOURCE = Path(__file__).resolve().parent.parent.parent
LONGEST_TIMEOUT = 86_400


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench/run",
        description="Runs the same workloads on Tenure's collectors and on their peers.",
        epilog="NAMES are separated by commas. The part of a name before or after its last hyphen "
        "stands for all that have it: cache, lox, hotspot, zgc. 'none' chooses nothing.")
    add = parser.add_argument
    add("--workloads", metavar="NAMES", help="of " + ", ".join(choices.case_names(FULL))
        + "; heap-sizes, workers, flagless and time-ratios stand for all that end so (default: "
        "all but those, cache-huge and max-rate)")
    add("--collectors", metavar="NAMES", help="Tenure's, such as serial,parallel, and those of "
        "the build with 4-byte Refs, such as compressed-parallel (default: all but the latter)")
    add("--peers", metavar="NAMES", help=f"of {', '.join(PEERS)} (default: all but {EPSILON})")
    add("--rounds", type=int, metavar="N", help="runs of each (default: 5, or 1 with --quick)")
    add("--quick", action="store_true", help="tiny sizes, to check the set-up and not to measure")
    add("--flag", action="append", default=[], metavar="NAMES=FLAG",
        help="an extra heap flag for Tenure or HotSpot, such as g1=-XX:MaxGCPauseMillis=10; "
        "repeatable")
    add("--jdk", action="append", default=[], type=Path, metavar="DIR",
        help="a JDK besides those in JAVA_HOME, PATH and /usr/lib/jvm; repeatable")
    add("--programs", type=Path, metavar="DIR",
        help="use the programs in this bin folder of a build, and build nothing")
    add("--compressed-programs", type=Path, metavar="DIR",
        help="the same for the build with -DTENURE_COMPRESSED_REFS=ON")
    add("--baseline", type=Path, metavar="DIR",
        help="the bin folder of another commit's build, to run beside each chosen collector")
    add("--no-touch", action="store_true",
        help="do not touch and free the heap's worth of memory before each run")
    add("--timeout", type=float, metavar="SECONDS", help="end a run that takes longer")
    add("--json", type=Path, metavar="FILE", help="also save the figures and every run's report")
    arguments = parser.parse_args()
    if arguments.rounds is None:
        arguments.rounds = 1 if arguments.quick else 5
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    if arguments.timeout is not None and not 0 < arguments.timeout <= LONGEST_TIMEOUT:
        parser.error(f"--timeout must be above 0 and at most {LONGEST_TIMEOUT}")
    return arguments


def _build(name: str, option: str, *targets: str) -> Path:
    folder = SOURCE / name
    print(f"Building in {folder}", file=sys.stderr)
    output_of(["cmake", "-S", SOURCE, "-B", folder, "-DCMAKE_BUILD_TYPE=Release",
               "-DBUILD_TESTING=OFF", option])
    output_of(["cmake", "--build", folder, "--parallel", str(len(os.sched_getaffinity(0))),
               "--target", *targets])
    return folder / "bin"


def _gather(arguments: argparse.Namespace, scratch: Path) -> list[Contestant]:
    peers = choices.choose_peers(arguments.peers)
    jdks = find_jdks(arguments.jdk)
    programs = arguments.programs or _build("build-bench", "-DTENURE_BUILD_BENCH=ON", "all")
    programs = programs.resolve()

    collectors = contestants.tenure_collectors(programs, "tenure")
    if choices.wants_compressed(arguments.collectors):
        twins = arguments.compressed_programs or _build(
            "build-bench-compressed", "-DTENURE_COMPRESSED_REFS=ON", "tenure_cli", "tenure_lox")
        collectors += contestants.tenure_collectors(twins.resolve(), COMPRESSED)
    chosen = choices.choose_collectors(arguments.collectors, [each.name for each in collectors])
    if arguments.baseline:
        collectors += contestants.tenure_collectors(arguments.baseline.resolve(), BASELINE)
        chosen = [*chosen, *(name.replace("tenure", BASELINE) for name in chosen)]
    entrants = [each for each in collectors if each.name in chosen]
    for name in peers:
        try:
            if name in NATIVE_PEERS:
                entrants.append(contestants.native_peer(name, programs))
            elif name == EPSILON:
                entrants.append(contestants.epsilon_peer(programs))
            else:
                entrants.append(contestants.hotspot_peer(name, jdks, scratch))
        except MissingPeer as remedy:
            print(f"Skipping {name}: {remedy}")
    return entrants


def _benchmark(arguments: argparse.Namespace) -> list[str]:
    """Returns the problems that it found."""
    for variable in ("TENURE_OPTIONS", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"):
        os.environ.pop(variable, None)  # The recorded command lines must tell the whole story.
    cases = choices.choose_cases(arguments.workloads, QUICK if arguments.quick else FULL)
    if arguments.json:
        arguments.json.open("a").close()  # A bad path fails now, not after the runs.
    with tempfile.TemporaryDirectory() as scratch:
        entrants = _gather(arguments, Path(scratch))
        cases = [case for case in cases if any(entrant.enters(case) for entrant in entrants)]
        entrants = [entrant for entrant in entrants if any(map(entrant.enters, cases))]
        if not cases:
            raise BenchError("there is nothing to run")
        flags = choices.extra_flags(arguments.flag, [entrant.name for entrant in entrants])
        results = run_rounds(arguments.rounds, cases, entrants, flags, arguments.timeout,
                             touch=not arguments.no_touch)

    collectors = [entrant.name for entrant in entrants if not entrant.is_peer]
    peers = [entrant.name for entrant in entrants if entrant.is_peer]
    versions = {run.contestant: run.report.get("version", "this build")
                for run in results.runs if run.report}
    for peer in peers:
        print(f"{peer}: {versions.get(peer, 'no run succeeded')}")
    print(machine_line())
    print(f"Rounds: {arguments.rounds}. Figures are medians, with the least and most in brackets.")
    if arguments.json:
        arguments.json.write_text(json.dumps(as_json(results, collectors, peers), indent=2) + "\n")
    print_tables(results, collectors, peers)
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
