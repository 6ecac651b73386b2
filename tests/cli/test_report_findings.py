"""The figures and the findings of `tenure report`."""

import random

from reports import ReportTest, pause

G1_YOUNG = "Pause Young (Normal) (G1 Evacuation Pause)"
FULL = "Pause Full (Allocation Failure)"


def after_full_pauses(sizes: list[int]) -> str:
    return "".join(pause(second + 1, 200, size, title=FULL) for second, size in enumerate(sizes))


class Figures(ReportTest):
    def test_summary(self) -> None:
        log = "[0.000s][info][gc] Using Serial\n"
        log += "".join(pause(second, millis=second) for second in range(1, 101))
        rows = [" ".join(line.split())
                for line in self.tenure("report", self.write(log)).stdout.splitlines()]
        for row in ("Collector Serial", "Time covered 100.000 s", "Total pause 5050.0 ms (5.05%)",
                    "Pause p50 50.000 ms", "Pause p99 99.000 ms", "Pause max 100.000 ms",
                    "Allocation 16.0 MB/s", "No known trouble found."):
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
