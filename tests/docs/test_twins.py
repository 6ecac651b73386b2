"""The example programs that have a shared_ptr twin. TENURE_PROGRAMS names their folder."""

import os
import subprocess
import unittest
from pathlib import Path

PROGRAMS = Path(os.environ["TENURE_PROGRAMS"])
COLLECTORS = ["Serial", "Parallel", "ConcMarkSweep", "G1", "Z", "C4"]


def run(name: str, *arguments: str, flags: str = "",
        source: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run([PROGRAMS / f"example_{name}", *arguments], input=source, text=True,
                          capture_output=True, env={**os.environ, "TENURE_OPTIONS": flags})


class Twins(unittest.TestCase):
    def check_agreement(self, name: str, *arguments: str) -> None:
        expected = run(f"{name}_shared_ptr", *arguments)
        self.assertEqual(expected.returncode, 0, expected.stderr)
        self.assertRegex(expected.stdout, r"^checksum -?\d+")
        for collector in COLLECTORS:
            with self.subTest(collector):
                flags = f"-XX:+Use{collector}GC -Xmx64m -XX:GCStressInterval=200 -Xcheck:refs"
                result = run(name, *arguments, flags=flags)
                self.assertEqual((result.returncode, result.stdout), (0, expected.stdout),
                                 result.stderr)

    def test_the_compilers_agree(self) -> None:
        self.check_agreement("compiler", "--sample", "20", "2")

    def test_the_scenes_agree(self) -> None:
        self.check_agreement("scene", "10", "150")


class Compiler(unittest.TestCase):
    def test_results(self) -> None:
        for source, result in [
            ("fn main() { let six = 2 + 2 * 2; if six < 7 { 20 - six - 1 } else { 1 / 0 } }", "13"),
            ("fn main() { fib(15) } fn fib(n) { if n < 2 { n } else { fib(n-1) + fib(n-2) } }",
             "610"),
            ('fn greeter(word) { fn(name) { let word = word + ", "; word + name } } # a closure\n'
             'fn main() { greeter("hello")("Ada") + (1 == 2) }', "hello, Adafalse"),
        ]:
            with self.subTest(source):
                self.assertEqual(run("compiler", "/dev/stdin", source=source).stdout, f"{result}\n")

    def test_errors(self) -> None:
        for body, message in [
            ("1 +", "expected an expression, but found '}'"),
            ("1 @ 2", "stray character '@'"),
            ('"open', "the string has no closing quote"),
            ("9" * 20, "expected a number that fits in 64 bits"),
            ("(" * 100_000, "the function is too long"),
            ("missing", "'missing' is not declared"),
            ("fn(a, a) { a }", "'a' is declared twice"),
            ("1 / 0", "division by zero"),
            ("9223372036854775807 + 1", "the result does not fit in 64 bits"),
            ('1 - "one"', "'-' needs numbers, not 1 and one"),
            ("if 1 { 2 } else { 3 }", "'if' needs true or false, not 1"),
            ("7(1)", "7 is not a function"),
            ("main(1)", "the function takes 0 arguments, not 1"),
            ("1 + main()", "the calls are nested too deeply"),
        ]:
            with self.subTest(message):
                result = run("compiler", "/dev/stdin", source=f"fn main() {{\n{body} }}")
                self.assertEqual(result.returncode, 1)
                self.assertIn(f"error: line 2: {message}", result.stderr)
