"""How the counter file and the socket come and go."""

import fcntl
import os
import resource
import stat
import unittest

from watched import BOTH_FLAGS, Watched, WatchingTest, wait_until


class ProcessFiles(WatchingTest):
    def assert_goes_on_without(self, watched: Watched, cause: str, warnings: int = 2) -> None:
        watched.do("make", "collect", "destroy", "make")
        lines = watched.finish().splitlines()
        self.assertEqual(len(lines), warnings, lines)
        for line in lines:
            self.assertRegex(line, f"^tenure: warning: going on without -XX:.*{cause}")

    def test_there_are_none_by_default(self) -> None:
        self.start("")
        self.assertEqual(list(self.directory.iterdir()), [])

    def test_only_the_user_has_access(self) -> None:
        watched = self.start_without_heap(BOTH_FLAGS, umask=0)
        watched.do("make")
        for path in self.files_of(watched):
            self.assertEqual(stat.S_IMODE(path.stat().st_mode), 0o600)
        self.assertEqual(stat.S_IMODE(self.sockets.stat().st_mode), 0o700)
        self.assertEqual(stat.S_IMODE(self.counters.stat().st_mode), 0o755)

    def test_they_go_with_the_heap_and_at_exit_but_not_with_a_child(self) -> None:
        watched = self.start()
        watched.do("destroy")
        self.assertEqual(self.files(), set())
        watched.do("make", "fork")
        self.assertEqual(self.files(), self.files_of(watched))
        self.assertEqual(watched.finish("exit"), "")
        self.assertEqual(self.files(), set())

    def test_the_first_heap_keeps_them(self) -> None:
        watched = self.start()
        watched.do("make", "collect", "destroy")
        self.assertIn("0 young, 0 old", self.output("top", watched.pid, "-n", 1))
        self.assertIn("eden", self.output("cmd", watched.pid, "GC.heap_info"))
        self.assert_goes_on_without(watched, "another heap of this process")

    def test_links_in_their_place_are_not_followed(self) -> None:
        precious = self.directory / "precious"
        precious.write_text("kept")
        for symbolic in (True, False):
            watched = self.start_without_heap()
            for path in self.files_of(watched):
                path.parent.mkdir(0o700, exist_ok=True)
                if symbolic:
                    path.symlink_to(precious)
                else:
                    path.hardlink_to(precious)
            watched.do("make")
            self.assertIn(str(watched.pid), self.output("ps"))
            self.assertIn("eden", self.output("cmd", watched.pid, "GC.heap_info"))
            self.assertEqual((watched.finish(), precious.read_text()), ("", "kept"))

    def test_a_link_for_a_directory_is_not_followed(self) -> None:
        (self.directory / "target").mkdir(0o700)
        self.counters.symlink_to("target")
        self.sockets.symlink_to("target")
        watched = self.start()
        self.assertEqual(self.files(), set())
        self.assert_fails("is a symbolic link", "ps")
        self.assert_fails("is a symbolic link", "cmd", watched.pid, "GC.run")
        self.assert_goes_on_without(watched, "is a symbolic link")

    def test_a_directory_that_others_can_write_is_not_used(self) -> None:
        for directory in (self.counters, self.sockets):
            directory.mkdir()
            directory.chmod(0o777)
        self.assert_goes_on_without(self.start(), "is writable by other users")

    @unittest.skipUnless(os.geteuid() == 0, "only root can give a directory away")
    def test_another_users_directory_is_not_used(self) -> None:
        for directory in (self.counters, self.sockets):
            directory.mkdir(0o755)
            os.chown(directory, 65534, 65534)
        self.assert_goes_on_without(self.start(), "belongs to another user")

    def test_a_missing_parent_directory(self) -> None:
        self.environment["TENURE_RUNTIME_DIR"] += "/missing"
        self.assert_goes_on_without(self.start(), "No such file")

    def test_another_programs_counters_are_left_alone(self) -> None:
        watched = self.start_without_heap("-XX:+UsePerfData")
        self.counters.mkdir(0o755)
        path = self.counters / str(watched.pid)
        with path.open("w") as held:
            fcntl.flock(held, fcntl.LOCK_EX)
            self.assert_goes_on_without(watched, "another program has", warnings=1)
        self.assertEqual(path.read_bytes(), b"")

    def test_no_room_for_the_counters_at_the_start_or_later(self) -> None:
        for heaps in (0, 1):
            watched = self.start_without_heap("-XX:+UsePerfData")
            watched.do(*["make"] * heaps)
            resource.prlimit(watched.pid, resource.RLIMIT_FSIZE, (100, 100))
            wait_until(lambda: not self.files())
            watched.do(*["destroy"] * heaps)
            self.assert_goes_on_without(watched, "File too large", warnings=1)

    def test_counters_that_are_cut_short_come_back(self) -> None:
        watched = self.start()
        os.truncate(self.counters / str(watched.pid), 0)
        wait_until(lambda: str(watched.pid) in self.output("ps"))
        self.assertEqual(watched.finish(), "")
