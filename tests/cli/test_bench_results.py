"""The benchmark's arithmetic, on made-up runs."""

import resource
import unittest
from unittest import mock

from driver.cases import CLASSIC, CPU_TIME, FULL, THROUGHPUT
from driver.choices import choose_cases
from driver.contestants import Contestant
from driver.machine import processor_in, touch_and_free
from driver.results import Results, Run, Spread
from driver.rounds import run_rounds


def results_of(seconds: dict[tuple[str, str], list[float | None]]) -> Results:
    """From each case and contestant's times by round, where None is a run that failed."""
    return Results(FULL, [
        Run(case, name, number, [], None, "crashed") if time is None else
        Run(case, name, number, [], {"seconds": time, "cpu_seconds": time**2, "checksum": "0"})
        for (case, name), times in seconds.items()
        for number, time in enumerate(times)
    ])


class Arithmetic(unittest.TestCase):
    def test_ratios_pair_the_runs_of_a_round(self) -> None:
        results = results_of({("binary-trees", "a"): [1, 8, 3], ("binary-trees", "b"): [1, 2, 12]})
        self.assertEqual(results.figure(FULL[0], "a"), Spread(3, 1, 8))
        self.assertEqual(results.ratio(FULL[:1], "a", "b"), Spread(1, 0.25, 4))

    def test_the_mean_is_geometric_and_leaves_out_a_round_with_a_failure(self) -> None:
        results = results_of({
            ("binary-trees", "a"): [16, None], ("gcbench-1", "a"): [1, 9],
            ("gcbench-2", "a"): [2, 9], ("splay", "a"): [0.5, 9],
            ("persistent-map", "a"): [8, 9], ("window", "a"): [0.5, 9],
            **{(case, "b"): [1, 1] for case in THROUGHPUT},
        })
        ratio = results.ratio(results.comparisons()["throughput"], "a", "b")
        assert ratio is not None
        self.assertAlmostEqual(ratio.most, 2)
        cpu_ratio = results.ratios(["a"], ["b"], CPU_TIME)["throughput"]["a"]["b"]
        assert cpu_ratio is not None
        self.assertAlmostEqual(cpu_ratio.most, 4)
        self.assertEqual(results.problems(), ["binary-trees on a: crashed"])

    def test_one_workload_outside_the_classic_four_does_not_move_their_mean(self) -> None:
        results = results_of({**{(case, name): [1] for case in THROUGHPUT for name in "ab"},
                              ("window", "b"): [64]})
        ratios = results.ratios(["a"], ["b"])
        self.assertEqual(ratios["classic"]["a"]["b"], Spread(1, 1, 1))
        whole = ratios["throughput"]["a"]["b"]
        assert whole is not None
        self.assertAlmostEqual(whole.median, 0.5)
        self.assertEqual([case.name for case in choose_cases("classic", FULL)], CLASSIC)

    def test_the_mean_needs_all_its_cases(self) -> None:
        self.assertNotIn("throughput", Results(FULL[1:]).comparisons())

    def test_a_time_too_short_for_its_clock_is_not_divided(self) -> None:
        results = results_of({("binary-trees", "a"): [0, 1, 1], ("binary-trees", "b"): [1, 0, 2]})
        self.assertEqual(results.ratio(FULL[:1], "a", "b", CPU_TIME), Spread(0.25, 0.25, 0.25))


class Machine(unittest.TestCase):
    def test_the_first_processor_is_named(self) -> None:
        x86 = "cpu family\t: 25\nmodel\t\t: 1\nmodel name\t: AMD EPYC\n\nmodel\t\t: 2\n"
        self.assertEqual(processor_in(x86), {"name": "AMD EPYC", "family": "25", "model": "1"})
        self.assertEqual(processor_in("CPU implementer\t: 0x41\nCPU part\t: 0xd0c\n"),
                         {"name": None, "family": "0x41", "model": "0xd0c"})

    def test_touching_faults_in_every_page(self) -> None:
        before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
        touch_and_free(64)
        faults = resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before
        self.assertGreaterEqual(faults * resource.getpagesize(), 64 << 20)

    def test_memory_is_touched_before_every_run(self) -> None:
        steps: list[object] = []
        entrants = [Contestant(name, lambda *_: ["program"]) for name in ("tenure-g1", "boehm")]
        with mock.patch("driver.rounds.touch_and_free", steps.append), \
                mock.patch("driver.rounds.report_of", lambda *_: steps.append("run")):
            run_rounds(1, choose_cases("splay,fragger", FULL), entrants,
                       {"tenure-g1": [], "boehm": []}, None, touch=True)
        self.assertEqual(steps, [600, "run"] * 2 + [1024, "run"] * 2)


class Choices(unittest.TestCase):
    def names(self, wanted: str | None) -> list[str]:
        return [case.name for case in choose_cases(wanted, FULL)]

    def test_long_cases_run_only_when_named(self) -> None:
        self.assertEqual(self.names(None), self.names("throughput,cache,fragger,lox"))
        self.assertEqual(self.names("cache,splay"), ["splay", "cache-small", "cache-large"])
        self.assertEqual(self.names("cache-huge"), ["cache-huge"])

    def test_heaps_are_multiples_of_the_live_bytes(self) -> None:
        self.assertEqual([case.heap_mb for case in choose_cases("heap-sizes", FULL)],
                         [96, 128, 192, 384, 300, 400, 600, 1200])
