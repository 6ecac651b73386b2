"""The GC logs: the shapes of their lines, their numbers, and their files."""

import json
import re
import resource
import subprocess
import time
from datetime import datetime, timedelta, timezone
from typing import Any

from programs import TENURE, collector_flags
from reports import ReportTest

WORKLOAD = ("run cache --live-mb 4 --seconds 0.15 --collections 1 --no-hiccups -Xms24m -Xmx24m "
            "-XX:+ExplicitGCInvokesConcurrent").split()
EVERY_PRINT_FLAG = [f"-XX:+Print{name}" for name in (
    "GCDetails", "GCDateStamps", "TenuringDistribution", "GCApplicationStoppedTime",
    "GCApplicationConcurrentTime", "AdaptiveSizePolicy")]

# In a shape, N is a whole number, F one with decimals, and T the stamps of a JDK 8 line.
TIMES = " [Times: user=F sys=F, real=F secs] "
AGES = "\nDesired survivor size N bytes, new threshold N (max N)\n"
STOPPED = "TTotal time for which application threads were stopped: F seconds, " \
          "Stopping threads took: F seconds"
LEGACY_SHAPES = {
    "Serial": ["T[GC (Allocation Failure) T[DefNew" + AGES + "- age N: N bytes, N total",
               ": NK->NK(NK), F secs] NK->NK(NK), F secs]" + TIMES,
               "T[Full GC (System.gc()) T[Tenured: NK->NK(NK), F secs] NK->NK(NK), "
               "[Metaspace: NK->NK(NK)], F secs]" + TIMES],
    "Parallel": ["T[GC (Allocation Failure) " + AGES + "AdaptiveSizeStart: F collection: N ",
                 "[PSYoungGen: NK->NK(NK)] NK->NK(NK), F secs]" + TIMES,
                 "T[Full GC (System.gc()) [PSYoungGen: NK->NK(NK)] [ParOldGen: NK->NK(NK)] "
                 "NK->NK(NK), [Metaspace: NK->NK(NK)], F secs]" + TIMES],
    "CMS": ["T[GC (Allocation Failure) T[ParNew" + AGES + "- age N: N bytes, N total",
            "T[GC (CMS Initial Mark) [1 CMS-initial-mark: NK(NK)] NK(NK), F secs]" + TIMES,
            "T[CMS-concurrent-mark-start]", "T[CMS-concurrent-mark: F/F secs]" + TIMES],
    "G1": ["T[GC pause (System.gc()) (young) (initial-mark)" + AGES[:-1],
           ", F secs]\n   [Parallel Time: F ms, GC Workers: N]",
           "   [Eden: FK(FK)->", "T[GC concurrent-root-region-scan-end, F secs]"],
}

PAUSE = ["[gc,start] GC(N) Pause Young", "[gc,cpu] GC(N) User=Fs Sys=Fs Real=Fs",
         "[gc,init] Heap Max Capacity: 24M", "[gc,metaspace] GC(N) Metaspace: NK(NK)->NK(NK)"]
CYCLE = ["[gc,phases] GC(N) y: Young Generation\n", "[gc,phases] GC(N) y: Concurrent Mark Fms",
         "[gc,phases] GC(N) y: Young Generation NM(N%)->NM(N%) Fs",
         "[gc,phases] GC(N) O: Concurrent Relocate Fms"]
YOUNG = ": NK(NK)->NK(NK) Eden: NK(NK)->NK(NK) From: NK(NK)->NK(NK)"
UNIFIED_SHAPES = {
    "Serial": [*PAUSE, "[gc,heap] GC(N) DefNew" + YOUNG, "[gc,heap] GC(N) Tenured: NK(NK)->NK(NK)",
               "[gc,phases] GC(N) Phase 1: Mark live objects Fms"],
    "Parallel": [*PAUSE, "[gc,heap] GC(N) PSYoungGen" + YOUNG,
                 "[gc,phases,start] GC(N) Compaction Phase"],
    "CMS": [*PAUSE, "[gc,heap] GC(N) ParNew" + YOUNG, "[gc] GC(N) Concurrent Mark Fms"],
    "G1": [*PAUSE, "[gc,phases] GC(N)   Evacuate Collection Set: Fms",
           "[gc,heap] GC(N) Eden regions: N->N(N)", "[gc,heap] GC(N) Old regions: N->N",
           "[gc,marking] GC(N) Concurrent Mark Fms"],
    "ZGC": [*CYCLE, "[gc,phases] GC(N) Y: Pause Mark Start (Major) Fms"],
    "C4": [*CYCLE, "[gc] GC(N) Longest Checkpoint Fms, Longest Stall Fms"],
}


def pattern_of(shape: str) -> str:
    pattern = re.escape(shape).replace(r"age\ N:\ N\ bytes,\ N", r"age +N: +N bytes, +N")
    pattern = re.sub(r"T(?=\\\[|Total)", lambda _: r"\d{4}-[-\dT:.+]{23}: \d+\.\d{3}: ", pattern)
    pattern = re.sub(r"N(?![a-z])", lambda _: r"\d+", pattern)
    return re.sub(r"F(?![a-z]{2}[a-z]|ull)", lambda _: r"\d+\.\d+", pattern)


class LogTest(ReportTest):
    def run_with(self, *flags: str, **options: Any) -> Any:
        done = self.tenure(*WORKLOAD, "--json", *flags, **options)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.errors = done.stderr
        return json.loads(done.stdout)

    def text_of(self, name: str) -> str:
        return (self.folder / name).read_text()

    def assert_shapes(self, shapes: list[str], log: str) -> None:
        for shape in shapes:
            self.assertRegex(log, pattern_of(shape))


class Formats(LogTest):
    def test_each_collector_in_each_format(self) -> None:
        for name, flag in collector_flags().items():
            with self.subTest(name):
                self.run_with(flag, f"-Xlog:gc*:{name}.log", f"-Xloggc:{name}.8", *EVERY_PRINT_FLAG)
                unified = self.text_of(f"{name}.log")
                self.assert_shapes(UNIFIED_SHAPES[name], re.sub(r" +\]", "]", unified))
                times = [float(stamp) for stamp in re.findall(r"^\[([\d.]+)s *\]", unified, re.M)]
                self.assertEqual(times, sorted(times))
                if name in LEGACY_SHAPES:
                    self.assert_shapes([*LEGACY_SHAPES[name], STOPPED], self.text_of(f"{name}.8"))
                    self.assertIn(flag, self.text_of(f"{name}.8").splitlines()[0])
                else:
                    self.assertEqual(len(self.text_of(f"{name}.8")), len(unified))

    def test_both_formats_tell_the_report_the_same(self) -> None:
        for name in LEGACY_SHAPES:
            for details in (EVERY_PRINT_FLAG, EVERY_PRINT_FLAG[:0]):
                with self.subTest(name, details=bool(details)):
                    self.run_with(collector_flags()[name], "-Xlog:gc:new.log", "-Xloggc:old.log",
                                  *details)
                    new, old = (self.page_from("report", log) for log in ("new.log", "old.log"))
                    # With details, a failed promotion and its full pause are one line.
                    joined = self.text_of("old.log").count("ParNew (promotion failed)")
                    self.assertEqual(int(new.facts["Pauses"]), int(old.facts["Pauses"]) + joined)

    def test_the_generations_add_up_to_the_heap(self) -> None:
        self.run_with("-XX:+UseSerialGC", "-Xlog:gc,gc+heap,gc+age=trace:gc.log:none")
        pauses = re.findall(r"((?:GC\(\d+\) - age.*\n)*)"
                            r"GC\(\d+\) DefNew: .*?->(\d+)K.*->(\d+)K\S*\n"
                            r".*Tenured: .*->(\d+)K.*\n.*Pause Young.*->(\d+)M",
                            self.text_of("gc.log"))
        self.assertGreater(len(pauses), 3)
        for ages, young, survivors, old, heap in pauses:
            self.assertAlmostEqual((int(young) + int(old)) // 1024, int(heap), delta=1)
            self.assertEqual(int(re.findall(r"(\d+) total", ages)[-1]) // 1024, int(survivors))

    def test_decorators(self) -> None:
        started = time.monotonic_ns()
        self.run_with("-Xlog:gc:all.log:tg,l,ti,p,hn,un,tn,um,tm,u,utc,t", "-Xlog:gc:bare.log:none",
                      "-Xlog:safepoint:stops.log")
        parts = re.findall(r"\[(.*?) *\]", self.text_of("all.log").splitlines()[0])
        self.assertEqual(len(parts), 12)
        for stamp in parts[:2]:
            age = datetime.now(timezone.utc) - datetime.strptime(stamp, "%Y-%m-%dT%H:%M:%S.%f%z")
            self.assertLess(abs(age), timedelta(minutes=10))
        self.assertRegex(" ".join(parts[2:]),
                         r"^\d\.\d{3}s \d+ms \d+ms \d+ns \d+ns \S+ \d+ \d+ info gc$")
        self.assertTrue(started < int(parts[5].removesuffix("ns")) < time.monotonic_ns())
        self.assertTrue(self.text_of("bare.log").startswith("Using G1\nGC(0) Pause Young"))
        self.assertIn("Reaching safepoint", self.text_of("stops.log"))

    def test_mistakes_name_their_cause(self) -> None:
        for flag, cause in {"-Xlog:gc+hep": "the nearest is -Xlog:heap",
                            "-Xlog:gc=loud": "unknown level 'loud'",
                            "-Xlog:gc::uptim": "the nearest is uptime",
                            "-Xlog:gc:a.log::filecount=x": "needs a filecount",
                            "-Xlog:gc:stdout::filecount=2": "names no file",
                            "-Xlog:gc:absent/a.log": "No such file",
                            "-Xloggc:": "lacks its value"}.items():
            done = self.tenure(*WORKLOAD, flag)
            self.assertEqual(done.returncode, 2, flag)
            self.assertIn(cause, done.stderr)

    def test_verbose_gc_beside_the_flags_of_jdk_8_logs_each_pause_once(self) -> None:
        self.run_with("-verbose:gc", "-XX:+PrintGCDetails")
        self.assertIn("[GC pause", self.errors)
        self.assertNotIn("Pause Young", self.errors)
        self.run_with("-verbose:gc", "-Xloggc:gc.log")
        self.assertEqual(self.errors, "")

    def test_the_heap_is_shown_around_each_pause_that_moves_objects(self) -> None:
        for name in LEGACY_SHAPES:
            with self.subTest(name):
                self.run_with(collector_flags()[name], "-XX:+PrintHeapAtGC", "-Xloggc:old.log",
                              "-Xlog:gc:new.log")
                used = r"invocations=(\d+) .*\n .* total \d+K, used (\d+)K\n(?: .*\n)+"
                pauses = re.findall(rf"\{{Heap before GC {used}.*secs\]\nHeap after GC {used}\}}",
                                    self.text_of("old.log"))
                self.assertEqual(len(pauses),
                                 len(re.findall("Pause (Young|Full)", self.text_of("new.log"))))
                self.assertEqual((pauses[0][0], pauses[0][2]), ("0", "1"))
                self.assertTrue(any(int(pause[1]) > int(pause[3]) for pause in pauses))
                new, old = (self.page_from("report", log) for log in ("new.log", "old.log"))
                self.assertEqual(new.facts["Pauses"], old.facts["Pauses"])

    def test_the_desired_survivor_size_follows_its_flag(self) -> None:
        self.run_with("-XX:+UseSerialGC", "-Xmn10m", "-XX:TargetSurvivorRatio=25",
                      "-XX:+PrintTenuringDistribution", "-Xlog:gc+age=debug")
        self.assertEqual(re.findall(r"Desired survivor size (\d+)", self.errors)[:2],
                         [str(1 << 18)] * 2)


class OtherTools(LogTest):
    """What GCToolKit's parsers need of a line, or of the order of lines."""

    def log_of_whole_cycles(self, *flags: str) -> str:
        done = self.tenure(*"run fragger --fill-mb 1 --no-hiccups -Xms64m".split(),
                           "-XX:+ExplicitGCInvokesConcurrent", *flags)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def test_each_concurrent_phase_of_cms_ends_with_processor_times(self) -> None:
        log = self.log_of_whole_cycles("-XX:+UseConcMarkSweepGC", "-Xlog:gc,gc+cpu::none")
        ends = re.findall(r"(GC\(\d+\)) Concurrent ([\w ]+) [\d.]+ms\n(.*)", log)
        self.assertEqual({phase for _, phase, _ in ends},
                         {"Mark", "Preclean", "Abortable Preclean", "Sweep", "Reset"})
        for number, _, following in ends:
            self.assertTrue(following.startswith(f"{number} User="), following)

    def test_g1s_remark_has_three_parts_in_the_format_of_jdk_8(self) -> None:
        log = self.log_of_whole_cycles("-XX:+PrintGCTimeStamps", *EVERY_PRINT_FLAG)
        self.assert_shapes(["T[GC remark T[Finalize Marking, F secs] T[GC ref-proc, F secs] "
                            "T[Unloading, F secs], F secs]"], log)

    def test_a_region_size_is_always_in_megabytes(self) -> None:
        for size, text in (("64k", "0.0625M"), ("2m", "2M")):
            self.run_with(f"-XX:G1HeapRegionSize={size}", "-Xlog:gc+init")
            self.assertIn(f"Heap Region Size: {text}\n", self.errors)


class Files(LogTest):
    def rotate_as_jdk_8(self, count: int, *flags: str) -> list[str]:
        """Logs enough collections for several files, and returns their names."""
        done = self.tenure(*"run gcbench --depth 10 --no-hiccups -Xms24m -Xmx24m".split(),
                           "-XX:GCStressInterval=1000", "-Xloggc:gc.log", *EVERY_PRINT_FLAG, *flags,
                           "-XX:+UseGCLogFileRotation", f"-XX:NumberOfGCLogFiles={count}",
                           "-XX:GCLogFileSize=8k")
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return sorted(log.name for log in self.folder.glob("gc.log*"))

    def test_the_rotation_of_jdk_8_goes_round_its_numbers(self) -> None:
        # It must fill over three files. How much G1 would log depends on how many cycles end.
        names = self.rotate_as_jdk_8(3, "-XX:+UseSerialGC", "-XX:GCStressInterval=200")
        self.assertEqual([name.removesuffix(".current") for name in names],
                         ["gc.log.0", "gc.log.1", "gc.log.2"])
        self.assertEqual(sum(name.endswith(".current") for name in names), 1)
        for name in names:
            text = self.text_of(name)
            self.assertRegex(text, rf"^[-\d :]+ GC log file created {name[:8]}\nCommandLine flags:")
            self.assertEqual(text.endswith(f"Saved as {name}\n"), not name.endswith(".current"))
            self.assertLess(len(text), 10_000)

    def test_the_report_reads_those_files_as_one_log(self) -> None:
        names = self.rotate_as_jdk_8(100, "-XX:+UseSerialGC", "-Xlog:gc:new.log")
        self.assertGreater(len(names), 1)
        self.assertEqual(self.page_from("report", *names).facts["Pauses"],
                         self.page_from("report", "new.log").facts["Pauses"])

    def test_one_file_is_begun_again_under_its_own_name(self) -> None:
        self.assertEqual(self.rotate_as_jdk_8(1), ["gc.log"])
        self.assertLess(len(self.text_of("gc.log")), 10_000)

    def test_those_flags_rotate_the_unified_log_that_they_give_zgc(self) -> None:
        self.assertIn("gc.log.0", self.rotate_as_jdk_8(100, "-XX:+UseZGC"))

    def test_rotation_keeps_the_newest_whole_lines(self) -> None:
        self.run_with("-Xmn1m", "-Xlog:gc:gc.log:none:filecount=3,filesize=512")
        logs = sorted(self.folder.iterdir())
        self.assertEqual([log.name for log in logs], ["gc.log", "gc.log.0", "gc.log.1", "gc.log.2"])
        for log in logs:
            self.assertRegex(log.read_text(), r"^(GC\(\d+\) .*\n)+$")
            self.assertLess(log.stat().st_size, 512 + 200)

    def test_an_earlier_log_is_archived(self) -> None:
        self.write("earlier\n", "my gc.log")
        self.run_with('-Xlog:gc:"my gc.log"', "-Xlog:gc:pid-%p.log")
        self.assertEqual(self.text_of("my gc.log.0"), "earlier\n")
        self.assertEqual(len(list(self.folder.glob("pid-[0-9]*.log"))), 1)

    def assert_one_warning(self, cause: str, errors: str) -> None:
        self.assertRegex(errors, f"^tenure: warning: the log to '.*' ends here: {cause}\n$")

    def test_a_full_disk_or_a_size_limit_gives_one_warning(self) -> None:
        for flag in ("-Xlog:gc*:/dev/full", "-Xloggc:/dev/full"):
            self.run_with(flag)
            self.assert_one_warning("No space left on device", self.errors)
        self.run_with("-Xlog:gc*:gc.log",
                      preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))
        self.assert_one_warning("File too large", self.errors)

    def test_a_closed_pipe_gives_one_warning(self) -> None:
        script = 'exec 3> >(:); wait $!; "$@" -Xlog:gc:stderr 2>&3 && echo survived'
        done = subprocess.run(["bash", "-c", script, "-", str(TENURE), *WORKLOAD],
                              capture_output=True, text=True)
        self.assertTrue(done.stdout.endswith("survived\n"), done.stderr)
        script = '"$@" -Xmn1m -Xlog:gc*:/dev/fd/3 3> >(head -c 1 >/dev/null)'
        done = subprocess.run(["bash", "-c", script, "-", str(TENURE), *WORKLOAD],
                              capture_output=True, text=True)
        self.assertEqual(done.returncode, 0)
        self.assert_one_warning("Broken pipe", done.stderr)
