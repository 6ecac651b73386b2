"""tenure metrics, and Heap::metrics()."""

import fcntl
import os
import re
import shutil
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor

from programs import TENURE, collector_flags
from watched import Watched, WatchingTest, wait_until

# scripts/common.sh puts it in the build folder.
PROMTOOL = shutil.which("promtool", path=f"{TENURE.parent.parent}:{os.environ['PATH']}")
PARCEL_BYTES = 16


def values_in(text: str) -> dict[str, float]:
    series = re.findall(r"^tenure_(.*) (\S+)$", text, re.MULTILINE)
    return {name: float(value) for name, value in series}


def buckets_in(values: dict[str, float]) -> dict[float, float]:
    return {float(name.split('"')[1]): count for name, count in values.items()
            if name.startswith("pause_seconds_bucket")}


def counter_file(counters: dict[str, int | bytes]) -> bytes:
    entries = b""
    for name, value in counters.items():
        kind, data = (b"J", struct.pack("<Q", value)) if isinstance(value, int) else (b"B", value)
        offset = 20 + len(name) + 1
        entries += struct.pack("<IIIc3xI", offset + len(data), 20, 0, kind, offset)
        entries += name.encode() + b"\0" + data
    return b"\xca\xfe\xc0\xc0\1\2\0\1" + struct.pack("<16xII", 32, len(counters)) + entries


class Metrics(WatchingTest):
    def own_text(self, watched: Watched) -> str:
        watched.do(f"metrics {self.directory / 'text'}")
        return (self.directory / "text").read_text()

    def text_of_file(self, counters: dict[str, int | bytes]) -> str:
        """This process plays the one that writes them."""
        self.counters.mkdir(0o755, exist_ok=True)
        with open(self.counters / str(os.getpid()), "wb", buffering=0) as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            file.write(counter_file(counters))
            return self.output("metrics", os.getpid())

    def older_text(self, collector: bytes = b"G1") -> str:
        return self.text_of_file({"tenure.collector": collector, "tenure.heap.allocated": 2**53 + 1,
                                  "tenure.pauses.count": 7, "tenure.pauses.time": 10_020_000_000})

    def assert_histogram_is_whole(self, values: dict[str, float]) -> None:
        buckets = buckets_in(values)
        self.assertEqual(list(buckets), sorted(buckets))
        self.assertEqual(list(buckets.values()), sorted(buckets.values()))
        self.assertEqual(buckets[float("inf")], values["pause_seconds_count"])

    def test_the_function_needs_no_flag_and_has_each_pause_in_its_bucket(self) -> None:
        for name, flag in collector_flags().items():
            with self.subTest(name):
                watched = self.start(flag)
                watched.do("young", "collect")
                values = values_in(self.own_text(watched))
                self.assertEqual(values[f'info{{collector="{name}"}}'], 1)
                self.assertEqual(values["heap_max_bytes"], 32 << 20)
                self.assertEqual(values["allocated_bytes_total"], 10_000 * PARCEL_BYTES)
                self.assertEqual(values['collections_total{generation="old"}'], 1)
                self.assert_histogram_is_whole(values)
                count, longest = values["pause_seconds_count"], values["pause_max_seconds"]
                self.assertEqual((count >= 2, values["checkpoint_max_seconds"] > 0),
                                 (name != "C4", name == "C4"))
                self.assertLessEqual(longest, values["pause_seconds_sum"])
                self.assertLessEqual(values["pause_seconds_sum"], count * longest)
                for bound, within in buckets_in(values).items():
                    self.assertEqual(within == count, bound >= longest, bound)
        self.assertEqual(self.files(), set())

    def test_the_command_prints_what_the_function_returns(self) -> None:
        watched = self.start("-XX:+UsePerfData -XX:+UseSerialGC")
        watched.do("young", "collect")

        def timeless(text: str) -> str:
            return re.sub(r"\ntenure_uptime_seconds .*", "", text)

        wait_until(lambda: timeless(self.output("metrics", watched.pid))
                   == timeless(self.own_text(watched)))
        self.assertIn("\ntenure_pause_seconds_count 2\n", self.output("metrics", watched.pid))

    def test_allocation_does_not_fall_when_a_buffer_is_handed_back(self) -> None:
        watched = self.start("-XX:+UsePerfData -XX:+UseSerialGC")

        def value(name: str) -> float:
            return values_in(self.output("metrics", watched.pid))[name]

        # Another thread's reading counts the whole buffer.
        wait_until(lambda: value("allocated_bytes_total") > 10_000 * PARCEL_BYTES)
        before = value("allocated_bytes_total")
        watched.do("young")
        wait_until(lambda: value("pause_seconds_count") == 1)
        self.assertGreaterEqual(value("allocated_bytes_total"), before)

    def test_readings_during_collections_are_whole_and_never_go_back(self) -> None:
        watched = self.start("-XX:+UsePerfData -XX:+UseSerialGC")
        counts: list[float] = []
        with ThreadPoolExecutor() as pool:
            collecting = pool.submit(watched.do, *["young"] * 500)
            while not counts or not collecting.done():
                values = values_in(self.output("metrics", watched.pid))
                self.assert_histogram_is_whole(values)
                counts.append(values["pause_seconds_count"])
            collecting.result()
        self.assertEqual(counts, sorted(counts))

    def test_scopes(self) -> None:
        watched = self.start()
        watched.do("scopes")
        expected = {"scopes_total": 3, "scope_freed_bytes_total": 3 * 99 * PARCEL_BYTES,
                    "scope_escaped_bytes_total": 3 * PARCEL_BYTES}
        own = values_in(self.own_text(watched))
        self.assertEqual({name: own[name] for name in expected}, expected)
        wait_until(lambda: expected.items()
                   <= values_in(self.output("metrics", watched.pid)).items())

    def test_each_heap_of_a_process_has_its_own(self) -> None:
        watched = self.start("-XX:+UseSerialGC")
        watched.do("young", "make")
        self.assertEqual(values_in(self.own_text(watched))["pause_seconds_count"], 0)
        watched.do("destroy")
        self.assertEqual(values_in(self.own_text(watched))["pause_seconds_count"], 1)

    def test_an_older_librarys_file_gives_what_it_has(self) -> None:
        text = self.older_text()
        self.assertEqual(re.findall("^tenure_(.*)", text, re.MULTILINE), [
            'info{collector="G1"} 1', "allocated_bytes_total 9007199254740993",
            'pause_seconds_bucket{le="+Inf"} 7', "pause_seconds_sum 10.02",
            "pause_seconds_count 7"])

    def test_a_reading_that_mixes_two_samples_still_adds_up(self) -> None:
        values = values_in(self.text_of_file({
            "tenure.collector": b"G1", "tenure.pauses.count": 4, "tenure.pauses.buckets.25000": 2,
            "tenure.pauses.buckets.1000000000": 3, "tenure.pauses.buckets.longer": 1}))
        self.assertEqual(buckets_in(values), {25e-6: 2, 1: 5, float("inf"): 6})
        self.assertEqual(values["pause_seconds_count"], 6)

    def test_labels_are_escaped(self) -> None:
        self.assertIn(r'{collector="a\"\\\n??"} 1', self.older_text(b'a"\\\n\x1b\xff'))

    def test_promtool_accepts_them(self) -> None:
        if PROMTOOL is None:
            self.skipTest("needs promtool, which scripts/test fetches")
        watched = self.start()
        watched.do("young", "scopes")
        for text in (self.own_text(watched), self.output("metrics", watched.pid),
                     self.older_text(b'a"\\\n\x1b\xff')):
            done = subprocess.run([PROMTOOL, "check", "metrics"], input=text, text=True,
                                  capture_output=True)
            self.assertEqual((done.returncode, done.stdout, done.stderr), (0, "", ""))

    def test_no_counters_or_dead_ones_are_an_error(self) -> None:
        self.assert_fails("-XX:+UsePerfData", "metrics", self.start("").pid)
        self.counters.mkdir(0o755)
        (self.counters / str(os.getpid())).write_bytes(counter_file({"tenure.collector": b"G1"}))
        self.assert_fails("a heap that has ended", "metrics", os.getpid())
        self.assert_fails("is not a number from", "metrics", "self", status=2)
