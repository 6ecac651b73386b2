"""The command line and the rounds."""

import argparse
import sys
import tempfile
from pathlib import Path

from driver.machine import machine_line
from driver.processes import BenchError

from .clients import CLIENTS
from .measure import LIBRARY_NAME, Library, build_pause_timer, measure
from .report import Results, print_figures, print_ratios

BOEHM = "boehm"
TENURE = "tenure"


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench/libgc/run",
        description="Runs real clients of libgc on the system's Boehm collector and on Tenure's.")
    add = parser.add_argument
    add("--library", type=Path, metavar="DIR", help=f"the folder of Tenure's {LIBRARY_NAME}, such "
        "as build/lib/tenure (default: Boehm runs alone)")
    add("--rounds", type=int, default=5, metavar="N", help="runs of each (default: 5)")
    add("--only", nargs="+", choices=CLIENTS, default=list(CLIENTS), metavar="CLIENT",
        help=f"of {', '.join(CLIENTS)} (default: all)")
    add("--flags", default="", metavar="TEXT", help="Tenure's flags, such as -Xmx1g")
    # argparse would take the dash of a heap flag for the start of an option.
    words = iter(sys.argv[1:])
    arguments = parser.parse_args(
        [f"{word}={next(words, '')}" if word == "--flags" else word for word in words])
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    if arguments.library and not (arguments.library / LIBRARY_NAME).is_file():
        parser.error(f"{arguments.library} has no {LIBRARY_NAME}")
    if arguments.flags and not arguments.library:
        parser.error("--flags needs --library")
    return arguments


def _run_rounds(rounds: int, clients: list[str], libraries: list[Library],
                scratch: Path) -> Results:
    print("Building the workloads", file=sys.stderr)
    timer = build_pause_timer(scratch)
    commands = {client: CLIENTS[client](scratch) for client in clients}
    results: Results = {client: {each.name: [] for each in libraries} for client in clients}
    for number in range(rounds):
        for client, command in commands.items():
            # Neither library always follows the other.
            for library in reversed(libraries) if number % 2 else libraries:
                run = measure(command, library, timer, scratch)
                results[client][library.name].append(run)
                print(f"Round {number + 1}: {client} on {library.name}, {run.seconds:.2f} s",
                      file=sys.stderr)
    return results


def _benchmark(arguments: argparse.Namespace) -> list[str]:
    """Returns the problems that it found."""
    libraries = [Library(BOEHM)]
    if arguments.library:
        libraries.append(Library(TENURE, arguments.library.resolve(), arguments.flags))
    with tempfile.TemporaryDirectory() as scratch:
        results = _run_rounds(arguments.rounds, arguments.only, libraries, Path(scratch))

    for library in libraries:
        loaded = results[arguments.only[0]][library.name][0].library_file
        print(f"{library.name}: {loaded} {library.flags}".rstrip())
    print(machine_line())
    print(f"Rounds: {arguments.rounds}. Figures are medians, with the least and most in brackets.")
    print_figures(results)
    if arguments.library:
        print_ratios(results, TENURE, BOEHM)
    return [f"{client}: the outputs differ" for client, by_library in results.items()
            if len({run.output_digest for runs in by_library.values() for run in runs}) > 1]


def main() -> int:
    try:
        problems = _benchmark(_parse_arguments())
    except (BenchError, OSError) as error:
        problems = [str(error)]
    except KeyboardInterrupt:
        problems = ["interrupted"]
    for problem in problems:
        print(f"bench/libgc/run: {problem}", file=sys.stderr)
    return 1 if problems else 0
