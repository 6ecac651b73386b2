"""What `tenure run` reports."""

import json
import re
import unittest

from programs import report, tenure

MEGABYTE = 1 << 20
TINY = "run binary-trees --depth 6"
CACHE = "run cache --live-mb 2 --rate 5000 --seconds 0.1"


def nodes_in_tree(depth: int) -> int:
    return (2 << depth) - 1


class Workloads(unittest.TestCase):
    def test_a_young_generation_that_does_not_fit_is_cut_with_a_warning(self) -> None:
        done = tenure("run gcbench --depth 12 -Xmx16m -XX:+PrintFlagsFinal", "-Xmn1g")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertRegex(done.stdout, r"\bMaxHeapSize\W+16777216\b")
        self.assertEqual(done.stderr.count("'-Xmn1g' does not fit the heap's limit of 16m"), 1)

    def test_binary_trees_walks_every_node_on_any_number_of_threads(self) -> None:
        short_lived = sum((1 << (14 - depth)) * nodes_in_tree(depth) for depth in (4, 6, 8, 10))
        nodes = nodes_in_tree(11) + nodes_in_tree(10) + short_lived
        for threads in (1, 3):
            run = report(f"run binary-trees --depth 10 --threads {threads}")
            self.assertEqual((run["operations"], int(run["checksum"], 16)), (nodes, nodes))
            self.assertGreaterEqual(run["allocated_bytes"], 24 * nodes)

    def test_the_delays_of_a_run_are_those_in_its_log(self) -> None:
        command = "run binary-trees --depth 16 --default-heap -XX:+UseC4GC -XX:GCTimeRatio=0"
        done = tenure(f"{command} --json -Xlog:gc")
        run = json.loads(done.stdout)
        self.assertNotIn("-Xms", " ".join(run["flags"]))
        logged = re.findall(r"Allocation \w+ Delays: (\d+), Longest [\d.]+ms, Total ([\d.]+)ms",
                            done.stderr)
        self.assertGreater(run["total_pacing_ms"], 0)
        self.assertAlmostEqual(sum(float(total) for _, total in logged), run["total_pacing_ms"],
                               delta=0.001 * len(logged))
        counted = sum(sort["count"] for name, sort in run["delays"].items()
                      if name in ("Allocation Assist", "Allocation Pacing"))
        self.assertTrue(0 < counted <= sum(int(count) for count, _ in logged))
        self.assertRegex(tenure(command).stdout, r"\nAllocation \w+ \(ms\) +[\d.]+\n")

    def test_each_thread_runs_all_of_gcbench(self) -> None:
        one, two = (report(f"run gcbench --depth 8 --threads {threads}") for threads in (1, 2))
        self.assertEqual(two["operations"], 2 * one["operations"])

    def test_splay_fills_the_megabytes_asked_for(self) -> None:
        run = report("run splay --live-mb 8 --operations 1")
        self.assertAlmostEqual(run["allocated_bytes"] / MEGABYTE, 8, delta=0.1)

    def test_window_makes_a_kilobyte_for_each_message_beyond_those_that_fill_it(self) -> None:
        run = report("run window --live-mb 8 --operations 2048")
        self.assertAlmostEqual(run["allocated_bytes"] / MEGABYTE, 8 + 2, delta=0.1)

    def test_persistent_map_keeps_the_megabytes_asked_for(self) -> None:
        done = tenure("run persistent-map --live-mb 6 --operations 30000 -XX:+UseSerialGC "
                      "-Xmx10m -Xmn1m -Xlog:gc")
        left = re.findall(r"Pause Full.*->(\d+)M", done.stdout)
        self.assertAlmostEqual(int(left[-1]), 6, delta=1)

    def test_cache_keeps_its_pace_and_allocates_4_kb_a_request(self) -> None:
        run = report(CACHE)
        self.assertEqual(run["latency_ms"]["count"], 500)
        self.assertGreaterEqual(run["seconds"], 499 / 5000)
        self.assertAlmostEqual(run["allocated_bytes"] / 500, 4000, delta=200)

    def test_cache_counts_latency_from_the_intended_start(self) -> None:
        # Nothing keeps up with this rate, so the last request waits for most of the run.
        run = report("run cache --live-mb 1 --rate 10000000 --seconds 0.01")
        self.assertGreater(run["latency_ms"]["max"], 10 * run["seconds"])

    def test_fragger_keeps_a_tenth(self) -> None:
        run = report("run fragger --fill-mb 16")
        self.assertAlmostEqual(run["live_bytes"] / MEGABYTE, 1.6, delta=0.1)
        self.assertGreater(run["resident_bytes"], run["live_bytes"])
        self.assertGreaterEqual(run["old_collections"], 2)
        self.assertEqual(run["flags"], [])


class Measurements(unittest.TestCase):
    def test_pauses_are_those_in_the_log(self) -> None:
        done = tenure("run gcbench --depth 13 -XX:+UseSerialGC -Xmx16m -Xlog:gc --json")
        run = json.loads(done.stdout)
        self.assertGreater(run["young_collections"], 0)
        self.assertEqual(run["young_collections"], done.stderr.count("Pause Young"))
        pauses = run["pause_ms"]
        self.assertEqual(pauses["count"], done.stderr.count(" Pause "))
        ranks = [pauses[rank] for rank in ("p50", "p99", "p99_9", "p99_99", "max")]
        self.assertEqual(ranks, sorted(ranks))
        self.assertGreater(ranks[0], 0)

    def test_epsilon_is_named_and_never_pauses(self) -> None:
        run = report(f"{TINY} -XX:+UseEpsilonGC")
        self.assertEqual((run["collector"], run["collector_flag"]),
                         ("Epsilon", "-XX:+UseEpsilonGC"))
        self.assertEqual(run["pause_ms"]["count"], 0)
        self.assertEqual(run["checksum"], report(TINY)["checksum"])

    def test_requested_collections_fall_inside_the_timed_run(self) -> None:
        run = report(f"{CACHE} --collections 3 -XX:+UseSerialGC")
        self.assertEqual((run["old_collections"], run["full_pauses"]), (3, 3))

    def test_collections_before_the_timed_run_do_not_count(self) -> None:
        done = tenure("run cache --live-mb 20 --rate 1 --seconds 1 -Xmn8m -XX:+UseSerialGC "
                      "-verbose:gc --json")
        self.assertLess(json.loads(done.stdout)["pause_ms"]["count"], done.stderr.count(" Pause "))

    def test_the_hiccup_meter_runs_unless_refused(self) -> None:
        self.assertGreater(report(CACHE)["hiccup_ms"]["count"], 0)
        self.assertNotIn("hiccup_ms", report(f"{TINY} --no-hiccups"))

    def test_the_table_has_the_same_checksum(self) -> None:
        table = tenure(CACHE).stdout
        for text in ("Latency p99.99 (ms)", "Peak resident (MB)", report(CACHE)["checksum"]):
            self.assertIn(text, table)


class HeapSize(unittest.TestCase):
    def test_the_workload_has_a_default(self) -> None:
        run = report("run splay --live-mb 24 --operations 1")
        self.assertEqual(run["flags"], ["-Xms72m", "-Xmx72m"])

    def test_a_smaller_limit_replaces_it(self) -> None:
        for run in (report(f"{TINY} -Xmx32m"), report("run -Xmx32m binary-trees --depth 6"),
                    report(TINY, options="-XX:MaxHeapSize=32m")):
            self.assertEqual(run["max_heap_bytes"], 32 * MEGABYTE)

    def test_a_larger_initial_size_replaces_it(self) -> None:
        self.assertGreaterEqual(report(f"{TINY} -Xms96m")["max_heap_bytes"], 96 * MEGABYTE)
