"""tenure ps and tenure top."""

import fcntl
import os
import re
import select
import signal
import struct
import subprocess
import termios
from collections.abc import Callable

from programs import SOURCE, TENURE, collector_flags
from watched import PATIENCE, Watched, WatchingTest, wait_until


class PlainText(WatchingTest):
    def frame_with(self, text: str, watched: Watched) -> str:
        wait_until(lambda: text in self.output("top", watched.pid, "-n", 1))
        return self.output("top", watched.pid, "-n", 1)

    def test_every_collector(self) -> None:
        for name, flag in collector_flags().items():
            with self.subTest(name):
                watched = self.start(f"-XX:+UsePerfData {flag}")
                watched.do("young")
                self.frame_with("1 young, 0 old; last cause: System.gc()", watched)
                frame = self.frame_with("Checkpoint" if name == "C4" else " Pause ", watched)
                self.assertRegex(frame, r"\nHeap .* kB of 32.0 MB\n")
                self.assertRegex(frame, r"\nAllocation [1-9].*B/s, 156\.\d kB in all")
                ageless = name in ("ZGC", "C4")
                self.assertRegex(frame, "keeps none" if ageless else r"\n +1 \[#+\] +156\.\d kB")
                self.assertRegex(self.output("ps"), rf"\n *{watched.pid} +{name} .* 32.0 MB ")

    def test_rates_cover_the_time_between_frames(self) -> None:
        watched = self.start()
        watched.do("young")
        self.frame_with("Pause Young", watched)

        def rates() -> list[str]:
            frames = self.output("top", watched.pid, "-n", 3, "-d", 0.05)
            return re.findall(r"Allocation (.*)/s", frames)

        first, _, _ = rates()
        self.assertNotEqual(first, "0 B")
        wait_until(lambda: rates()[-1] == "0 B")

    def test_it_ends_with_the_process(self) -> None:
        endings: list[Callable[[Watched], object]] = [Watched.finish, lambda it: it.process.kill()]
        for end in endings:
            watched = self.start()
            with subprocess.Popen([TENURE, "top", str(watched.pid), "-d", "3600"], text=True,
                                  stdout=subprocess.PIPE, env=self.environment) as top:
                assert top.stdout
                self.assertIn(str(watched.pid), top.stdout.readline())
                end(watched)
                self.assertIn("has ended", top.stdout.read())
            self.assertEqual(top.returncode, 0)
            self.assertEqual(len(self.output("ps").splitlines()), 1)

    def test_a_command_line_stays_text(self) -> None:
        watched = self.start("-XX:+UsePerfData", "\x1b[2J\n\x9b\udcff{}", "long" * 1000)
        for shown in (self.output("ps"), self.output("top", watched.pid, "-n", 1)):
            self.assertIn(r"\x1b[2J\n\x9b\xff{} longlong", shown)

    def test_a_file_that_is_not_a_live_heaps(self) -> None:
        good = (self.counters / str(self.start().pid)).read_bytes()
        bystander = self.start("")
        self.assert_fails("-XX:+UsePerfData", "top", bystander.pid)

        def patched(offset: int, number: int) -> bytes:
            return good[:offset] + struct.pack("I", number) + good[offset + 4:]

        path = self.counters / str(bystander.pid)
        damaged = [good[:100], patched(24, 2**31), patched(28, 2**32 - 1), patched(32, 0),
                   patched(32, 2**31), patched(36, 2**31), patched(48, 2**31)]
        for content, cause in [(b"", "is not a counter file"), (b"text" * 99, "not a counter file"),
                               (good[:5] + b"\x09" + good[6:], "does not know"),
                               (good.replace(b"tenure.", b"others."), "use jstat"),
                               (good, "a heap that has ended"),
                               *[(content, f"{path} is damaged") for content in damaged]]:
            path.write_bytes(content)
            self.assert_fails(cause, "top", bystander.pid)
            self.assertEqual(len(self.output("ps").splitlines()), 2)
        path.unlink()
        os.mkfifo(path)
        self.assert_fails("not a regular file", "top", bystander.pid)

    def test_bad_arguments(self) -> None:
        self.assert_fails("there is no process", "top", 2**31 - 1)
        for arguments in (["0"], ["self"], ["1", "-d", "nan"], ["1", "-n", "0"]):
            self.assert_fails("is not a number from", "top", *arguments, status=2)

    def test_the_manual_names_every_option(self) -> None:
        manual = (SOURCE / "docs" / "monitoring.md").read_text()
        helps = self.output("top", "--help") + self.output("cmd", "--help")
        options = re.findall(r"^  (?:-\w,)?(--[a-z]+)", helps, re.MULTILINE)
        self.assertIn("--timeout", options)
        for option in set(options) - {"--help"}:
            self.assertIn(f"`{option}", manual)


class OnATerminal(WatchingTest):
    def setUp(self) -> None:
        super().setUp()
        self.screen, self.terminal = os.openpty()
        self.addCleanup(os.close, self.screen)
        self.addCleanup(os.close, self.terminal)
        fcntl.ioctl(self.terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))

    def read_until(self, text: bytes) -> bytes:
        shown = b""
        while text not in shown:
            self.assertTrue(select.select([self.screen], [], [], PATIENCE)[0], shown)
            shown += os.read(self.screen, 4096)
        return shown

    def start_top(self, watched: Watched, kind: str) -> subprocess.Popen[bytes]:
        top = subprocess.Popen([TENURE, "top", str(watched.pid)], stdin=self.terminal,
                               stdout=self.terminal, env={**self.environment, "TERM": kind})
        self.addCleanup(top.wait)
        self.addCleanup(top.kill)
        return top

    def test_it_is_restored_however_top_ends(self) -> None:
        watched = self.start()
        modes = termios.tcgetattr(self.terminal)
        endings: list[tuple[Callable[[subprocess.Popen[bytes]], object], int]] = [
            (lambda top: os.write(self.screen, b"q"), 0),
            (lambda top: top.terminate(), -signal.SIGTERM),
            (lambda top: watched.finish(), 0)]
        for end, status in endings:
            top = self.start_top(watched, "xterm")
            self.assertIn(b"\x1b[?1049h", self.read_until(b"Ages"))
            self.assertNotEqual(termios.tcgetattr(self.terminal), modes)
            end(top)
            self.read_until(b"\x1b[?1049l")
            self.assertEqual(top.wait(PATIENCE), status)
            self.assertEqual(termios.tcgetattr(self.terminal), modes)

    def test_one_without_a_cursor_gets_plain_text(self) -> None:
        for kind in ("dumb", "unheard-of"):
            watched = self.start()
            top = self.start_top(watched, kind)
            shown = self.read_until(b"Ages")
            watched.finish()
            self.assertNotIn(b"\x1b", shown + self.read_until(b"has ended"))
            self.assertEqual(top.wait(PATIENCE), 0)
