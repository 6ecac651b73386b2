"""`tenure report` counts each pause once, or says that it could not."""

from reports import ReportTest, pause

TIMES = " [Times: user=0.01 sys=0.00, real=0.01 secs]"


def old_pause(start: float, seconds: float = 0.005) -> str:
    return f"{start:.3f}: [GC (Allocation Failure)  20480K->4096K(262144K), {seconds:.7f} secs]\n"


class UnreadLines(ReportTest):
    def test_each_kind_of_damage_is_counted_and_quoted(self) -> None:
        for damaged in (
                "2.000: [GC 2.000: [ParNew: 8192K->10",
                "2.000: [Full GC 8192K->1024K(9216K), 12 ticks]",
                ": 8192K->1024K(9216K), 0.009 secs] 8192K->2048K(29696K), 0.01 secs]",
                "2.000: [Rescan, 0.2 secs] [1 CMS-remark: 900K(2048K)] 1400K(3072K), 0.3 secs]",
                ", 4.0000000 secs]",
                "2.000: [ParNew",
                "2.000: [ParNew2.001: [SoftReference, 0.001 secs]: 8192K->1024K(9216K), 0.1 secs]",
                "2.000: [Novel 8192K->1024K(9216K), 0.5 secs]",
                "2.000: [GC remark, 0.002 secs2.001: ]",
                "[Eden: 7M(7M)->0B(7M",
                "[2.000s][info][gc] GC(7) Pause Full (System.gc()) 20M->4M(256M) 5.0",
                "[2.000s][info][gc] GC(7) Pause Mark Start 0.0",
                "[2.000s][info][gc] GC(7) Novel Collection 20M->4M(256M) 5.000ms",
                "[2.000s][info][gc] Pause Full 20M->4M(256M) 5.000ms"):
            with self.subTest(damaged):
                first = old_pause(1).rstrip() + TIMES
                page = self.page_of(f"{first}\r\n\r\n{damaged}\r\n{old_pause(3)}")
                self.assertEqual(page.facts["Pauses"], "2")
                self.assertEqual(page.facts["Not understood"], "1 line, left out of all figures")
                self.assertTrue(page.data["notes"][0].endswith(f"line 3 of gc.log: {damaged}"))
                self.assertNotIn("No known trouble found.", page.data["notes"])

    def test_the_first_of_many_is_named_and_stays_text(self) -> None:
        self.write(old_pause(1) + "2.000: [GC \x1b[2J<b>\n", "a.log")
        self.write(old_pause(3) + "4.000: [Full GC\n", "b.log")
        self.assertIn("2 lines look like collections but were not understood. The first is line 2 "
                      r"of a.log: 2.000: [GC \x1b[2J<b>",
                      self.tenure("report", "b.log", "a.log").stdout)

    def test_a_log_of_nothing_else_is_refused_with_the_line(self) -> None:
        self.assert_fails("not understood. It is line 1 of gc.log: {", "report",
                          self.write('{"log":"' + pause(1).rstrip() + '\\n"}\n'))

    def test_other_brackets_are_not_collections(self) -> None:
        page = self.page_of("[GC Daemon] waking\n[Pause for 5 ms]\n[main] took 3 secs]\n"
                            "0.100: [Class Histogram: \n 1: 20 400 [B\n, 0.2000000 secs]\n"
                            "[0.500s] GC(7) Pause Young (Allocation Failure)\n" + pause(1))
        self.assertEqual((page.facts["Pauses"], page.data["notes"][0]),
                         ("1", "No known trouble found."))


class BothFormats(ReportTest):
    def test_the_same_pauses_count_once(self) -> None:
        for details in ("", TIMES):
            page = self.page_of("".join(
                f"{pause(end, millis=end)}{old_pause(end, end / 1e3 + 4e-7).rstrip()}{details}\n"
                f"[{end}.500s] GC(8) Concurrent Sweep 2.000ms\n"
                f"{end}.500: [CMS-concurrent-sweep: 0.002/0.002 secs]\n" for end in (1, 2, 3)))
            self.assertEqual(page.phases(), {"Pause Young": (3, 6), "Concurrent Sweep": (3, 6)})
            self.assertIn("both formats", str(page.data["notes"]))

    def test_runs_in_different_formats_all_count(self) -> None:
        doubled = pause(1) + old_pause(1)
        page = self.page_of(doubled + old_pause(1, 0.1) + old_pause(2, 0.2) + pause(1) + pause(2))
        self.assertEqual(page.phases(), {"Pause Young": (5, 315)})
