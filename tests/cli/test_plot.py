"""bench/plot, on made-up runs."""

import importlib.util
import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from driver.cases import FULL
from driver.choices import choose_cases
from driver.processes import Report
from driver.results import Results, Run, Spread
from driver.saved import as_json
from plots.data import Cost, Data
from programs import SOURCE, Finished

SECONDS = {"tenure-g1": 1, "hotspot-g1": 4, "boehm": 2}


def made_up() -> Report:
    """Later rounds are slower, and Boehm does not fit the smallest heap."""
    results = Results(choose_cases("throughput,splay/heap-sizes,cache-small,flagless,"
                                   "splay/time-ratios", FULL))
    for case in results.cases:
        for name, seconds in SECONDS.items():
            for number in (1, 2, 3):
                latency = {"curve": [0.1, number], "p50": 1, "p99": 2, "p99_9": 3, "p99_99": 4}
                report = {"seconds": seconds * number, "cpu_seconds": 1, "latency_ms": latency,
                          "peak_resident_bytes": (case.time_ratio or 8) << 20,
                          "mean_resident_bytes": number << 20}
                fits = (name, case.heap_factor) != ("boehm", 1.5)
                results.runs.append(Run(case.name, name, number, [], report if fits else None))
    return as_json(results, ["tenure-g1"], ["hotspot-g1", "boehm"])


class Plot(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.saved = Path(folder.name) / "saved.json"
        self.output = Path(folder.name) / "plots"

    def data_of(self, results: Report) -> Data:
        self.saved.write_text(json.dumps(results))
        data = Data()
        data.add(self.saved)
        return data

    def plot(self, text: str) -> Finished:
        self.saved.write_text(text)
        command = [sys.executable, "-B", f"{SOURCE}/bench/plot", str(self.saved), "--format=svg",
                   f"--output={self.output}"]
        return subprocess.run(command, capture_output=True, text=True)

    def test_the_figures_are_those_that_were_saved(self) -> None:
        data = self.data_of(made_up())
        self.assertEqual(data.rival_pairs(), [("tenure-g1", "hotspot-g1")])
        self.assertEqual(data.ratios["tenure-g1", "hotspot-g1"]["window"],
                         (Spread(0.25, 0.25, 0.25), Spread(1, 1, 1)))
        self.assertEqual(data.heap_sizes["splay"]["boehm"],
                         {1.5: None, **dict.fromkeys((2, 3, 6), Spread(4, 2, 6))})
        self.assertEqual(data.latencies["cache-small"]["boehm"], [(0, 0.1), (0.2, 2)])
        self.assertEqual(data.tradeoffs["splay"].costs["tenure-g1"],
                         {ratio: Cost(2, ratio or 8, 2) for ratio in (None, 3, 9, 19, 99)})
        self.assertEqual(data.tradeoffs["cache-small"].costs["boehm"], {None: Cost(4, 8, 2)})

    def test_the_first_keys_of_format_1_are_enough(self) -> None:
        results = made_up()
        for run in results["runs"]:
            if run["report"]:
                del run["report"]["latency_ms"]["curve"]
        keys = ("format", "machine", "metrics", "figures", "ratios", "runs")
        data = self.data_of({key: results[key] for key in keys})
        self.assertEqual(data.ratios["tenure-g1", "boehm"]["splay"], (Spread(0.5, 0.5, 0.5), None))
        self.assertEqual(data.latencies["cache-small"]["boehm"][-1], (4, 4))
        self.assertEqual(data.tradeoffs, {})

    def test_other_files_are_refused(self) -> None:
        for text, cause in {"[": "is not from bench/run", '{"format": 1}': "is not from bench/run",
                            '{"format": 2}': "has format 2"}.items():
            done = self.plot(text)
            self.assertEqual(done.returncode, 1)
            self.assertIn(f"{self.saved} {cause}", done.stderr)

    def test_it_draws_four_plots_or_says_how_to_get_matplotlib(self) -> None:
        done = self.plot(json.dumps(made_up()))
        if importlib.util.find_spec("matplotlib") is None:
            self.assertIn("apt-get install python3-matplotlib", done.stderr)
            return
        self.assertEqual(done.returncode, 0, done.stderr)
        for name in ("throughput", "heap-sizes", "time-memory", "latency"):
            self.assertIn("hotspot-g1", (self.output / f"{name}.svg").read_text())
        self.assertIn("boehm did not finish at 1.5", (self.output / "heap-sizes.svg").read_text())
