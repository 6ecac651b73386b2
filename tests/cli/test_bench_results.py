"""The benchmark's arithmetic, on made-up runs."""

import unittest

from driver.cases import FULL
from driver.results import Results, Run, Spread


def results_of(seconds: dict[tuple[str, str], list[float | None]]) -> Results:
    """From each case and contestant's times by round, where None is a run that failed."""
    return Results(FULL, [
        Run(case, name, number, [], None, "crashed") if time is None else
        Run(case, name, number, [], {"seconds": time, "checksum": "0"})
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
            **{(case.name, "b"): [1, 1] for case in FULL[:4]},
        })
        ratio = results.ratio(results.comparisons()["throughput"], "a", "b")
        assert ratio is not None
        self.assertAlmostEqual(ratio.most, 2)
        self.assertEqual(results.problems(), ["binary-trees on a: crashed"])

    def test_the_mean_needs_all_four_cases(self) -> None:
        self.assertNotIn("throughput", Results(FULL[1:]).comparisons())
