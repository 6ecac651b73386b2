"""`tenure compare`, and with it every workload on every collector."""

import json
import os
import pty
import unittest

from programs import collector_flags, report, tenure

# What HotSpot computes from bench/peers/Workloads.java. Each fills the heap several times.
CHECKSUMS = {
    "binary-trees --threads 2 --depth 13": "000000000014955e",
    "gcbench --threads 2 --depth 14": "9a5dff2ce2bf7274",
    "splay --threads 2 --live-mb 4 --operations 20000": "2d9aded5e919a7dd",
    "persistent-map --threads 2 --live-mb 4 --operations 20000": "a5c4f07df448da71",
    "window --threads 2 --live-mb 4 --operations 60000": "c7430983a42d1fc0",
    "cache --threads 2 --live-mb 4 --rate 100000 --seconds 0.1 --collections 2": "96e70a8f1b88bb62",
    "fragger --threads 2 --fill-mb 12": "ac50ea11a40bfe85",
}
TINY = "compare gcbench --depth 6"


class Compare(unittest.TestCase):
    def test_every_collector_gets_the_known_checksums(self) -> None:
        for workload, checksum in CHECKSUMS.items():
            with self.subTest(workload):
                runs = report(f"compare {workload} -Xmx32m")["runs"]
                self.assertEqual({run["collector"]: run["checksum"] for run in runs},
                                 dict.fromkeys(collector_flags(), checksum))
                self.assertEqual({run["max_heap_bytes"] for run in runs}, {32 << 20})

    def test_collectors_stand_side_by_side(self) -> None:
        self.assertLessEqual({"Serial", "Parallel"}, set(collector_flags()))
        rows = [line.split() for line in tenure(TINY).stdout.splitlines()]
        self.assertIn(["Collector", *collector_flags()], rows)

    def test_progress_shows_only_on_a_terminal(self) -> None:
        self.assertEqual(tenure(TINY).stderr, "")
        reader, terminal = pty.openpty()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, terminal)
        tenure(TINY, stderr=terminal)
        self.assertIn(b"[1/", os.read(reader, 4096))

    def test_a_failed_run_is_named_and_the_others_are_tried(self) -> None:
        done = tenure("compare splay --live-mb 64 -Xmx16m --json")
        self.assertEqual(done.returncode, 1)
        self.assertEqual(json.loads(done.stdout)["failed"], list(collector_flags()))
        self.assertIn("the run on Serial failed", done.stderr)
