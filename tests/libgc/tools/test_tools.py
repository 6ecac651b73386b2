"""Tenure's flags, logs and tools, on an unchanged Boehm program."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

TENURE = os.environ["TENURE"]
CLIENT = os.environ["CLIENT"]


def run(*words: str | Path, **variables: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(words, env=os.environ | variables, stdin=subprocess.DEVNULL,
                          capture_output=True, text=True, timeout=120)


def run_client(*flags: str, **variables: str) -> subprocess.CompletedProcess[str]:
    return run(TENURE, "exec", *flags, CLIENT, **variables)


class Flags(unittest.TestCase):
    def test_it_is_silent_without_any(self) -> None:
        result = run_client()
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertRegex(result.stdout, r"^collections [1-9]\d*\n$")

    def test_a_bad_one_ends_the_program_with_its_cause(self) -> None:
        result = run_client("-Xmx12q")
        self.assertEqual(result.returncode, 1)
        self.assertIn("tenure: in TENURE_OPTIONS, '-Xmx12q' has a bad value", result.stderr)

    def test_one_that_does_not_apply_gets_a_warning(self) -> None:
        result = run_client("-XX:+UseZGC", "-Xmn8m")
        self.assertEqual(result.returncode, 0)
        self.assertIn("'-XX:+UseZGC' does not apply to Tenure's libgc", result.stderr)
        self.assertIn("'-Xmn8m' does not apply to Tenure's libgc", result.stderr)

    def test_either_limit_is_obeyed(self) -> None:
        for result in run_client("-Xmx4m"), run_client(GC_MAXIMUM_HEAP_SIZE="4M"):
            self.assertEqual(result.returncode, 3)
            self.assertIn("out of memory, with a heap limit of 4 MB", result.stderr)

    def test_either_initial_size_puts_collections_off(self) -> None:
        for result in run_client("-Xms200m"), run_client(GC_INITIAL_HEAP_SIZE="200m"):
            self.assertEqual(result.stdout, "collections 1\n")

    def test_boehms_variables(self) -> None:
        self.assertEqual(run_client(GC_DONT_GC="1").stdout, "collections 0\n")
        self.assertIn("Pause Full (System.gc())", run_client(GC_PRINT_STATS="1").stderr)
        self.assertIn("CPUs: ", run_client("-Xlog:gc*", GC_NPROCS="3").stdout)
        self.assertIn("Parallel Workers: 3", run_client("-Xlog:gc*", GC_MARKERS="3").stdout)
        self.assertIn("GC_FIND_LEAK has no effect", run_client(GC_FIND_LEAK="1").stderr)
        self.assertIn("GC_FREE_SPACE_DIVISOR='1,5' is ignored",
                      run_client(GC_FREE_SPACE_DIVISOR="1,5").stderr)


class Tools(unittest.TestCase):
    def test_the_report_finds_every_pause_of_both_formats(self) -> None:
        for flags, pause in ((["-Xlog:gc*:file={}"], r"Pause .*ms$"),
                             (["-XX:+PrintGCDetails", "-Xloggc:{}"], r"\[(Full )?GC \(")):
            with self.subTest(flags), tempfile.TemporaryDirectory() as folder:
                log = Path(folder) / "gc.log"
                self.assertEqual(run_client(*(flag.format(log) for flag in flags)).returncode, 0)
                count = len(re.findall(pause, log.read_text(), re.MULTILINE))
                self.assertGreater(count, 3)
                report = run(TENURE, "report", log)
                self.assertEqual(report.returncode, 0, report.stderr)
                self.assertRegex(report.stdout, rf"(?i)pauses\D+{count}\b")

    def test_jstat_top_and_metrics_see_it(self) -> None:
        with subprocess.Popen([TENURE, "exec", "-XX:+UsePerfData", CLIENT], text=True,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE) as client:
            assert client.stdout is not None
            client.stdout.readline()
            # The counters are written every 50 ms.
            names, *rows = run("jstat", "-gc", str(client.pid), "200", "2").stdout.splitlines()
            columns = dict(zip(names.split(), rows[-1].split()))
            self.assertGreater(float(columns["OU"]), 10_000)
            self.assertGreater(int(columns["FGC"]), 0)
            self.assertIn("System.gc()", run(TENURE, "top", str(client.pid), "-n", "1").stdout)
            metrics = run(TENURE, "metrics", str(client.pid)).stdout
            count = int(re.findall(r"\ntenure_pause_seconds_count (\d+)", metrics)[0])
            self.assertGreaterEqual(count, int(columns["FGC"]) + int(columns["CGC"]))
