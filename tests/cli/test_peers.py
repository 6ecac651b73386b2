"""The real peers compute what Tenure does."""

import json
import tempfile
import unittest

from programs import bench

PEERS = ["boehm", "shared_ptr", "hotspot-parallel"]


class Peers(unittest.TestCase):
    def test_every_installed_peer_agrees_on_every_workload(self) -> None:
        with tempfile.NamedTemporaryFile("r") as saved:
            done = bench("--workloads=throughput,cache-small,fragger", "--collectors=parallel",
                         "--peers", ",".join(PEERS), "--json", saved.name)
            self.assertEqual(done.returncode, 0, done.stderr)
            results = json.load(saved)
        ratios = results["ratios"]
        installed = [peer for peer in PEERS if f"Skipping {peer}:" not in done.stdout]
        self.assertTrue(installed, done.stdout)
        for label in ("throughput", "cache-small", "fragger"):
            for peer in installed:
                self.assertGreater(ratios[label]["tenure-parallel"][peer]["median"], 0)
        latencies = [run["report"]["latency_ms"] for run in results["runs"]
                     if run["case"] == "cache-small"]
        self.assertEqual(len({len(latency["curve"]) for latency in latencies}), 1)
        for latency in latencies:
            self.assertEqual(latency["curve"][-1], latency["max"])
