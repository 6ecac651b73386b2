"""`tenure report` on each collector's log, in both formats."""

import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from programs import collector_flags, tenure
from reports import Page, ReportTest, pause

JDK8_CMS = """\
CommandLine flags: -XX:+PrintGCDetails -XX:+UseConcMarkSweepGC
1.000: [GC (Allocation Failure) 1.000: [ParNew
Desired survivor size 1048576 bytes, new threshold 1 (max 6)
- age   1:    2097152 bytes,    2097152 total
[main] INFO stray ] and [ brackets
: 10240K->2048K(20480K), 0.0090000 secs] 10240K->3072K(65536K), 0.0100000 secs] \
[Times: user=0.01 sys=0.00, real=0.01 secs]
2.000: [GC (Allocation Failure) 2.000: [ParNew: 12288K->2048K(20480K), 0.0090000 secs] \
13312K->7168K(65536K), 0.0100000 secs]
2.100: [GC (CMS Initial Mark) [1 CMS-initial-mark: 5120K(45056K)] 8192K(65536K), 0.0010000 secs]
2.101: [CMS-concurrent-mark-start]
2.131: [CMS-concurrent-mark: 0.020/0.030 secs] [Times: user=0.02 sys=0.00, real=0.03 secs]
2.200: [GC (CMS Final Remark) [YG occupancy: 4096 K (20480 K)]2.200: [Rescan (parallel) , \
0.0015000 secs][1 CMS-remark: 5120K(45056K)] 9216K(65536K), 0.0020000 secs]
3.000: [GC (Allocation Failure) 3.000: [ParNew (promotion failed): 20480K->20480K(20480K), \
0.0100000 secs]3.010: [CMS3.020: [CMS-concurrent-sweep: 0.004/0.008 secs]
 (concurrent mode failure): 40960K->6144K(45056K), 0.0890000 secs] 61440K->6144K(65536K), \
[Metaspace: 2048K->2048K(1056768K)], 0.1000000 secs]
"""

JDK8_G1 = """\
2024-03-01T10:00:01.000+0100: [GC pause (G1 Evacuation Pause) (young) 20M->4M(64M), 0.0100000 secs]
2024-03-01T10:00:02.000+0100: [GC pause (G1 Evacuation Pause) (young) (initial-mark)
 (to-space exhausted), 0.0100000 secs]
   [Parallel Time: 8.0 ms, GC Workers: 2]
      [GC Worker Start (ms): Min: 1.0, Avg: 1.0, Max: 1.0, Diff: 0.0]
   [Eden: 10.0M(10.0M)->0.0B(8192.0K) Survivors: 1024.0K->2048.0K Heap: 14.0M(64.0M)->8.0M(64.0M)]
2024-03-01T10:00:02.100+0100: [GC concurrent-mark-end, 0.0500000 secs]
2024-03-01T10:00:02.100+0100: [GC remark [GC ref-proc, 0.0010000 secs], 0.0020000 secs]
2024-03-01T10:00:02.200+0100: [GC cleanup 9M->8M(64M), 0.0010000 secs]
2024-03-01T11:00:03.000+0200: [GC pause (G1 Evacuation Pause) (mixed) 18M->5M(64M), 0.0200000 secs]
"""

JDK8_PARALLEL = """\
1.000: [GC (Allocation Failure) [PSYoungGen: 8192K->1024K(9216K)] 8192K->2048K(30720K), 0.01 secs]
2.000: [GC (Allocation Failure) --[PSYoungGen: 9216K->9216K(9216K)] 10240K->12288K(30720K), \
0.02 secs]
2.020: [Full GC (System.gc()) [PSYoungGen: 9216K->0K(9216K)] [ParOldGen: 3072K->4096K(21504K)] \
12288K->4096K(30720K), [Metaspace: 2048K->2048K(1056768K)], 0.03 secs]
"""

UNIFIED_CMS = """\
[0.000s][info][gc] Using Concurrent Mark Sweep
[1.000s][info][gc] GC(0) Pause Initial Mark 30M->30M(64M) 1.000ms
[1.000s][info][gc] GC(0) Concurrent Mark
[1.012s][info][gc] GC(0) Concurrent Mark 12.345ms
[1.100s][info][gc] GC(2) Pause Full (Concurrent Mode Failure) 60M->20M(64M) 40.000ms
[1.101s][info][gc] GC(1) Pause Young (Allocation Failure) 60M->20M(64M) 43.000ms
"""

UNIFIED_ZGC = """\
[1.000s][info][gc] GC(0) Minor Collection (Allocation Rate) 50M(50%)->20M(20%) 0.100s
[1.900s][info][gc,phases] GC(1) Y: Pause Mark Start (Major) 0.020ms
[1.950s][info][gc       ] GC(1) Y: Relocation Stall (main) 1.000ms
[1.950s][info][gc,heap  ] GC(1) Y: Reclaimed:    -    -    6M (6%)    70M (70%)
[1.950s][info][gc,heap  ] GC(1) Y:  Promoted:    -    -    0M (0%)     3M (3%)
[1.950s][info][gc,phases] GC(1) Y: Young Generation 80M(80%)->30M(30%) 0.050s
[1.990s][info][gc,phases] GC(1) O: Concurrent Mark 30.000ms
[2.000s][info][gc       ] GC(1) Major Collection (Timer) 80M(80%)->30M(30%) 0.100s
"""


class RealLogs(ReportTest):
    def assert_totals_match(self, page: Page, log: str) -> None:
        pauses = [float(ms) for ms in re.findall(r"GC\(\d+\).* Pause .* ([\d.]+)ms$", log, re.M)]
        self.assertEqual(int(page.facts.get("Pauses", 0)), len(pauses))
        self.assertEqual(page.facts.get("Pause max"), f"{max(pauses):.3f} ms" if pauses else None)
        self.assertEqual(int(page.facts.get("Stalls", 0)), log.count("Allocation Stall ("))
        self.assertIn("After", page.series("Heap use"))
        self.assertNotIn("Not understood", page.facts)

    def test_every_collector_of_tenure(self) -> None:
        for collector, flag in collector_flags().items():
            with self.subTest(collector):
                log = tenure(f"run splay --live-mb 4 --operations 20000 -Xmx32m -Xlog:gc {flag}")
                page = self.page_of(log.stdout)
                self.assertEqual(page.facts["Collector"], collector)
                self.assert_totals_match(page, log.stdout)
                self.assertEqual("Longest checkpoint" in page.facts, collector == "C4")

    @unittest.skipUnless(shutil.which("java"), "needs a JDK")
    def test_hotspot_at_each_level_and_with_any_decorators(self) -> None:
        outputs = ["gc:plain.log", "gc*:stdout", "gc*:bare.log:none", "gc:dated.log:time",
                   "gc:nanos.log:timenanos,pid", "gc*:rotated.log::filecount=999,filesize=4k",
                   "gc*=debug:all.log:t,utc,u,tm,um,tn,un,hn,p,ti,l,tg"]
        for collector in ("Serial", "Parallel", "G1", "Z"):
            with self.subTest(collector):
                for old in self.folder.iterdir():
                    old.unlink()
                printed = subprocess.run(
                    ["java", "-Xmx64m", f"-XX:+Use{collector}GC",
                     *(f"-Xlog:{output}" for output in outputs),
                     str(Path(__file__).resolve().with_name("Churn.java")),
                     "1000", "10000", "150000"],
                    cwd=self.folder, check=True, capture_output=True, text=True,
                    env={**os.environ, "LC_ALL": "C"}).stdout
                page = self.page_of(printed)
                self.assertEqual(page.facts["Collector"], collector.replace("Z", "ZGC"))
                self.assert_totals_match(page, printed)
                for pattern in ("plain.log", "bare.log", "dated.log", "nanos.log", "all.log",
                                "rotated.log*"):
                    other = self.page_from("report", *map(str, self.folder.glob(pattern)))
                    for fact in ("Collector", "Collections", "Peak heap use"):
                        self.assertEqual(other.facts[fact], page.facts[fact], pattern)
                    self.assertEqual("Time covered" in other.facts, pattern != "bare.log")
                    self.assertNotRegex(str(other.data["notes"]), "runs|understood", pattern)


class WrittenLogs(ReportTest):
    def test_jdk8_cms_with_records_inside_each_other(self) -> None:
        page = self.page_of(JDK8_CMS)
        self.assertEqual(page.phases(), {
            "Pause Full": (1, 100), "Pause Young": (2, 20), "Pause Initial Mark": (1, 1),
            "Pause Remark": (1, 2), "Rescan": (1, 1.5), "Concurrent Mark": (1, 30),
            "Concurrent Sweep": (1, 8)})
        self.assertEqual(page.series("Heap use")["After"], [(1.01, 3), (2.01, 7), (3.1, 6)])
        self.assertEqual(page.series("Allocation and promotion")["Promotion"], [(2.01, 4)])
        self.assertEqual(list(page.findings), ["Concurrent mode failure", "Promotion failure"])

    def test_jdk8_g1_across_a_change_of_time_zone(self) -> None:
        page = self.page_of(JDK8_G1)
        self.assertEqual(page.phases(), {
            "Pause Young": (2, 20), "Pause Mixed": (1, 20), "Pause Remark": (1, 2),
            "Pause Cleanup": (1, 1), "Parallel Time": (1, 8), "GC ref-proc": (1, 1),
            "Concurrent Mark": (1, 50)})
        self.assertEqual(page.facts["Time covered"], "2.020 s")
        self.assertEqual(page.series("Allocation and promotion")["Promotion"], [(1.01, 3)])
        self.assertEqual(list(page.findings), ["Evacuation failure"])

    def test_jdk8_parallel(self) -> None:
        page = self.page_of(JDK8_PARALLEL)
        self.assertEqual(page.facts["Collector"], "Parallel")
        self.assertEqual(page.series("Heap use")["After"], [(1.01, 2), (2.02, 12), (2.05, 4)])
        self.assertIn(["Pause Full (System.gc())", "2.050", "30.000"],
                      page.data["tables"][1]["rows"])
        self.assertEqual(list(page.findings), ["Promotion failure"])

    def test_jdk8_serial_calls_a_full_collection_young(self) -> None:
        page = self.page_of("[GC (Allocation Failure) [DefNew: 9K->9K(9K), 0.001 secs]"
                            "[Tenured: 20K->8K(21K), 0.008 secs] 29K->8K(30K), 0.010 secs]")
        self.assertEqual(page.facts["Collector"], "Serial")
        self.assertEqual(page.phases(), {"Pause Full": (1, 10)})
        self.assertNotIn("Time covered", page.facts)

    def test_unified_cms_counts_a_pause_within_another_once(self) -> None:
        page = self.page_of(UNIFIED_CMS)
        self.assertEqual(page.facts["Collector"], "CMS")
        self.assertEqual(page.phases(), {"Pause Full": (1, 40), "Pause Young": (1, 3),
                                         "Pause Initial Mark": (1, 1),
                                         "Concurrent Mark": (1, 12.345)})
        self.assertEqual(list(page.findings), ["Concurrent mode failure"])

    def test_unified_remark_counts_its_scavenge_once(self) -> None:
        scavenge = pause(1, 20, 4, 5, "Pause Young (CMS Final Remark)")
        for writer, before, millis in (("HotSpot", 20, 12), ("Tenure", 4, 7)):
            with self.subTest(writer):
                page = self.page_of(scavenge + pause(1.007, before, 4, millis, "Pause Remark"))
                self.assertEqual(page.phases(), {"Pause Young": (1, 5), "Pause Remark": (1, 7)})

    def test_unified_promotion_failure_has_no_number(self) -> None:
        page = self.page_of("[1.000s][info][gc,promotion ] Promotion failed\n" + pause(1))
        self.assertEqual(list(page.findings), ["Promotion failure"])

    def test_unified_cms_with_the_serial_young_generation(self) -> None:
        page = self.page_of("GC(7) DefNew: 9M->1M(9M)\nGC(7) CMS: 11M->13M(99M)\n" + pause(1))
        self.assertEqual(page.facts["Collector"], "CMS")

    def test_unified_shenandoah(self) -> None:
        page = self.page_of("[1.000s] GC(0) Pause Init Mark (unload classes) 0.100ms\n"
                            "[1.100s] GC(0) Pause Final Mark (unload classes) 0.200ms\n"
                            + pause(2, title="Pause Degenerated GC (Mark)"))
        self.assertEqual((page.facts["Collector"], page.facts["Collections"]),
                         ("Shenandoah", "2 whole-heap"))
        self.assertEqual(list(page.findings), ["Degenerated cycles"])

    def test_a_pause_with_its_start_and_end(self) -> None:
        page = self.page_of(pause(1).replace(" 5.000ms", " (0.995s, 1.000s) 5.000ms"))
        self.assertEqual(page.series("Heap use")["After"], [(1, 4)])

    def test_generational_zgc_counts_allocation_during_a_cycle(self) -> None:
        page = self.page_of(UNIFIED_ZGC)
        self.assertEqual((page.facts["Allocation"], page.facts["Promotion"]),
                         ("80.0 MB/s", "3.0 MB/s"))
        self.assertEqual(page.phases()["Old: Concurrent Mark"], (1, 30))
        self.assertEqual((page.facts["Pauses"], page.findings), ("1", {}))

    def test_c4_is_known_by_its_checkpoints(self) -> None:
        page = self.page_of(UNIFIED_ZGC.splitlines(keepends=True)[0] + "[1.000s][info][gc] GC(0) "
                            "Longest Checkpoint 0.050ms, Longest Stall 2.000ms\n")
        self.assertEqual((page.facts["Collector"], page.facts["Longest checkpoint"]),
                         ("C4", "0.050 ms"))

    def test_files_as_people_save_them(self) -> None:
        for log in (JDK8_CMS, JDK8_G1, JDK8_PARALLEL, UNIFIED_CMS, UNIFIED_ZGC):
            expected = self.page_of(log).data
            variants = {
                "CRLF": log.replace("\n", "\r\n"),
                "byte order mark": "\ufeff" + log,
                "decimal commas": re.sub(r"(\d)\.(\d)", r"\1,\2", log),
                "colours": "".join(f"\x1b[1;32m{line}\x1b[0m\n" for line in log.splitlines()),
                "no-break spaces": log.replace(" ", "\u00a0"),
                "no last newline": log.rstrip(),
                "truncated while open": "\0" * 300_000 + "\n" + log,
                "program output": log.replace("\n", "\nUsing G1 [GC] GC(x) 5ms\n"),
                "unfinished program output": re.sub(r"^(?=\[\d|\d)", "busy... ", log, flags=re.M),
            }
            for name, variant in variants.items():
                with self.subTest(name, log=log[:40]):
                    self.assertEqual(self.page_of(variant).data, expected)
            cut_off = self.page_of(log + log.splitlines()[-1][:-5])
            self.assertEqual(cut_off.data["tables"], expected["tables"])
            self.assertIn("Not understood", cut_off.facts)
