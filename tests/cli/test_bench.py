"""bench/run, with a script in place of the peers."""

import json
import tempfile
import unittest
from pathlib import Path

from programs import TENURE, bench


class Driver(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        (self.folder / "tenure").symlink_to(TENURE)

    def add_boehm(self, script: str) -> None:
        peer = self.folder / "peer_boehm"
        peer.write_text(f"#!/bin/sh\n{script}\n")
        peer.chmod(0o755)

    def test_rounds_are_interleaved_and_saved(self) -> None:
        saved = self.folder / "saved.json"
        done = bench("--workloads=gcbench-1", "--collectors=serial,parallel", "--peers=none",
                     "--rounds=2", "--flag=serial=-Xmn8m", "--json", saved)
        self.assertEqual(done.returncode, 0, done.stderr)
        results = json.loads(saved.read_text())
        self.assertEqual(results["format"], 1)
        order = [run["contestant"] for run in results["runs"]]
        self.assertEqual(order[:2], order[:1:-1])
        for run in results["runs"]:
            flags = run["report"]["flags"]
            self.assertLessEqual({"-Xms64m", "-Xmx64m"}, set(flags))
            self.assertEqual("-Xmn8m" in flags, run["contestant"] == "tenure-serial")

    def test_lox_scripts_run_on_the_collectors_alone(self) -> None:
        self.add_boehm(f"exec '{TENURE}' run gcbench --depth 15 --threads 1 --json")
        (self.folder / "tenure-lox").symlink_to(f"{TENURE}-lox")
        saved = self.folder / "saved.json"
        done = bench("--workloads=lox,gcbench-1", "--collectors=serial,zgc", "--peers=boehm",
                     "--json", saved, programs=self.folder)
        self.assertEqual(done.returncode, 0, done.stderr)
        results = json.loads(saved.read_text())
        self.assertEqual(list(results["ratios"]), ["gcbench-1"])
        for case in ("lox-trees", "lox-closures", "lox-strings"):
            self.assertEqual(list(results["figures"][case]), ["tenure-serial", "tenure-zgc"])

    def test_a_missing_peer_is_skipped_with_a_remedy(self) -> None:
        done = bench("--workloads=gcbench-1", "--collectors=serial", "--peers=boehm",
                     programs=self.folder)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("Skipping boehm: apt-get install libgc-dev", done.stdout)

    def test_a_different_checksum_fails(self) -> None:
        self.add_boehm(f"exec '{TENURE}' run gcbench --depth 6 --json")
        done = bench("--workloads=gcbench-1", "--collectors=serial", "--peers=boehm",
                     programs=self.folder)
        self.assertEqual(done.returncode, 1)
        self.assertIn("gcbench-1: the checksums differ", done.stderr)

    def test_a_peer_that_fails_is_shown_as_such(self) -> None:
        self.add_boehm("echo no room >&2; exit 3")
        done = bench("--workloads=gcbench-1", "--collectors=serial", "--peers=boehm",
                     programs=self.folder)
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stdout, r"boehm +failed")
        self.assertIn("no room", done.stderr)

    def test_bad_arguments_are_named(self) -> None:
        for argument, cause in {
            "--workloads=trie": "'trie' is none of",
            "--peers=go": "'go' is none of",
            "--collectors=epsilon": "'epsilon' is none of",
            "--rounds=0": "at least 1",
            f"--jdk={self.folder}": str(self.folder),
            f"--json={self.folder}/no/such.json": "such.json",
        }.items():
            with self.subTest(argument):
                done = bench(argument)
                self.assertNotEqual(done.returncode, 0)
                self.assertIn(cause, done.stderr)
                self.assertNotIn("Traceback", done.stderr)
