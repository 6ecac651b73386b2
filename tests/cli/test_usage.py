"""Help, the flag reference, and what bad input gets."""

import re
import unittest

from programs import SOURCE, collector_flags, report, tenure

WORKLOADS = ["binary-trees", "gcbench", "splay", "persistent-map", "window", "cache", "fragger"]


class Help(unittest.TestCase):
    def test_version(self) -> None:
        self.assertRegex(tenure("--version").stdout, r"^tenure \d+\.\d+\.\d+\n$")

    def test_no_command_shows_the_commands_and_fails(self) -> None:
        done = tenure("")
        self.assertEqual(done.returncode, 2)
        for command in ("run", "compare", "report", "flags"):
            self.assertRegex(done.stderr, rf"\n  {command} ")

    def test_help_names_the_workloads_and_their_limits(self) -> None:
        for workload in WORKLOADS:
            self.assertIn(workload, tenure("run --help").stdout)
        self.assertIn("6 to 26; default 20", tenure("compare gcbench --help").stdout)

    def test_both_forms_of_the_reference_have_every_flag(self) -> None:
        rows = re.findall(r"^\| `(.*?)` \|", tenure("flags --markdown").stdout, re.MULTILINE)
        plain = tenure("flags").stdout.splitlines()
        self.assertLessEqual(set(collector_flags().values()), set(rows))
        for flag in rows:
            self.assertIn(flag.replace("\\|", "|"), plain)

    def test_the_manual_names_every_option_and_key(self) -> None:
        manual = (SOURCE / "docs" / "command.md").read_text()
        helps = "".join(tenure(f"run {workload} --help").stdout for workload in ["", *WORKLOADS])
        helps += tenure("report --help").stdout + tenure("compare --help").stdout
        for option in re.findall(r"--[a-z-]+", helps):
            self.assertIn(f"`{option}", manual)
        cache = report("run cache --live-mb 1 --seconds 0.01")
        for key in cache | report("run fragger --fill-mb 1"):
            self.assertIn(f"`{key}`", manual)


class BadInput(unittest.TestCase):
    def refused(self, arguments: str, cause: str, options: str = "") -> None:
        with self.subTest(arguments):
            done = tenure(arguments, options)
            self.assertEqual((done.returncode, done.stdout), (2, ""), done.stderr)
            self.assertIn(cause, done.stderr)

    def test_unknown_words(self) -> None:
        self.refused("walk", "walk")
        self.refused("run", "no workload given: choose from " + ", ".join(WORKLOADS))
        self.refused("run trees", "unknown workload 'trees'")
        self.refused("run splay cache", "unexpected 'cache'")
        self.refused("run splay --depth 8", "unexpected '--depth'")
        self.refused("run --threads 2 splay", "its own options after its name")
        self.refused("flags -Xmx1g", "-Xmx1g")

    def test_sizes_out_of_range(self) -> None:
        for depth in ("5", "27", "-1", "7.5", "deep", "99999999999999999999"):
            self.refused(f"run gcbench --depth={depth}", "not a whole number from 6 to 26")
        self.refused("run splay --threads 0", "--threads")
        self.refused("run window --live-mb 0", "--live-mb")
        self.refused("run persistent-map --operations 0", "--operations")
        self.refused("run cache --seconds nan", "--seconds")
        self.refused("run cache --rate 10000000 --seconds 11", "at most 100000000 requests")

    def test_bad_heap_flags(self) -> None:
        self.refused("run splay -XX:+UseSerailGC", "UseSerialGC")
        self.refused("compare splay -XX:+NoSuchFlag", "NoSuchFlag")
        self.refused("run splay -Xmx1q", "-Xmx1q")
        self.refused("run splay", "NoSuchFlag", options="-XX:+NoSuchFlag")

    def test_compare_takes_no_collector_from_the_environment(self) -> None:
        self.refused("compare gcbench --depth 6", "TENURE_OPTIONS", options="-XX:+UseSerialGC")

    def test_a_full_heap_ends_every_thread(self) -> None:
        for workload in ("splay", "splay --threads 3", "cache --collections 1"):
            with self.subTest(workload):
                done = tenure(f"run {workload} --live-mb 64 -Xmx16m")
                self.assertEqual((done.returncode, done.stdout), (1, ""), done.stderr)
                self.assertIn("Raise -Xmx", done.stderr)
