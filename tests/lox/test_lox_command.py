"""The command line, the flags, and what the heap keeps."""

import json
import tempfile
import unittest

from interpreter import COLLECTORS, RUNTIME_ERROR, Outcome, lox, run

GROW = """
class Link { init(next) { this.next = next; } }
fun chain(length) {
  var head;
  for (var i = 0; i < length; i = i + 1) head = Link(head);
  return head;
}
"""


class Command(unittest.TestCase):
    def test_usage(self) -> None:
        usage = Outcome(64, [], ["Usage: tenure-lox [--stats] SCRIPT"])
        self.assertEqual(lox(), usage)
        self.assertEqual(lox("one.lox", "two.lox"), usage)

    def test_files_that_cannot_be_read(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            self.assertEqual(lox(f"{folder}/a"),
                             Outcome(74, [], [f'Could not open file "{folder}/a".']))
            self.assertEqual(lox(folder), Outcome(74, [], [f'Could not read file "{folder}".']))

    def test_a_bad_flag_is_named(self) -> None:
        outcome = run("print 1;", "-XX:+UseNoSuchGC")
        self.assertEqual((outcome.status, outcome.output), (64, []))
        self.assertIn("UseNoSuchGC", outcome.errors[0])


class Memory(unittest.TestCase):
    def test_a_full_heap_is_an_error(self) -> None:
        for collector in COLLECTORS:
            with self.subTest(collector):
                outcome = run(GROW + "chain(10000000);", f"{collector} -Xmx16m")
                self.assertEqual(outcome.status, RUNTIME_ERROR)
                self.assertRegex(outcome.errors[0], "(?i)heap|overhead")

    def test_garbage_is_freed(self) -> None:
        source = GROW + "for (var i = 0; i < 100; i = i + 1) chain(5000);"
        for collector in COLLECTORS:
            with self.subTest(collector):
                outcome = lox("--stats", "/dev/stdin", options=f"{collector} -Xmx16m",
                              source=source)
                self.assertEqual(outcome.status, 0, outcome.errors)
                self.assertGreater(json.loads(outcome.errors[-1])["allocated_bytes"], 48 << 20)

    def test_arithmetic_and_calls_allocate_nothing(self) -> None:
        def allocated(rounds: int) -> int:
            source = ("fun f(n) { return n / -3 < 0 * n; }"
                      f"for (var i = 0; i < {rounds}; i = i + 1) f(i);")
            return int(json.loads(lox("--stats", "/dev/stdin", source=source).errors[-1])
                       ["allocated_bytes"])
        self.assertEqual(allocated(1), allocated(200_000))
