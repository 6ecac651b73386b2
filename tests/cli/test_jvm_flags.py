"""Lines of flags that were written for a JVM, and the effects of those that mean something here."""

import re
import resource
import shlex
import signal
import unittest

from programs import SOURCE, collector_flags, report, tenure
from reports import ReportTest
from watched import BOTH_FLAGS, WatchingTest, wait_until

MEGABYTE = 1 << 20
TINY = "run binary-trees --depth 6 --no-hiccups"
TOO_LARGE = "run splay --live-mb 64 -Xmx8m --no-hiccups".split()
IGNORING = "tenure: warning: ignoring JVM options that have no counterpart here: "


def flag_lines() -> dict[str, str]:
    lines = (SOURCE / "tests" / "cli" / "jvm_flag_lines.txt").read_text().splitlines()
    return dict(line.split("|", 1) for line in lines if not line.startswith("#"))


class Lines(ReportTest):
    def test_each_starts_with_at_most_one_list_of_what_is_ignored(self) -> None:
        for name, line in flag_lines().items():
            with self.subTest(name):
                done = self.tenure(*TINY.split(), *shlex.split(line))
                self.assertEqual(done.returncode, 0, done.stderr)
                self.assertLessEqual(done.stderr.count(IGNORING), 1)

    def test_the_warning_is_the_same_from_the_command_line_and_the_environment(self) -> None:
        line = "-server -ea -Dkey='a b' --add-opens a/b=c -XX:MaxInlineLevel=15 -Xlog:jit"
        for done in (self.tenure(*TINY.split(), *shlex.split(line)), tenure(TINY, line)):
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assertEqual(done.stderr, IGNORING + "'-server', '-ea', '-Dkey', '--add-opens', "
                                                     "'-XX:MaxInlineLevel=15', '-Xlog:jit'\n")

    def test_compare_runs_every_collector_on_a_line_that_names_one(self) -> None:
        line = "-server -XX:+UseParNewGC -XX:+UseConcMarkSweepGC -Da=b"
        done = tenure(f"compare gcbench --depth 6 {line}")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn(["Collector", *collector_flags()],
                      [row.split() for row in done.stdout.splitlines()])
        self.assertIn("ignores -XX:+UseParNewGC -XX:+UseConcMarkSweepGC\n", done.stderr)

    def test_the_command_line_is_printed_without_what_is_ignored(self) -> None:
        done = tenure(f"{TINY} -Xms8m -Xmx16m -server -Xmn2m -XX:+PrintCommandLineFlags")
        self.assertEqual(done.stdout.splitlines()[0],
                         "-XX:+UseG1GC -XX:InitialHeapSize=8388608 -XX:MaxHeapSize=16777216 "
                         "-Xms8m -Xmx16m -Xmn2m -XX:+PrintCommandLineFlags")


class Sizes(unittest.TestCase):
    def test_shares_of_memory_replace_the_workloads_size(self) -> None:
        for share in ("MaxRAMPercentage=50", "MaxRAMFraction=2"):
            flags = f"-XX:MaxRAM=1g -XX:{share}"
            for run in (report(f"{TINY} {flags}"), report(TINY, flags)):
                self.assertEqual(run["max_heap_bytes"], 512 * MEGABYTE)
        for flag in ("MaxRAMPercentage=10", "InitialRAMPercentage=0.1", "MinRAMPercentage=50",
                     "MinHeapSize=8m"):
            self.assertEqual(report(f"{TINY} -XX:{flag}")["flags"], [f"-XX:{flag}"])

    def test_a_part_that_does_not_fit_the_workloads_size_is_cut(self) -> None:
        for flag in ("-Xmn1g", "-XX:G1HeapRegionSize=512m"):
            done = tenure(f"{TINY} {flag}")
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assertRegex(done.stderr, f"warning: '{flag}' .* -Xmx raises the limit")

    def test_a_heap_shrinks_from_its_initial_size_to_min_heap_size(self) -> None:
        def committed(flag: str) -> int:
            log = tenure("run fragger --fill-mb 2 --no-hiccups -XX:+UseSerialGC -Xms96m -Xmx96m "
                         f"-Xlog:gc {flag}").stdout
            return int(re.findall(r"Pause Full.*\((\d+)M\)", log)[-1])
        self.assertEqual(committed(""), 96)
        self.assertAlmostEqual(committed("-XX:MinHeapSize=24m"), 24, delta=2)

    def edens(self, flags: str) -> list[int]:
        """The megabytes that each of G1's pauses allows eden, in a heap of 100."""
        log = tenure("run gcbench --depth 16 --no-hiccups -Xms100m -Xmx100m "
                     f"-XX:G1HeapRegionSize=1m -Xlog:gc+heap {flags}").stdout
        return [int(regions) for regions in re.findall(r"Eden regions: .*\((\d+)\)", log)]

    def test_g1_keeps_eden_between_its_percentages(self) -> None:
        self.assertLessEqual(max(self.edens("-XX:G1MaxNewSizePercent=5")), 5)
        # A third of the young generation is the least that two survivor spaces leave.
        self.assertGreaterEqual(
            min(self.edens("-XX:G1NewSizePercent=45 -XX:MaxGCPauseMillis=1")), 15)

    def test_cms_caps_the_young_generation_for_each_worker(self) -> None:
        log = tenure("run gcbench --depth 12 --no-hiccups -Xms96m -Xmx96m -XX:+UseConcMarkSweepGC "
                     "-XX:ParallelGCThreads=2 -XX:CMSYoungGenPerWorker=1m -Xlog:gc+heap").stdout
        sizes = [int(size) for size in re.findall(r"ParNew: \S+\((\d+)K\) Eden", log)]
        self.assertAlmostEqual(min(sizes), 2048, delta=512)


class OutOfMemory(ReportTest):
    def test_exit_comes_after_the_dump_and_the_commands(self) -> None:
        done = self.tenure(*TOO_LARGE, "-XX:+ExitOnOutOfMemoryError",
                           "-XX:+HeapDumpOnOutOfMemoryError", "-XX:HeapDumpPath=full.hprof",
                           "-XX:OnOutOfMemoryError=ls full.hprof",
                           "-XX:OnOutOfMemoryError=test %p = $PPID && echo named")
        self.assertEqual(done.returncode, 3, done.stderr)
        self.assertTrue(done.stdout.endswith("full.hprof\nnamed\n"), done.stdout)
        self.assertIn("tenure: terminating due to OutOfMemory: ", done.stderr)

    def test_a_command_alone_runs_once_and_the_exception_follows(self) -> None:
        done = self.tenure(*TOO_LARGE, "--threads", "3", "-XX:OnOutOfMemoryError=echo full")
        self.assertEqual((done.returncode, done.stdout), (1, "full\n"), done.stderr)
        self.assertIn("Raise -Xmx", done.stderr)

    def test_crash_aborts(self) -> None:
        done = self.tenure(*TOO_LARGE, "-XX:+CrashOnOutOfMemoryError",
                           preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CORE, (0, 0)))
        self.assertEqual(done.returncode, -signal.SIGABRT)
        self.assertIn("aborting due to OutOfMemory", done.stderr)


class RunningProcess(WatchingTest):
    def test_a_heap_that_nothing_collects_is_collected_periodically(self) -> None:
        for sign, pause in (("+", "Pause Young (Concurrent Start)"), ("-", "Pause Full")):
            log = self.directory / f"periodic{sign}.log"
            watched = self.start(f"-XX:G1PeriodicGCInterval=20 -Xlog:gc:{log} "
                                 f"-XX:{sign}G1PeriodicGCInvokesConcurrent")
            wait_until(lambda: log.read_text().count(f"{pause} (G1 Periodic Collection)") >= 2)
            self.assertEqual(watched.finish(), "")

    def test_the_counter_file_and_the_socket_can_be_forbidden(self) -> None:
        self.start(f"{BOTH_FLAGS} -XX:+PerfDisableSharedMem -XX:+DisableAttachMechanism")
        self.assertEqual(list(self.directory.iterdir()), [])
