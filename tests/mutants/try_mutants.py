"""Takes each rule of the .toml files out of a copy of the library, and expects a test to fail.

In an entry, `old`, which `file` has exactly once, becomes `new`. `tests` are a test program and a
GoogleTest filter, of which at least one test must then fail.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path

TREE = Path(__file__).resolve().parents[2]
HANG_SECONDS = 300


@dataclass(frozen=True)
class Mutant:
    name: str
    file: str
    old: str
    new: str
    tests: str
    compressed: bool = False

    def applies(self) -> bool:
        path = TREE / self.file
        return path.is_file() and path.read_text().count(self.old) == 1


class Failure(Exception):
    """Something other than a test went wrong, so there is no verdict."""


def run_step(*command: str | Path) -> None:
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode != 0:
        raise Failure(f"{command[0]} failed:\n{result.stdout}")


class Scratch:
    """A copy of the tree and its build, which are kept from one run to the next."""

    def __init__(self, folder: Path, compressed: bool) -> None:
        self.source = folder / "source"
        self.build = folder / ("build-compressed" if compressed else "build")
        self.compressed = compressed

    def refresh(self) -> None:
        """Writes only the files that differ, since the build goes by their times."""
        listing = subprocess.check_output(
            ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"],
            cwd=TREE, text=True)
        names = {Path(name) for name in listing.split("\0") if (TREE / name).is_file()}
        for copy in list(self.source.rglob("*")):
            if copy.is_file() and copy.relative_to(self.source) not in names:
                copy.unlink()
        for name in names:
            copy = self.source / name
            if not copy.exists() or copy.read_bytes() != (TREE / name).read_bytes():
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(TREE / name, copy)
        run_step("cmake", "-S", self.source, "-B", self.build, "-DCMAKE_BUILD_TYPE=None",
                 "-DCMAKE_CXX_FLAGS=-O1", "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache",
                 f"-DTENURE_COMPRESSED_REFS={int(self.compressed)}")

    def first_failure(self, tests: str) -> str | None:
        """Builds the tests and runs them until one fails, crashes or hangs. Returns its name."""
        program, pattern = tests.split()
        run_step("cmake", "--build", self.build, "--target", program)
        result = subprocess.run(
            ["timeout", "--foreground", "--signal=KILL", str(HANG_SECONDS),
             self.build / "bin" / program, f"--gtest_filter={pattern}", "--gtest_fail_fast"],
            cwd=self.build, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace")
        (self.build / "last_tests.log").write_text(result.stdout)
        started = re.findall(r"^\[ RUN +\] (\S+)", result.stdout, re.MULTILINE)
        failed = re.findall(r"^\[ +FAILED +\] ([^\s,]+)", result.stdout, re.MULTILINE)
        if not started:
            raise Failure(f"no test ran for '{tests}'")
        if result.returncode == 0:
            return None
        return str(failed[0]) if failed else f"{started[-1]} (status {result.returncode})"

    def killer_of(self, mutant: Mutant) -> str | None:
        path = self.source / mutant.file
        original = path.read_text()
        path.write_text(original.replace(mutant.old, mutant.new))
        try:
            return self.first_failure(mutant.tests)
        finally:
            path.write_text(original)


def count_survivors(mutants: list[Mutant], scratch: Scratch) -> int:
    scratch.refresh()
    for tests in sorted({mutant.tests for mutant in mutants}):
        if failure := scratch.first_failure(tests):
            raise Failure(f"{failure} fails without a mutant: see {scratch.build}/last_tests.log")
    print("The tests pass without a mutant", flush=True)

    survivors = 0
    for mutant in mutants:
        killer = scratch.killer_of(mutant)
        print(f"{mutant.name}: {f'killed by {killer}' if killer else 'SURVIVED'}", flush=True)
        survivors += killer is None
    print(f"{len(mutants) - survivors} of {len(mutants)} killed")
    return survivors


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/mutants", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="try only these mutants")
    parser.add_argument("--scratch", type=Path,
                        help="where to build; without it, only check that each still applies")
    arguments = parser.parse_args()

    entries = tomllib.loads(
        "\n".join(path.read_text() for path in sorted(Path(__file__).parent.glob("*.toml"))))
    if unknown := [name for name in arguments.names if name not in entries]:
        parser.error(f"tests/mutants/ has no {', '.join(unknown)}")
    mutants = [Mutant(name, **entries[name]) for name in arguments.names or entries]
    stale = [mutant for mutant in mutants if not mutant.applies()]
    for mutant in stale:
        print(f"{mutant.name}: NO LONGER APPLIES, {mutant.file} must have {mutant.old!r} once")

    survivors = 0
    if arguments.scratch:
        try:
            for compressed in sorted({mutant.compressed for mutant in mutants}):
                chosen = [mutant for mutant in mutants
                          if mutant.compressed == compressed and mutant not in stale]
                survivors += count_survivors(
                    chosen, Scratch(arguments.scratch.resolve(), compressed))
        except Failure as failure:
            sys.exit(str(failure))
    return 1 if stale or survivors else 0


if __name__ == "__main__":
    sys.exit(main())
