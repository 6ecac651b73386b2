"""The benchmark's flagless runs and its search for a rate, with made-up contestants."""

import io
import json
import math
import sys
import tempfile
import unittest
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from unittest import mock

from driver import contestants
from driver.cases import FULL, Case
from driver.choices import choose_cases
from driver.contestants import Contestant
from driver.jdks import Jdk
from driver.processes import BenchError, Report, ShortOfRoom, output_of
from driver.resident import sampled_report_of
from driver.results import Results
from driver.rounds import run_rounds
from driver.saved import as_json
from driver.search import STEP, Probes, Search, highest_rate
from driver.tables import print_tables

OURS, THEIRS = "tenure-g1", "boehm"


def run_made_up(wanted: str, report: Callable[[list[str]], Report], rounds: int = 1,
                touched: list[int] | None = None) -> Results:
    """`report` gets the contestant's name, followed by the case's arguments."""
    def entrant(name: str) -> Contestant:
        return Contestant(name, lambda case, _: [name, *case.arguments.split()])

    with mock.patch("driver.rounds.touch_and_free", ([] if touched is None else touched).append), \
            mock.patch("driver.rounds.report_of", lambda words, _: report(words)), \
            mock.patch("driver.rounds.sampled_report_of", lambda words, _: report(words)):
        return run_rounds(rounds, choose_cases(wanted, FULL), [entrant(OURS), entrant(THEIRS)],
                          {OURS: [], THEIRS: []}, None, touch=True)


def shown(results: Results) -> tuple[str, Report]:
    with redirect_stdout(io.StringIO()) as printed:
        print_tables(results, [OURS], [THEIRS])
    saved = json.dumps(as_json(results, [OURS], [THEIRS]), allow_nan=False)
    return printed.getvalue(), json.loads(saved)


class Flagless(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        (self.folder / "peer_boehm").touch()
        runs = {"runs": [{"collector": "G1", "collector_flag": contestants.G1}]}
        with mock.patch("driver.contestants.report_of", return_value=runs), \
                mock.patch("driver.contestants.output_of"):
            self.tenure, = contestants.tenure_collectors(self.folder, "tenure")
            self.hotspot = contestants.hotspot_peer("hotspot-g1", [Jdk(self.folder, 17)],
                                                    self.folder)
        self.boehm = contestants.native_peer("boehm", self.folder)

    def flags(self, entrant: Contestant, case: Case) -> list[str]:
        return [word for word in entrant.command(case, [])
                if word.startswith(("-X", "--heap-mb", "--default-heap"))]

    def test_nobody_gets_more_than_a_collector(self) -> None:
        cases = choose_cases("flagless", FULL)
        self.assertEqual([case.arguments for case in cases],
                         [case.arguments.replace("--collections 2", "--collections 0") for case in
                          choose_cases("binary-trees,gcbench-1,splay,cache-small", FULL)])
        for case in cases:
            self.assertEqual(self.flags(self.tenure, case), ["--default-heap", contestants.G1])
            self.assertEqual(self.flags(self.hotspot, case), [contestants.G1])
            self.assertEqual(self.flags(self.boehm, case), [])

    def test_time_ratios_are_for_tenure_alone(self) -> None:
        cases = choose_cases("time-ratios", FULL)
        self.assertEqual([self.flags(self.tenure, case) for case in cases],
                         [["--default-heap", contestants.G1, f"-XX:GCTimeRatio={ratio}"]
                          for ratio in (3, 9, 19, 99)] * 3)
        self.assertFalse(any(self.hotspot.enters(case) or self.boehm.enters(case)
                             for case in cases))

    def test_memory_has_ratios_and_decides_what_is_touched(self) -> None:
        def report(words: list[str]) -> Report:
            peak, mean = (3000, 300) if words[0] == OURS else (1500, 600)
            return {"seconds": 1, "cpu_seconds": 1, "checksum": "0", "old_collections": 0,
                    "peak_resident_bytes": peak << 20, "mean_resident_bytes": mean << 20}

        touched: list[int] = []
        printed, saved = shown(run_made_up("splay/flagless", report, 2, touched))
        self.assertEqual(touched, [2400, 2400, 2400, 3000])
        self.assertRegex(printed, r"boehm, peak memory +2.000\n +boehm, mean memory +0.500")
        self.assertEqual(saved["mean_mb_figures"]["splay/flagless"][OURS]["median"], 300)
        self.assertEqual(saved["peak_mb_ratios"]["splay/flagless"][OURS][THEIRS]["median"], 2)

    def test_the_mean_is_of_the_samples_of_a_living_process(self) -> None:
        sizes, done = [10, 0, 20], self.folder / "done"

        def sample(_: int) -> int:
            if not sizes:
                done.touch()
            return sizes.pop() if sizes else 0

        script = 'until [ -e "$0" ]; do sleep 0.01; done; echo {}'
        with mock.patch("driver.resident._resident_bytes", sample):
            report = sampled_report_of(["sh", "-c", script, str(done)], None)
        self.assertEqual(report, {"mean_resident_bytes": 15})

    def test_a_watched_process_times_out(self) -> None:
        with self.assertRaisesRegex(ShortOfRoom, "took over"):
            output_of([sys.executable, "-c", "import signal; signal.pause()"], 0.01, lambda _: None)


class MaxRate(unittest.TestCase):
    def test_both_limits_are_found_in_few_probes(self) -> None:
        search = choose_cases("max-rate", FULL)[0].search
        assert search is not None
        knees = [1000 * 1.3**power for power in range(32)]
        for first, second in ((a, b) for a in knees for b in knees if a <= b):
            probes: Probes = {}
            while rate := search.next_rate(probes):
                probes[rate] = 0.5 if rate <= first else 5 if rate <= second else math.inf
            self.assertLessEqual(len(probes), 9)
            for limit, knee in ((1, first), (10, second)):
                found = highest_rate(probes, limit)
                if knee < search.least_rate:
                    self.assertEqual(found, 0)
                    self.assertIn(search.least_rate, probes)
                else:
                    self.assertTrue(min(knee / STEP, search.most_rate) <= found <= knee)

    def test_a_good_probe_above_a_miss_does_not_count(self) -> None:
        self.assertEqual(highest_rate({100: 0.5, 110: 1, 400: 0.5}, 1), 100)
        self.assertIsNone(Search(100, 110, (1,)).next_rate({100: 0.5, 110: 1}))

    def report(self, words: list[str]) -> Report:
        """Ours is always quick, and theirs takes 5 ms until it runs out of memory."""
        rate = int(words[-1])
        if words[0] == THEIRS and rate > 160_000:
            raise ShortOfRoom("out of memory", "no room")
        return {"checksum": str(rate), "latency_ms": {"p99_9": 0.1 if words[0] == OURS else 5}}

    def test_rates_are_shown_and_every_probe_is_saved(self) -> None:
        results = run_made_up("max-rate", self.report)
        self.assertEqual(results.problems(), [])
        printed, saved = shown(results)
        self.assertIn("More is better", printed)
        self.assertRegex(printed, r"tenure-g1 +1280000, the most tried in 1")
        self.assertRegex(printed, r"boehm +not met +160000 +9, out of memory in 4")
        self.assertEqual([case["heap_mb"] for case in saved["cases"].values()], [384, 768])
        self.assertEqual(saved["rate_figures"]["max-rate/3x"]["1"][THEIRS]["most"], 0)
        self.assertIsNone(saved["rate_ratios"]["max-rate/3x"]["1"][OURS][THEIRS])
        self.assertEqual(saved["rate_ratios"]["max-rate/3x"]["10"][OURS][THEIRS]["median"], 8)
        self.assertEqual([run["rate"] for run in saved["runs"]],
                         [int(run["command"][-1]) for run in saved["runs"]])
        self.assertEqual(len(saved["runs"]), 2 * (5 + 9))

    def test_checksums_must_agree_at_equal_rates(self) -> None:
        results = run_made_up("max-rate", lambda words: {**self.report(words),
                                                         "checksum": words[0]})
        self.assertEqual([problem.splitlines()[0] for problem in results.problems()],
                         ["max-rate at 160000 requests a second: the checksums differ"])

    def test_a_crash_ends_the_search_and_gives_no_rate(self) -> None:
        def report(words: list[str]) -> Report:
            if words[0] == OURS and int(words[-1]) > 160_000:
                raise BenchError("crashed")
            return self.report(words)

        results = run_made_up("max-rate/3x", report)
        self.assertEqual(results.problems(), ["max-rate/3x on tenure-g1: crashed"])
        printed, saved = shown(results)
        self.assertRegex(printed, "tenure-g1 +failed")
        self.assertIsNone(saved["rate_figures"]["max-rate/3x"]["10"][OURS])
