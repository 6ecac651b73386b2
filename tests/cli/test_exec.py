"""`tenure exec`. Copies of the command, each in a tree of its own, find a stand-in library."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

from programs import TENURE, Finished

ECHO = [sys.executable, "-c",
        "import json, os, sys; print(json.dumps([sys.argv[1:], dict(os.environ), os.getpid()]))"]


def run_exec(command: Path, *arguments: str, **variables: str) -> Finished:
    inherited = {name: value for name, value in os.environ.items()
                 if name not in ("TENURE_OPTIONS", "LD_LIBRARY_PATH")}
    return subprocess.run([str(command), "exec", *arguments], capture_output=True, text=True,
                          env=inherited | variables)


class InATree(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.scratch = Path(scratch.name).resolve()
        self.tree = self.scratch / "a tree"
        self.command = self.tree / "bin" / "tenure"
        self.folder = self.tree / "lib" / "tenure"
        self.command.parent.mkdir(parents=True)
        shutil.copy(TENURE, self.command)
        self.folder.mkdir(parents=True)
        (self.folder / "libgc.so.1").touch()

    def move_tree(self, name: str) -> None:
        self.tree = self.tree.rename(self.scratch / name)
        self.command = self.tree / "bin" / "tenure"

    def echoed(self, *arguments: str, **variables: str) -> Any:
        done = run_exec(self.command, *arguments, **variables)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return json.loads(done.stdout)

    def library_path(self, **variables: str) -> Any:
        return self.echoed(*ECHO, **variables)[1]["LD_LIBRARY_PATH"]

    def refused(self, status: int, cause: str, *arguments: str) -> None:
        done = run_exec(self.command, *arguments)
        self.assertEqual((done.returncode, done.stdout), (status, ""), done.stderr)
        self.assertIn(cause, done.stderr)


class Arguments(InATree):
    def test_flags_follow_those_of_the_environment_in_order(self) -> None:
        flags = ["-Xmx1g", "-verbose:gc", "-Xlog:gc*,safepoint:file=a.log", "-Xmx2g"]
        self.assertEqual(self.echoed(*flags, *ECHO)[1]["TENURE_OPTIONS"], " ".join(flags))
        self.assertEqual(self.echoed("-Xmx1g", *ECHO, TENURE_OPTIONS="-Xms8m")[1]["TENURE_OPTIONS"],
                         "-Xms8m -Xmx1g")
        self.assertNotIn("TENURE_OPTIONS", self.echoed(*ECHO)[1])

    def test_the_programs_own_are_untouched(self) -> None:
        words = ["--help", "-h", "--version", "-Xmx1g", "--", "", "a b", "run", "exec", "[1,2]"]
        for leading in ("", "--", "-Xms8m", "-Xms8m --"):
            self.assertEqual(self.echoed(*leading.split(), *ECHO, *words)[0], words)

    def test_a_program_may_be_named_like_a_flag_or_a_command(self) -> None:
        for *leading, name in (["--", "-Xmx1g"], ["--", "--help"], ["--", "--"], ["flags"]):
            program = self.scratch / name
            program.write_text("#!/bin/sh\necho 7\n")
            program.chmod(0o755)
            self.assertEqual(self.echoed(*leading, name, PATH=str(self.scratch)), 7)

    def test_help(self) -> None:
        for arguments in (["--help"], ["-Xmx1g", "-h", "true"]):
            done = run_exec(self.command, *arguments)
            self.assertEqual(done.returncode, 0)
            self.assertIn("PROGRAM", done.stdout)

    def test_bad_usage(self) -> None:
        for arguments in ("", "-Xmx1g", "--"):
            self.refused(2, "no program given", *arguments.split())
        for word in ("--json", "-version", "-"):
            self.refused(2, word, word, "true")
        self.refused(2, "white space separates flags", "-Xloggc:a b", "true")


class Library(InATree):
    def test_its_folder_comes_first(self) -> None:
        self.assertEqual(self.library_path(), str(self.folder))
        self.assertEqual(self.library_path(LD_LIBRARY_PATH=""), str(self.folder))
        self.assertEqual(self.library_path(LD_LIBRARY_PATH="/a:/b"), f"{self.folder}:/a:/b")

    def test_is_found_in_a_moved_tree_and_through_a_link(self) -> None:
        self.move_tree("moved")
        (self.scratch / "link").symlink_to(self.command)
        self.command = self.scratch / "link"
        self.assertEqual(self.library_path(), str(self.tree / "lib" / "tenure"))

    def test_is_found_in_each_folder_that_the_error_names(self) -> None:
        (self.folder / "libgc.so.1").unlink()
        done = run_exec(self.command, "true")
        self.assertEqual(done.returncode, 127)
        folders = re.findall(r"cannot find libgc\.so\.1 in (.*)", done.stderr)[0].split(" or ")
        self.assertIn(str(self.folder), folders)
        for folder in map(Path, reversed(folders)):  # the installed one wins
            if folder.is_relative_to(self.scratch):
                folder.mkdir(parents=True, exist_ok=True)
                (folder / "libgc.so.1").touch()
                self.assertEqual(self.library_path(), str(folder))

    @unittest.skipIf(os.geteuid() == 0, "root reads everything")
    def test_must_be_readable(self) -> None:
        (self.folder / "libgc.so.1").chmod(0)
        self.refused(126, "cannot read", "true")

    def test_a_folder_that_the_path_cannot_hold(self) -> None:
        for name in ("a:b", "a;b", "$ORIGIN", "a${LIB}"):
            self.move_tree(name)
            self.refused(126, f"LD_LIBRARY_PATH cannot hold {self.tree}", "true")


class Program(InATree):
    def test_takes_over_the_process(self) -> None:
        with subprocess.Popen([str(self.command), "exec", *ECHO], stdout=subprocess.PIPE) as child:
            self.assertEqual(json.loads(child.communicate()[0])[2], child.pid)
        self.assertEqual(run_exec(self.command, "sh", "-c", "exit 42").returncode, 42)
        self.assertEqual(run_exec(self.command, "sh", "-c", "kill $$").returncode, -signal.SIGTERM)

    def test_that_is_missing(self) -> None:
        for name in ("no-such-program", str(self.scratch / "missing"), ""):
            done = run_exec(self.command, name, PATH=str(self.scratch))
            self.assertEqual(done.returncode, 127)
            self.assertIn(f"cannot run '{name}': No such file", done.stderr)

    def test_that_cannot_run(self) -> None:
        for path in (self.folder, self.folder / "libgc.so.1"):
            self.refused(126, f"cannot run '{path}': Permission denied", str(path))


class InTheBuildTree(unittest.TestCase):
    def test_the_loader_finds_the_drop_in(self) -> None:
        load = "import ctypes; ctypes.CDLL('libgc.so.1'); print(open('/proc/self/maps').read())"
        done = run_exec(TENURE, sys.executable, "-c", load)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn(str(TENURE.resolve().parent.parent / "lib" / "tenure" / "libgc.so.1"),
                      done.stdout)
