"""Runs `tenure check` on a build that a test makes up."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

TENURE = Path(os.environ["TENURE_PROGRAM"])
HERE = Path(__file__).resolve().parent
WARNING = re.compile(r"^(.+):(\d+):\d+: warning: .+; .+ \[([a-z-]+)\]$", re.MULTILINE)

Finished = subprocess.CompletedProcess[str]
Finding = tuple[str, int, str]


def findings_in(done: Finished) -> list[Finding]:
    return sorted((Path(file).name, int(line), rule)
                  for file, line, rule in WARNING.findall(done.stdout))


class InABuild(unittest.TestCase):
    maxDiff = None

    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory(prefix="a build ")
        self.addCleanup(scratch.cleanup)
        self.build = Path(scratch.name).resolve()
        self.database = self.build / "compile_commands.json"

    def describe(self, files: list[str], *flags: str) -> None:
        self.database.write_text(json.dumps([
            {"directory": str(self.build), "file": file,
             "arguments": ["g++", "-std=c++20", *flags, "-o", "out.o", "-c", file]}
            for file in files]))

    def check(self, *arguments: str, command: Path = TENURE) -> Finished:
        return subprocess.run([str(command), "check", "-p", str(self.build), *arguments],
                              capture_output=True, text=True, cwd=self.build,
                              env=os.environ | {"TMPDIR": str(self.build)})
