"""bench/run, with a script in place of the peers."""

import json
import tempfile
import unittest
from pathlib import Path
from typing import Any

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

    def results(self, *arguments: str | Path) -> tuple[str, Any]:
        saved = self.folder / "saved.json"
        done = bench(*arguments, "--json", saved, programs=self.folder)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout, json.loads(saved.read_text())

    def test_the_compressed_build_runs_only_when_named(self) -> None:
        twin = self.folder / "twin"
        twin.mkdir()
        (twin / "tenure").symlink_to(TENURE)
        printed, results = self.results(
            "--workloads=window", "--collectors=serial,parallel,compressed-parallel",
            "--peers=none", "--flag=tenure=-Xmn8m", "--compressed-programs", twin)
        self.assertEqual({run["contestant"]: Path(run["command"][0]).parent.name
                          for run in results["runs"] if "-Xmn8m" in run["command"]},
                         {"tenure-serial": self.folder.name, "tenure-parallel": self.folder.name,
                          "compressed-parallel": "twin"})
        cpu = {name: figure["median"] for name, figure in results["cpu_figures"]["window"].items()}
        ratio = results["cpu_ratios"]["window"]["compressed-parallel"]["tenure-parallel"]
        self.assertAlmostEqual(ratio["median"], cpu["compressed-parallel"] / cpu["tenure-parallel"])
        self.assertRegex(printed, r"tenure-parallel, CPU time +\d")

    def test_another_build_runs_beside_each_chosen_collector(self) -> None:
        old = self.folder / "old"
        old.mkdir()
        (old / "tenure").symlink_to(TENURE)
        printed, results = self.results("--workloads=window", "--collectors=serial",
                                        "--peers=none", "--baseline", old)
        self.assertEqual({run["contestant"]: Path(run["command"][0]).parent.name
                          for run in results["runs"]},
                         {"tenure-serial": self.folder.name, "baseline-serial": "old"})
        after, before = (run["report"]["seconds"] for run in results["runs"])
        ratio = results["ratios"]["window"]["tenure-serial"]["baseline-serial"]
        self.assertAlmostEqual(ratio["median"], after / before)
        self.assertIn(f"family {results['machine']['processor']['family']}", printed)

    def test_epsilon_gets_a_heap_in_which_it_never_collects(self) -> None:
        _, results = self.results("--workloads=splay,window,fragger", "--collectors=serial",
                                  "--peers=epsilon")
        reports = {run["case"]: run["report"] for run in results["runs"]
                   if run["contestant"] == "epsilon"}
        self.assertEqual(list(reports), ["splay", "window"])
        for case, report in reports.items():
            self.assertEqual(report["young_collections"] + report["old_collections"], 0)
            self.assertIn("epsilon", results["ratios"][case]["tenure-serial"])

    def test_one_worker_and_two_take_turns(self) -> None:
        _, results = self.results("--workloads=window/workers", "--collectors=serial,parallel",
                                  "--peers=none", "--rounds=2", "--no-touch")
        self.assertEqual({run["touch_seconds"] for run in results["runs"]}, {None})
        self.assertEqual([run["report"]["flags"][-1] for run in results["runs"]],
                         [f"-XX:ParallelGCThreads={workers}" for workers in (1, 2, 2, 1)])
        seconds = [run["report"]["seconds"] for run in results["runs"]]
        ratio = results["worker_ratios"]["window/workers"]["tenure-parallel"]["seconds"]
        self.assertEqual({ratio["least"], ratio["most"]},
                         {seconds[1] / seconds[0], seconds[2] / seconds[3]})

    def test_a_heap_that_is_too_small_is_a_result_and_is_tried_once(self) -> None:
        arguments = ["--collectors=serial", "--peers=none", "--flag=serial=-Xms4m",
                     "--flag=serial=-Xmx4m"]
        printed, results = self.results("--workloads=splay/1.5x", "--rounds=2", *arguments)
        self.assertRegex(printed, "tenure-serial +out of memory")
        self.assertEqual([run["shortage"] for run in results["runs"]], ["out of memory"])
        self.assertEqual(bench("--workloads=splay", *arguments).returncode, 1)

    def test_a_run_that_does_not_end_times_out(self) -> None:
        self.add_boehm("exec sleep 1000")
        printed, _ = self.results("--workloads=splay/2x", "--collectors=none", "--peers=boehm",
                                  "--timeout=0.01")
        self.assertRegex(printed, "boehm +timed out")

    def test_bad_arguments_are_named(self) -> None:
        for argument, cause in {
            "--workloads=trie": "'trie' is none of",
            "--peers=go": "'go' is none of",
            "--collectors=metronome": "'metronome' is none of",
            "--timeout=nan": "--timeout must be above 0",
            "--rounds=0": "at least 1",
            f"--jdk={self.folder}": str(self.folder),
            f"--json={self.folder}/no/such.json": "such.json",
        }.items():
            with self.subTest(argument):
                done = bench(argument)
                self.assertNotEqual(done.returncode, 0)
                self.assertIn(cause, done.stderr)
                self.assertNotIn("Traceback", done.stderr)
