"""The figures and the findings of `tenure report`."""

import random
from datetime import datetime, timezone

from reports import ReportTest, pause

G1_YOUNG = "Pause Young (Normal) (G1 Evacuation Pause)"
FULL = "Pause Full (Allocation Failure)"


def after_full_pauses(sizes: list[int]) -> str:
    return "".join(pause(second + 1, 200, size, title=FULL) for second, size in enumerate(sizes))


def cpu_times(user: float, real: float) -> str:
    return f"GC(7) User={user:.2f}s Sys=0.01s Real={real:.2f}s\n"


class Figures(ReportTest):
    def test_summary(self) -> None:
        log = "[0.000s][info][gc] Using Serial\n"
        log += "".join(pause(second, millis=second) for second in range(1, 101))
        rows = [" ".join(line.split())
                for line in self.tenure("report", self.write(log)).stdout.splitlines()]
        for row in ("Collector Serial", "Time covered 100.000 s", "Total pause 5050.0 ms (5.05%)",
                    "Pause p50 50.000 ms", "Pause p99 99.000 ms", "Pause max 100.000 ms",
                    "Throughput 94.95%", "Allocation 16.0 MB/s", "No known trouble found."):
            self.assertIn(row, rows)
        curve = dict(self.page_of(log).series("Pauses by percentile")["Pause"])
        self.assertEqual((curve[0], curve[1], curve[2], curve[max(curve)]), (1, 90, 99, 100))

    def test_utilisation_matches_a_search_of_every_window(self) -> None:
        dice = random.Random(1)
        log = ""
        stopped = [0] * 3000
        for end in sorted(dice.sample(range(40, len(stopped)), 80)):
            millis = dice.randint(1, 30)
            stopped[end - millis:end] = [1] * millis
            log += f"[{end}ms] Allocation Stall (worker) {millis}.000ms\n"
        curves = self.page_of(log).series("Minimum mutator utilisation")
        curve = curves["Pauses and any thread's stalls"]
        self.assertEqual(curve[-1][0], 2000)
        for window, percent in curve:
            most = max(sum(stopped[start:start + int(window)]) for start in range(len(stopped)))
            self.assertAlmostEqual(percent, 100 * (1 - most / window), places=2)

    def test_g1_promotion_in_a_file_that_lacks_the_region_size(self) -> None:
        regions = ("GC(7) Eden regions: 10->0(10)\nGC(7) Survivor regions: 1->1(2)\n"
                   "GC(7) Old regions: 5->8\nGC(7) Humongous regions: 0->0\n")
        page = self.page_of(pause(1, title=G1_YOUNG) + regions + pause(2, 61, 34, title=G1_YOUNG))
        self.assertEqual(page.facts["Promotion"], "12.0 MB/s")

    def test_long_durations_are_readable(self) -> None:
        for seconds, text in {125: "2 min 5 s", 3599.7: "1 h 0 min", 71_640: "19 h 54 min",
                              273_600: "3 d 4 h"}.items():
            log = "[0.000s] Using Serial\n" + pause(seconds, millis=12_500)
            facts = self.page_of(log).facts
            self.assertEqual((facts["Time covered"], facts["Pause max"]), (text, "12.500 s"))

    def test_dates_are_those_of_the_logs_own_clock(self) -> None:
        dated = ("[2024-03-31T01:59:00.000+0100]" + pause(10)
                 + "[2024-03-31T03:01:00.000+0200]" + pause(130, millis=9))
        page = self.page_of(dated)
        self.assertEqual((page.facts["First event"], page.facts["Last event"]),
                         ("2024-03-31 01:59:00 +0100", "2024-03-31 03:01:00 +0200"))
        self.assertEqual(page.data["tables"][1]["rows"][1][-1], "2024-03-31 03:01:00 +0200")
        start = datetime(2024, 3, 31, 1, 59, tzinfo=timezone.utc).timestamp()
        self.assertEqual(page.chart("Heap use")["x"]["clock"],
                         [{"x": 10, "y": start}, {"x": 130, "y": start + 62 * 60}])
        self.assertEqual(self.page_of(dated + pause(1)).chart("Heap use")["x"]["clock"], [])

    def test_the_table_of_causes(self) -> None:
        page = self.page_of(pause(1) + pause(2, millis=7) + pause(3, millis=20, title=FULL))
        self.assertEqual(list(page.causes().items()), [
            (FULL, ["1", "20.000 ms", "20.000 ms", "20.000 ms"]),
            ("Pause Young (Allocation Failure)", ["2", "12.000 ms", "6.000 ms", "7.000 ms"])])

    def test_each_generation_has_a_chart(self) -> None:
        for log in (
                "GC(7) PSYoungGen: 17M(20M)->1M(20M)\nGC(7) ParOldGen: 3M(9M)->3M(9M)\n" + pause(1),
                "[0.1s] Heap Region Size: 1M\nGC(7) Eden regions: 16->0(9)\nGC(7) Survivor regions"
                ": 1->1(2)\nGC(7) Old regions: 2->2\nGC(7) Humongous regions: 1->1\n" + pause(1),
                "GC(7) y: Used: 20M (9%) 4M (2%)\nGC(7) y: Young Generation Statistics:\n"
                "GC(7) y: Used: 17M (8%) 18M (8%) 1M (1%)\n" + pause(1, title="Minor Collection"),
                "0.990: [GC [PSYoungGen: 17408K->1024K(20480K)] 20480K->4096K(29696K), 0.01 secs]"):
            page = self.page_of(log)
            young, old = page.series("Young generation"), page.series("Old generation")
            self.assertEqual([young["Before"], young["After"], old["Before"], old["After"]],
                             [[(1, 17)], [(1, 1)], [(1, 3)], [(1, 3)]], log)

    def test_cpu_times_are_those_of_pauses(self) -> None:
        page = self.page_of(pause(1) + cpu_times(0.03, 0.02) + "[2.000s] GC(7) Concurrent Mark "
                            "900.000ms\n" + cpu_times(0.1, 0.9))
        self.assertEqual(page.facts["CPU in pauses"], "user 0.030 s, sys 0.010 s, real 0.020 s")
        self.assertEqual(page.series("CPU times of pauses"),
                         {"User": [(1, 30)], "Sys": [(1, 10)], "Real": [(1, 20)]})


class Findings(ReportTest):
    def assert_finds(self, log: str, title: str, flag: str) -> None:
        self.assertEqual(list(self.page_of(log).findings), [title])
        self.assertRegex(self.tenure("report", "gc.log").stdout, f"\n{title}\n.*\n  Try .*{flag}")

    def assert_finds_nothing(self, log: str) -> None:
        self.assertEqual(self.page_of(log).findings, {})

    def test_paced_allocation(self) -> None:
        def log(total: str) -> str:
            return (pause(1) + pause(10) + "[10.000s][info][gc] Finalizer Wait Delays: 2, Longest "
                    "400.000ms, Total 500.000ms\n[10.000s][info][gc] Allocation Assist Delays: "
                    f"300, Longest 1.500ms, Total {total}ms\r\n")

        self.assert_finds_nothing(log("100.000"))
        self.assert_finds(log("400,000"), "Paced allocation", "GCTimeRatio")
        page = self.page_of(log("400.000"))
        self.assertEqual(page.phases()["Allocation Assist"], (300, 400))
        self.assertEqual(page.facts["Short delays"], "302, 900.0 ms in all")

    def test_time_spent_paused(self) -> None:
        self.assert_finds("".join(pause(end, millis=900) for end in range(1, 9)),
                          "Time spent paused", "-Xmx")
        self.assert_finds_nothing("".join(pause(end, millis=80) for end in range(1, 9)))

    def test_a_bad_stretch_of_a_long_log(self) -> None:
        log = "".join(pause(end, millis=900) for end in range(1, 121)) + pause(72_000)
        self.assertIn("but 90% of its worst 100 s",
                      self.page_of(log).findings["Time spent paused"]["evidence"])

    def test_full_collections_that_free_little(self) -> None:
        def log(afters: list[int], before: int = 250, title: str = FULL) -> str:
            return "".join(pause(end + 1, before, after, title=title)
                           for end, after in enumerate(afters))

        self.assert_finds(log([245] * 3), "Full collections that free little", "-Xmx")
        self.assert_finds_nothing(log([245, 245, 100, 245, 245]))
        self.assert_finds_nothing(log([245] * 3, title="Pause Full (System.gc())"))
        self.assert_finds_nothing(log([49] * 3, before=50, title="Pause Full"))
        back_to_back = "".join(pause(1 + step / 100, 50, 49, title=FULL) for step in range(3))
        self.assert_finds(back_to_back, "Full collections that free little", "-Xmn")

    def test_very_long_pauses(self) -> None:
        self.assert_finds_nothing(pause(9, millis=999))
        for collector, title, flag in (("Serial", FULL, "UseZGC"), ("G1", FULL, "-Xmx"),
                                       ("G1", G1_YOUNG, "ParallelGCThreads"),
                                       ("G1", "Pause Full (System.gc())", "DisableExplicitGC")):
            self.assert_finds(f"[0.000s] Using {collector}\n" + pause(9, millis=1000, title=title),
                              "Very long pauses", flag)

    def test_real_time_far_above_cpu_time(self) -> None:
        for log in (pause(1, millis=800) + cpu_times(0.05, 0.8),
                    "[GC 9K->1K(9K), 0.8 secs] [Times: user=0.05 sys=0.01, real=0.80 secs]"):
            self.assert_finds(log, "Real time far above CPU time", "AlwaysPreTouch")
        self.assert_finds_nothing(pause(1, millis=800) + cpu_times(0.5, 0.8))
        self.assert_finds_nothing(pause(1, millis=30) + cpu_times(0, 0.03))

    def test_failures(self) -> None:
        self.assert_finds(pause(1, title="Pause Full (Concurrent Mode Failure)"),
                          "Concurrent mode failure", "CMSInitiatingOccupancyFraction")
        self.assert_finds(pause(1, title="Pause Full (Promotion Failed)"),
                          "Promotion failure", "-Xmx")
        for log in (pause(1, title=f"{G1_YOUNG} (Evacuation Failure: Allocation)"),
                    "GC(7) To-space exhausted\n" + pause(1, title=G1_YOUNG)):
            self.assert_finds(log, "Evacuation failure", "G1ReservePercent")
        self.assert_finds_nothing(pause(1, title=f"{G1_YOUNG} (Evacuation Failure: Pinned)"))

    def test_allocation_stalls(self) -> None:
        self.assert_finds("[1.000s][info][gc] Allocation Stall (pool (1)) 12.000ms\n",
                          "Allocation stalls", "-Xmx")

    def test_humongous_churn(self) -> None:
        title = "Pause Young (Concurrent Start) (G1 Humongous Allocation)"
        humongous = pause(1, title=title) + pause(2, title=title)
        self.assert_finds(humongous, "Humongous churn", "G1HeapRegionSize")
        self.assert_finds_nothing(humongous + "".join(pause(end) for end in range(3, 40)))
        regions = "GC(7) Old regions: 4->4\nGC(7) Humongous regions: 16->0\n"
        self.assert_finds("".join(regions + pause(end, title=G1_YOUNG) for end in range(1, 7)),
                          "Humongous churn", "G1HeapRegionSize")

    def test_promotion_is_premature_only_if_the_objects_then_die(self) -> None:
        filling = "".join(pause(second, 8 * second + 12, 8 * second) for second in range(1, 10))
        self.assert_finds(filling + pause(10, 90, 8, title=FULL), "Premature promotion", "-Xmn")
        self.assert_finds_nothing(filling + pause(10, 90, 72, title=FULL))

    def test_only_steady_growth_of_the_live_set_counts(self) -> None:
        self.assert_finds(after_full_pauses([20, 32, 30, 41, 40, 55, 52, 60]),
                          "Growing live set", "HeapDumpOnOutOfMemoryError")
        self.assert_finds_nothing(after_full_pauses([10, 30, 50, 60, 60, 61, 60, 61]))
        self.assert_finds_nothing(after_full_pauses([20, 60, 20, 70, 20, 80, 20, 90]))

    def test_growth_shows_after_concurrent_sweeps(self) -> None:
        log = "".join(f"[{second}.000s] GC(6) Concurrent Sweep 3.000ms\n"
                      + pause(second + 0.5, 200, 10 * second) for second in range(1, 9))
        self.assert_finds(log, "Growing live set", "HeapDumpOnOutOfMemoryError")
