"""tenure cmd, and the listener that it talks to."""

import os
import re
import shutil
import signal
import socket
import stat
import unittest
from pathlib import Path

from programs import collector_flags
from watched import MONITORED, PATIENCE, Watched, WatchingTest


class Commands(WatchingTest):
    def test_every_command_on_every_collector(self) -> None:
        for name, flag in collector_flags().items():
            with self.subTest(name):
                watched = self.start(f"{flag} -XX:+StartAttachListener -XX:+DisableExplicitGC "
                                     f"-Xlog:gc:file={self.directory}/{name}.log")
                pid = watched.pid
                self.assertRegex(self.output("cmd", pid, "GC.run"), r"^Collected: \d+K->156K\n$")
                self.assertRegex(self.output("cmd", pid, "GC.heap_info"),
                                 rf"^{name} heap: used 156K, .* max 32768K\n eden ")
                self.assertRegex(self.output("cmd", pid, "VM.flags"), r"MaxHeapSize += 33554432\n")
                self.assertRegex(self.output("cmd", pid, "GC.class_histogram"),
                                 r"\n +1: +10000 +160000 +Parcel\n")
                dump = self.directory / f"{name} heap.hprof"
                self.assertIn(str(dump), self.output("cmd", pid, "GC.heap_dump", dump.name))
                self.assertRegex(dump.read_bytes(), re.compile(b"^JAVA PROFILE.*Parcel", re.DOTALL))
                self.assertEqual(stat.S_IMODE(dump.stat().st_mode), 0o600)
                self.assertEqual(watched.finish(), "")
                self.assertIn("System.gc()", (self.directory / f"{name}.log").read_text())

    def test_a_dump_that_fails(self) -> None:
        watched = self.start()
        self.assert_fails("No such file", "cmd", watched.pid, "GC.heap_dump", "missing/heap.hprof")
        self.assertEqual(watched.finish(), "")

    def test_bad_arguments(self) -> None:
        pid = self.start().pid
        self.assert_fails("GC.class_histogram", "cmd", pid, "GC.walk", status=2)
        self.assert_fails("needs a FILE", "cmd", pid, "GC.heap_dump", status=2)
        self.assert_fails("takes no FILE", "cmd", pid, "GC.run", "now", status=2)
        self.assert_fails("too long", "cmd", pid, "GC.heap_dump", "x" * 9000)
        self.assert_fails("there is no process", "cmd", 2**31 - 1, "GC.run")
        self.assert_fails("-XX:+StartAttachListener", "cmd", self.start("").pid, "GC.run")

    def test_a_stopped_process_does_not_run_the_command_late(self) -> None:
        watched = self.start()
        watched.process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, watched.pid, os.WSTOPPED)
        self.assert_fails("did not answer", "cmd", watched.pid, "GC.heap_dump", "late.hprof",
                          "--timeout", 0.1)
        watched.process.send_signal(signal.SIGCONT)
        self.assertIn("eden", self.output("cmd", watched.pid, "GC.heap_info"))
        self.assertFalse((self.directory / "late.hprof").exists())

    def test_a_socket_of_another_process_gets_nothing(self) -> None:
        pid = self.start("").pid
        self.sockets.mkdir(0o700)
        with socket.socket(socket.AF_UNIX) as other:
            other.bind(str(self.sockets / str(pid)))
            other.listen()
            self.assert_fails("is not the one that listens", "cmd", pid, "GC.run")
            with other.accept()[0] as connection:
                self.assertEqual(connection.recv(100), b"")


class Listener(WatchingTest):
    def connect(self, watched: Watched, sockets: Path | None = None) -> socket.socket:
        client = socket.socket(socket.AF_UNIX)
        self.addCleanup(client.close)
        client.settimeout(PATIENCE)
        client.connect(str((sockets or self.sockets) / str(watched.pid)))
        return client

    def test_silent_clients_block_nobody(self) -> None:
        watched = self.start()
        silent = [self.connect(watched) for _ in range(20)]
        silent[-1].sendall(b"GC.heap_")
        self.assertIn("eden", self.output("cmd", watched.pid, "GC.heap_info"))
        self.assertEqual(silent[0].recv(100), b"")
        silent[-1].sendall(b"info\0\0")
        self.assertIn(b"eden", silent[-1].recv(1000))
        self.assertEqual(watched.finish(), "")

    def test_a_silent_client_is_dropped(self) -> None:
        self.assertEqual(self.connect(self.start()).recv(100), b"")

    def test_bad_requests(self) -> None:
        watched = self.start()
        for request, reply in [(b"x" * 8192, b"1the request is too long\0"),
                               (b"GC.walk\0\0", b"1unknown command 'GC.walk'\0"),
                               (b"GC.run\0now\0", b"1GC.run takes no file\0")]:
            client = self.connect(watched)
            client.sendall(request)
            self.assertEqual(client.recv(100), reply)

    def test_a_client_that_will_not_read_raises_no_signal(self) -> None:
        watched = self.start()
        client = self.connect(watched)
        client.shutdown(socket.SHUT_RD)
        client.sendall(b"VM.flags\0\0")
        self.assertIn("eden", self.output("cmd", watched.pid, "GC.heap_info"))
        self.assertEqual(watched.finish(), "")

    @unittest.skipUnless(os.geteuid() == 0, "only root can start another user's process")
    def test_even_root_is_another_user(self) -> None:
        self.directory.chmod(0o1777)
        program = Path(shutil.copy(MONITORED, self.directory))
        watched = self.start_without_heap(program=program, user=65534)
        watched.do("make")
        client = self.connect(watched, self.directory / "tenure_65534")
        with self.assertRaises(ConnectionError):
            for _ in range(2):
                client.sendall(b"VM.flags\0\0")
                self.assertEqual(client.recv(100), b"")
