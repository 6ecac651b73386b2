"""What `tenure report` does with several, large, wrong and unwritable files."""

import bz2
import gzip
import lzma
import re
import subprocess
import zipfile
from pathlib import Path

from programs import TENURE
from reports import Page, ReportTest, pause

LOG = pause(1) + pause(2)


class Inputs(ReportTest):
    def test_rotated_files_in_any_order(self) -> None:
        names = [self.write(pause(end), f"gc.log.{number}") for number, end in enumerate([3, 1, 2])]
        page = self.page_from("report", *names, names[0], self.write("", "gc.log"))
        self.assertEqual(page.series("Pauses over time"), {"Young": [(1, 5), (2, 5), (3, 5)]})
        self.assertIn("No GC events in gc.log.", page.data["notes"])

    def test_runs_in_one_file_follow_each_other(self) -> None:
        page = self.page_of(("[0.000s][info][gc] Using Serial\n" + LOG) * 2)
        self.assertEqual([end for end, _ in page.series("Pauses over time")["Young"]], [1, 2, 3, 4])
        self.assertIn("2 runs", str(page.data["notes"]))
        self.assertEqual(page.facts["Allocation"], "16.0 MB/s")

    def test_a_large_log_streams_and_keeps_its_worst_pauses(self) -> None:
        spikes = {1234: 900, 150_001: 700, 299_998: 800}
        log = "x" * (32 << 20) + "".join(pause(i / 10, millis=spikes.get(i, 1 + i % 7))
                                         for i in range(1, 300_001))
        with subprocess.Popen([TENURE, "report", "-", "-o", "page.html"], cwd=self.folder,
                              stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
            assert process.stdin
            process.stdin.write(log.encode())
            status = Path(f"/proc/{process.pid}/status").read_text()
        self.assertLess(int(re.findall(r"VmHWM:\s*(\d+) kB", status)[0]), 16 << 10)
        page = Page(self.folder / "page.html")
        self.assertEqual((page.facts["Pauses"], page.facts["Pause p50"]), ("300000", "4.000 ms"))
        self.assertLessEqual({(i / 10, millis) for i, millis in spikes.items()},
                             set(page.series("Pauses over time")["Young"]))
        self.assertLess(len(page.html), 1_000_000)

    def test_no_events(self) -> None:
        for content in (b"", b"hello\n", bytes(range(256)), LOG[:50].encode()):
            self.assert_fails("no GC events in gc.log: expected", "report", self.write(content),
                              "-o", "page.html")
        self.assertFalse((self.folder / "page.html").exists())
        self.assert_fails("before the first collection", "report", self.write("[0.1s] Using G1\n"))

    def test_unreadable_files_get_the_cause(self) -> None:
        for encoding in ("utf-16", "utf-16-le", "utf-16-be"):
            self.assert_fails("gc.log is in UTF-16", "report", self.write(LOG.encode(encoding)))
        self.assert_fails("cannot read absent.log: No such file", "report", "absent.log")
        self.assert_fails("Is a directory", "report", ".")
        self.assertEqual(self.tenure("report").returncode, 2)

    def test_a_compressed_file_is_named_as_such(self) -> None:
        with zipfile.ZipFile(self.folder / "gc.zip", "w") as archive:
            archive.writestr("gc.log", LOG)
        for advice, content in {"gzip: pipe it from 'zcat'": gzip.compress(LOG.encode()),
                                "bzip2: pipe it from 'bzcat'": bz2.compress(LOG.encode()),
                                "xz: pipe it from 'xzcat'": lzma.compress(LOG.encode()),
                                "zip: pipe it from 'unzip": (self.folder / "gc.zip").read_bytes(),
                                "zstd: pipe it from 'zstdcat'": b"\x28\xb5\x2f\xfd\x24"}.items():
            self.assert_fails(f"gc.log is compressed with {advice}", "report", self.write(content))


class Output(ReportTest):
    def test_it_never_replaces_a_log(self) -> None:
        log = self.write(LOG)
        (self.folder / "link.html").symlink_to(log)
        self.assert_fails("is an input", "report", log, "-o", log)
        self.assert_fails("is an input", "report", log, "-o", "link.html")
        self.assert_fails("not an HTML page", "report", "-o", log, self.write(LOG, "gc.log.0"))
        self.assert_fails("not an HTML page", "compare", "gcbench", "-o", log)
        self.assertEqual((self.folder / log).read_text(), LOG)

    def test_a_failure_to_write_is_reported(self) -> None:
        for path, cause in {"/dev/full": "No space left", "absent/page.html": "No such file",
                            ".": "Is a directory"}.items():
            self.assert_fails(f"cannot write {path}: {cause}", "report", self.write(LOG),
                              "-o", path)
