"""Running a program with the profiler, and reading the result with the real pprof."""

import os
import re
import subprocess
import tempfile
import unittest
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
TENURE = Path(os.environ["TENURE_PROGRAM"])
PROFILED = TENURE.with_name("tenure_profiled")
MB = 1 << 20
PATIENCE = 120


@dataclass
class Frame:
    function: str
    file: str
    line: int


@dataclass
class Sample:
    objects: int = 0
    bytes: int = 0
    alive_objects: int = 0
    alive_bytes: int = 0
    type: str = ""
    frames: list[Frame] = field(default_factory=list)


def pprof(*arguments: object) -> str:
    done = subprocess.run(["go", "tool", "pprof", *map(str, arguments)], capture_output=True,
                          text=True, timeout=PATIENCE)
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    return done.stdout


def read_locations(text: str) -> dict[str, list[Frame]]:
    locations: dict[str, list[Frame]] = {}
    frames: list[Frame] = []
    for line in text.splitlines():
        if start := re.match(r" *(\d+): 0x\w+ (M=\d+ )?", line):
            frames = locations.setdefault(start[1], [])
            line = line[start.end():]
        if place := re.match(r" *(.+?) (\S*):(\d+) s=", line):
            frames.append(Frame(place[1], place[2], int(place[3])))
    return locations


def read_samples(profile: Path) -> list[Sample]:
    samples, locations = pprof("-raw", profile).split("\nMappings\n")[0].split("\nLocations\n")
    frames = read_locations(locations)
    pattern = r"(\d+) +(\d+) +(\d+) +(\d+): ([\d ]*)\n +type:\[(.*)\]"
    return [Sample(int(objects), int(size), int(alive), int(alive_size), type_name,
                   [frame for number in stack.split() for frame in frames[number]])
            for objects, size, alive, alive_size, stack, type_name in re.findall(pattern, samples)]


def line_of(source: str, site: str) -> int:
    lines = (HERE / source).read_text().splitlines()
    (number,) = (number for number, line in enumerate(lines, 1)
                 if re.search(rf"site: {site}( \*/)?$", line))
    return number


def total_at(samples: list[Sample], site: str, source: str = "profiled.cpp") -> Sample:
    """The sum of the samples whose innermost frame is that line."""
    total = Sample()
    line = line_of(source, site)
    for sample in samples:
        if sample.frames[0].file.endswith(source) and sample.frames[0].line == line:
            total = Sample(total.objects + sample.objects, total.bytes + sample.bytes,
                           total.alive_objects + sample.alive_objects,
                           total.alive_bytes + sample.alive_bytes, sample.type, sample.frames)
    return total


class ProfilingTest(unittest.TestCase):
    def setUp(self) -> None:
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.directory = Path(directory.name)
        self.profile = self.directory / "heap.pprof"

    def environment(self, flags: str = "") -> dict[str, str]:
        return {**os.environ, "TENURE_RUNTIME_DIR": str(self.directory),
                "TENURE_OPTIONS": f"-XX:HeapProfilePath=heap.pprof {flags}"}

    def run_program(self, flags: str, *command: object,
                    status: int = 0) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True,
                              cwd=self.directory, env=self.environment(flags), timeout=PATIENCE)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def start_waiting(self, flags: str, *command: object) -> int:
        """Returns the process's id, once it has said that it waits."""
        process = subprocess.Popen(list(map(str, command)), text=True, stdin=subprocess.PIPE,
                                   stdout=subprocess.PIPE, cwd=self.directory,
                                   env=self.environment(f"-XX:+StartAttachListener {flags}"))
        self.addCleanup(process.communicate, "\n", PATIENCE)
        assert process.stdout
        self.assertEqual(process.stdout.readline(), "waiting\n")
        return process.pid

    def assert_about(self, found: int, expected: int) -> None:
        """For 2,000 samples or more. The margin is then over six standard deviations."""
        self.assertAlmostEqual(found / expected, 1, delta=0.15)
