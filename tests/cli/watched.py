"""Processes to watch, each with its files in a directory of the test's own."""

import os
import pwd
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

from programs import TENURE, Finished

MONITORED = TENURE.with_name("tenure_monitored")
BOTH_FLAGS = "-XX:+UsePerfData -XX:+StartAttachListener"
PATIENCE = 60


def wait_until(condition: Callable[[], object]) -> None:
    """Counters follow the heap by a sample or so."""
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def user_name() -> str:
    try:
        return pwd.getpwuid(os.geteuid()).pw_name
    except KeyError:
        return str(os.geteuid())


class Watched:
    """A running monitored.cpp."""

    def __init__(self, command: list[str], environment: dict[str, str], **options: Any) -> None:
        self.process = subprocess.Popen(command, env=environment, text=True, stdin=subprocess.PIPE,
                                        stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)
        self.pid = self.process.pid

    def do(self, *orders: str) -> None:
        assert self.process.stdin and self.process.stdout
        for order in orders:
            print(order, file=self.process.stdin, flush=True)
            assert self.process.stdout.readline() == order + "\n"

    def finish(self, last_order: str = "") -> str:
        """Returns what it wrote to standard error."""
        errors: str = self.process.communicate(last_order, PATIENCE)[1]
        assert self.process.returncode == 0, errors
        return errors

    def kill(self) -> None:
        self.process.kill()
        self.process.__exit__(None, None, None)


class WatchingTest(unittest.TestCase):
    def setUp(self) -> None:
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.directory = Path(directory.name)
        self.counters = self.directory / f"hsperfdata_{user_name()}"
        self.sockets = self.directory / f"tenure_{os.geteuid()}"
        self.environment = {**os.environ, "TENURE_RUNTIME_DIR": directory.name}

    def start_without_heap(self, flags: str = BOTH_FLAGS, *arguments: str,
                           program: Path = MONITORED, **options: Any) -> Watched:
        environment = {**self.environment, "TENURE_OPTIONS": f"-Xmx32m {flags}"}
        watched = Watched([str(program), *arguments], environment, **options)
        self.addCleanup(watched.kill)
        return watched

    def start(self, flags: str = BOTH_FLAGS, *arguments: str) -> Watched:
        watched = self.start_without_heap(flags, *arguments)
        watched.do("make")
        return watched

    def tenure(self, *arguments: object) -> Finished:
        return subprocess.run([str(word) for word in (TENURE, *arguments)], capture_output=True,
                              text=True, env=self.environment, cwd=self.directory, timeout=PATIENCE)

    def output(self, *arguments: object) -> str:
        done = self.tenure(*arguments)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout

    def assert_fails(self, cause: str, *arguments: object, status: int = 1) -> None:
        done = self.tenure(*arguments)
        self.assertEqual((done.returncode, done.stdout), (status, ""), done.stderr)
        self.assertIn(cause, done.stderr)

    def files(self) -> set[Path]:
        return set(self.directory.glob("*/*"))

    def files_of(self, watched: Watched) -> set[Path]:
        return {self.counters / str(watched.pid), self.sockets / str(watched.pid)}
