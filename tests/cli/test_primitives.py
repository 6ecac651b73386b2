"""bench_primitives, for one step of each case."""

import json
import subprocess
import unittest

from programs import SOURCE, TENURE, collector_flags


class Primitives(unittest.TestCase):
    def test_every_case_runs_on_every_collector_and_is_described(self) -> None:
        command = [f"{TENURE.parent}/bench_primitives", "--benchmark_min_time=0",
                   "--benchmark_format=json"]
        rows = json.loads(subprocess.check_output(command))["benchmarks"]
        ran = {tuple(row["name"].split("/")[:2]) for row in rows if row["iterations"] > 0}
        cases = {case for case, _ in ran}
        self.assertLessEqual({"make_object", "load", "store_old_first", "root_read"}, cases)
        self.assertEqual(ran, {(case, name) for case in cases for name in collector_flags()})
        for case in cases:
            self.assertIn(f"`{case}`", (SOURCE / "bench" / "README.md").read_text())
