"""`tenure report` on what JDK 1.4 to 8 write, with the flags that break up its lines."""

from reports import ReportTest

SIZES = "8192K->2048K(30720K)"
PAR_NEW = "[ParNew: 8192K->1024K(9216K), 0.0090000 secs]"
SCAVENGE = "[PSYoungGen: 8192K->1024K(9216K)]"
END = f" {SIZES}, 0.0100000 secs] [Times: user=0.02 sys=0.00, real=0.01 secs]\n"
HEAP_TABLE = ("{Heap before gc invocations=7:\n def new generation total 9216K, used 8192K "
              "[0x1000, 0x2000, 0x2000)\n  eden space 8192K, 99% used [0x1000, 0x1800]\n")
FREE_LISTS = "Before GC:\nStatistics for BinaryTreeDictionary:\n" + "-" * 36 + "\n"
REMARK_END = ("2.010: [Rescan (parallel) , 0.2000000 secs] [1 CMS-remark: 900K(2048K)] "
              "1400K(3072K), 0.3000000 secs]\n")

# Each is a young pause of 10 ms that starts at 1 s and leaves 2 MB.
YOUNG_PAUSES = {
    "a line break": f"[GC\nDesired survivor size 1024 bytes, new threshold 7\n {SCAVENGE}{END}",
    "a stamp": f"[GC1.000: {PAR_NEW}{END}",
    "a date": f"[GC2012-01-01T10:00:00.000+0100: 1.000: {PAR_NEW}{END}",
    "a bracket": f"[GC{SCAVENGE}{END}",
    "adaptive sizes": f"[GCAdaptiveSizeStart: 1.0\nsizes: (1, 1) -> (2, 2)\n {SCAVENGE}{END}",
    "a table of the heap": f"[GC {HEAP_TABLE}1.000: {PAR_NEW} {SIZES}{HEAP_TABLE}}} , 0.01 secs]",
    "free lists": f"[GC {FREE_LISTS * 400}{PAR_NEW} {SIZES}{FREE_LISTS * 3}, 0.01 secs]",
    "references": f"[GC 1.000: [ParNew1.001: [SoftReference, 0 refs, 0.001 secs]{PAR_NEW[7:]}{END}",
    "incremental mode": f"[GC 1.000: {PAR_NEW} {SIZES} icms_dc=8 , 0.0100000 secs]",
    "adaptive CMS": f"[GC 1.000: [AS{PAR_NEW[1:]}{END}",
    "no details": f"[ParNew {SIZES}, 0.0100000 secs]",
    "no details, but ages": f"[ParNew\n- age 1: 9 bytes, 9 total\n {SIZES}, 0.0100000 secs]",
    "a record in G1's sizes": "[GC pause (young), 0.01 secs]\n   [[GC concurrent-mark-start]\n"
                              " 8M->2M(30M)]\n",
    "a stamp in G1's sizes": "[GC pause (young), 0.01 secs]\n"
                             "   [1.010:  8M->2M(30M)[GC concurrent-mark-start]\n]\n",
    "G1's sizes on its line": "[GC pause (young), 0.01 secs][Eden: 7M(7M)->0B(7M) Survivors: "
                              "0B->1M Heap: 8M(30M)->2M(30M)]\n",
    "the first G1": "[GC pause (young)1.001: [GC concurrent-mark-start]\n, 0.01000000 secs]\n"
                    "1.010: [GC concurrent-mark-end, 0.5 sec]\n      [Update RS (ms):  0.0\n"
                    "       Avg: 0.0, Max: 0.0]\n   [ 8M->2M(30M)]\n",
    "a stamp before G1's sizes": "[GC pause (young), 0.01 secs]\n1.010:    [Eden: 7M(7M)->0B(7M) "
                                 "Survivors: 0B->1M Heap: 8M(30M)->2M(30M)]\n",
}


class OldLogs(ReportTest):
    def assert_pauses(self, log: str, expected: dict[str, tuple[int, float]]) -> None:
        page = self.page_of(log)
        self.assertEqual({name: times for name, times in page.phases().items()
                          if name.startswith("Pause")}, expected)
        self.assertNotIn("Not understood", page.facts)

    def test_whatever_follows_the_opening_bracket(self) -> None:
        for name, log in YOUNG_PAUSES.items():
            with self.subTest(name):
                page = self.page_of("1.000: " + log)
                self.assertEqual(page.series("Pauses over time"), {"Young": [(1.01, 10)]})
                self.assertEqual(page.series("Heap use")["After"], [(1.01, 2)])
                self.assertEqual((page.findings, page.data["notes"][0]),
                                 ({}, "No known trouble found."))

    def test_stamps_that_other_threads_have_broken_up(self) -> None:
        date = "2012-01-01T10:00:0{}.000-0500"
        page = self.page_of("".join(f"{stamp}[GC{END}" for stamp in (
            f"{date.format(1)} 1.000: ", f"{date.format(2)}: {date.format(2)}: 2.000: 2.000: ",
            f"{date.format(3)}: 3.0003.000: : ")))
        self.assertEqual([end for end, _ in page.series("Pauses over time")["Young"]],
                         [1.01, 2.01, 3.01])
        self.assertEqual(page.facts["First event"], "2012-01-01 10:00:01 -0500")

    def test_a_pause_keeps_its_time_among_another_threads_stamps(self) -> None:
        date = "2012-01-01T10:00:05.000-0500"
        first = f"2012-01-01T10:00:01.000-0500: 1.000: [GC{END}"
        for start in (f"{date}: 5.000: {date}[Full GC : 5.000: [GC concurrent-mark-start]",
                      f"{date}: {date}5.000: [Full GC : [GC concurrent-mark-start]",
                      f"{date}: 5.000{date}: : [Full GC [GC concurrent-mark-start]",
                      "5.000: 5.000[Full GC : [GC concurrent-mark-start]",
                      f": [Full GC {date}: 5.000: [GC concurrent-mark-start]"):
            with self.subTest(start):
                page = self.page_of(f"{first}{start}\n 9M->2M(30M), 3.0 secs]\n")
                self.assertEqual(page.series("Pauses over time")["Full"], [(8, 3000)])

    def test_uptimes_with_an_exponent(self) -> None:
        page = self.page_of(f"5e-006: [GC{END}7.5: [GC{END}1.25e+006: [GC{END}")
        self.assertEqual([round(end) for end, _ in page.series("Pauses over time")["Young"]],
                         [0, 8, 1_250_000])

    def test_what_g1_wrote_before_jdk_8(self) -> None:
        page = self.page_of(
            "1.000: [GC concurrent-count-end, 0.0250000]\n2.000: [GC remark, 0.002 secs]\n"
            "3.000: [Full GC\n 9M->2M(30M)\n, 0.5 secs]\n   [Eden: 0B(7M)->0B(7M) Survivors: "
            "0B->0B Heap: 9M(30M)->2M(30M)], [Perm: 4096K->3072K(8192K)]\n")
        self.assertEqual(page.phases()["Concurrent Count"], (1, 25))
        self.assertEqual(page.series("Heap use")["After"], [(3.5, 2)])
        self.assertEqual(page.series("Metaspace or permanent generation")["After"], [(3.5, 3)])

    def test_marks_without_a_cause(self) -> None:
        self.assert_pauses("1.000: [GC [1 CMS-initial-mark: 900K(2048K)] 1200K(3072K), 0.01 secs]\n"
                           "2.000: [GC[YG occupancy: 400 K (1024 K)]" + REMARK_END,
                           {"Pause Initial Mark": (1, 10), "Pause Remark": (1, 300)})
        self.assert_pauses("1.000: [GC 1200K(3072K), 0.0100000 secs]",
                           {"Pause Initial Mark or Remark": (1, 10)})

    def test_a_remark_with_a_scavenge_inside_is_one_pause(self) -> None:
        brief = f" {SIZES}, 0.0100000 secs]\n 2048K(30720K), 0.3000000 secs]"
        for log in (f"[GC[YG occupancy: 400 K (1024 K)]2.000: [GC {PAR_NEW}{END}{REMARK_END}",
                    f"[GC (CMS Final Remark) [YG occupancy: 400 K (1024 K)]{HEAP_TABLE}"
                    f"2.000: [GC (CMS Final Remark) {PAR_NEW}{END}{HEAP_TABLE}{REMARK_END}",
                    "[GC (CMS Final Remark) 2.000: [GC (CMS Final Remark) " + brief,
                    "[GC2.000: [GC" + brief):
            with self.subTest(log):
                page = self.page_of("2.000: " + log)
                self.assertEqual(page.series("Pauses over time"), {"In a cycle": [(2.3, 300)]})
                self.assertEqual(page.phases()["Scavenge before remark"], (1, 10))

    def test_a_long_failure_with_other_output_inside(self) -> None:
        page = self.page_of(
            "3.000: [GC3.000: [ParNew (0: promotion failure size = 2)  (promotion failed)\n"
            "- age 1: 9 bytes\n: 9216K->9216K(9216K), 0.1 secs]3.100: [Class Histogram: \n"
            " 1: 20 400 [B\n 2: 10 200 [[Ljava.lang.Object;\nTotal 30 600\n, 2.0 secs]"
            "5.100: [CMS CMS: abort preclean due to time 5.200: [CMS-concurrent-abortable-preclean"
            ": 1.000/5.000 secs] [Times: user=9.00 sys=0.00, real=5.00 secs]\n"
            " (concurrent mode failure)" + "[Unloading class Proxy]\n" * 2000 +
            ": 20480K->9216K(20480K), 127.9 secs] 29696K->9216K(29696K), [CMS Perm : "
            "3072K->2048K(8192K)], 130.0 secs] [Times: user=129.00 sys=1.00, real=130.00 secs]\n")
        self.assertEqual(page.phases(), {"Pause Full": (1, 130_000), "Class Histogram": (1, 2000),
                                         "Concurrent Abortable Preclean": (1, 5000)})
        self.assertEqual(list(page.findings),
                         ["Concurrent mode failure", "Promotion failure", "Very long pauses"])
        self.assertEqual([page.series(title)["After"] for title in (
            "Young generation", "Old generation", "Metaspace or permanent generation")],
            [[(133, 0)], [(133, 9)], [(133, 2)]])
        self.assertEqual(page.series("CPU times of pauses")["User"], [(133, 129_000)])

    def test_dashes_before_the_cause_mark_a_failure(self) -> None:
        page = self.page_of(f"1.000: [GC-- (Allocation Failure) {SCAVENGE}{END}")
        self.assertEqual(list(page.causes()),
                         ["Pause Young (Allocation Failure) (Promotion Failed)"])

    def test_the_old_generation_names_the_collector(self) -> None:
        def_new = f"1.000: [GC 1.000: {PAR_NEW.replace('ParNew', 'DefNew')}{END}"
        tenured = f"2.000: [Full GC 2.000: [Tenured: 7168K->2048K(21504K), 0.009 secs]{END}"
        for log, collector in (
                (def_new + "2.000: [CMS-concurrent-mark: 0.1/0.2 secs]\n"
                 + def_new.replace("1.000", "3.000"), "CMS"),
                (def_new + tenured, "Serial"),
                (f"1.000: [GC 1.000: {PAR_NEW}{END}{tenured}", "ParNew")):
            self.assertEqual(self.page_of(log).facts["Collector"], collector)

    def test_shenandoah_with_either_kind_of_stamp(self) -> None:
        cleanup = "[Concurrent cleanup 9M->4M(64M), 500.000 ms]\n"
        for log in ("1.000: [Pause Final MarkTotal Garbage: 5M\nImmediate Garbage: 1M\n"
                    f" 9M->9M(64M), 100.000 ms]\n1.100: {cleanup}",
                    "CommandLine flags: -XX:+UseShenandoahGC\n"
                    "1.000: [Pause Final Mark (process weakrefs), start] \n    Using 2 workers\n"
                    "1.100: [Pause Final Mark (process weakrefs), 100.000 ms]\n"
                    f"1.100: [Concurrent cleanup, start] \n1.600: {cleanup}"):
            page = self.page_of(log)
            self.assertEqual(page.phases(),
                             {"Pause Final Mark": (1, 100), "Concurrent cleanup": (1, 500)})
            self.assertEqual(page.series("Heap use")["After"][-1], (1.6, 4))
            self.assertEqual((page.facts["Collector"], page.facts["Collections"]),
                             ("Shenandoah", "1 whole-heap"))
