"""Runs gdb on program.cpp, as docs/debugging.md tells a user to."""

import os
import re
import subprocess
import unittest
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
TO_FIRST_LOOK = ["break -qualified look", "run", "up"]


def session(flags: str, *commands: str) -> dict[str, str]:
    """What each command printed. A repeated command keeps its last output."""
    arguments = ["gdb", "-batch", "-nx", "-iex", "set debuginfod enabled off",
                 "-ex", f"source {TOP}/tools/gdb/tenure_gdb.py"]
    for command in commands:
        arguments += ["-ex", r"echo @@\n", "-ex", command]
    output = subprocess.run([*arguments, os.environ["TENURE_PROGRAM"]], text=True, timeout=150,
                            env={**os.environ, "TENURE_OPTIONS": flags}, stdin=subprocess.DEVNULL,
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout
    answers = output.split("@@\n")[1:]
    assert len(answers) == len(commands) and "Python Exception" not in output, output
    return {command: answer.strip() for command, answer in zip(commands, answers)}


class Printers(unittest.TestCase):
    def check(self, flags: str, steps: list[str], expected: dict[str, str]) -> None:
        """In what is expected, FIRST and SECOND are the nodes' addresses, and ANY is another."""
        answers = session(flags, *steps, "output/x first", "output/x second",
                          *(f"output {expression}" for expression in expected))
        for expression, text in expected.items():
            with self.subTest(expression):
                shown = answers[f"output {expression}"]
                for node in ("first", "second"):
                    shown = shown.replace(answers[f"output/x {node}"], node.upper())
                self.assertEqual(re.sub("0x[0-9a-f]+", "ANY", shown), text, answers["run"])

    def test_every_type(self) -> None:
        first = ('(Node *) FIRST -> {number = 1, next = (Node *) SECOND, '
                 'name = (tenure::String *) ANY -> "Ada"}')
        second = "(Node *) SECOND -> {number = 2, next = (Node *) FIRST, name = null}"
        self.check("-XX:+UseG1GC", TO_FIRST_LOOK, {
            "sample->ref": first,
            "sample->atomic": second,
            "root": first,
            "local": second,
            "element": "(short *) ANY -> 7",
            "part": "(short *) ANY -> 7",
            "sample->no_ref": "null",
            "no_root": "null",
            "sample->object": "(void *) FIRST",
            "sample->negative": f"integer {-2 ** 62}",
            "sample->no_value": "null",
            "sample->array": "(tenure::Array<short> *) ANY -> Array of 3 = {0, 7, 0}",
            "sample->nodes": f"Vector of 2 = {{{second}, null}}",
            "sample->numbers": "Vector of 3 = {2, 3, 5}",
            "sample->no_numbers": "Vector of 0",
            "sample->text": r'"a\000\"b\""',
            "sample->no_text": '""',
            "root->next->next->number": "1",
            "*root->name": '"Ada"',
            "sample->atomic.get() == second": "true",
        })

    def test_a_thread_that_cannot_check_a_slot_says_so(self) -> None:
        self.check("-XX:+UseSerialGC -Xcheck:refs", TO_FIRST_LOOK,
                   {"sample->object": "(void *) FIRST <unchecked>"})

    def test_a_slot_from_before_a_relocation_is_marked(self) -> None:
        size = "output sizeof(Node::next)"
        if session("", size)[size] == "4":
            self.skipTest("compressed references have no colour to go by")
        for collector in ("ZGC", "C4GC"):
            self.check(f"-XX:+Use{collector}", [*TO_FIRST_LOOK, "continue", "up"], {
                "sample->object": "(void *) FIRST <may be stale>",
                "sample->ref.get() == first": "true",
                "sample->atomic.get() == second": "warning: following SECOND <may be stale>\ntrue",
            })


class Signal(unittest.TestCase):
    def test_the_documented_commands_let_collections_run(self) -> None:
        page = (TOP / "docs/debugging.md").read_text()
        for name, flags in (("SIGURG", ""), ("SIG40", "-XX:StopSignal=40")):
            handle = re.findall(f"handle {name} [a-z ]+", page)[0]
            answers = session(flags, f"handle {name} stop", "run", handle, "continue")
            self.assertIn(f"received signal {name}", answers["run"])
            self.assertNotIn("received signal", answers["continue"])
            self.assertIn("the thread kept 42", answers["continue"])
            self.assertIn("exited normally", answers["continue"])
