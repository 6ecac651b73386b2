"""Each script does what its comments say, on every collector.

`// expect: TEXT` is a line of output, `// error: TEXT` a compile error on that line, and
`// stderr: TEXT` a line of a runtime error.
"""

import re
import unittest
from pathlib import Path

from interpreter import COLLECTORS, COMPILE_ERROR, RUNTIME_ERROR, Outcome, lox

SCRIPTS = sorted((Path(__file__).parent / "scripts").glob("*.lox"))


def expected_of(source: str) -> Outcome:
    output = re.findall(r"// expect: ?(.*)", source)
    trace = re.findall(r"// stderr: (.*)", source)
    if trace:
        return Outcome(RUNTIME_ERROR, output, trace)
    errors = [f"[line {number}] {error}"
              for number, line in enumerate(source.splitlines(), start=1)
              for error in re.findall(r"// error: (.*)", line)]
    return Outcome(COMPILE_ERROR if errors else 0, output, errors)


class Scripts(unittest.TestCase):
    maxDiff = None

    def check_all(self, options: str) -> None:
        self.assertTrue(SCRIPTS)
        for script in SCRIPTS:
            expected = expected_of(script.read_text())
            self.assertTrue(expected.output or expected.errors, script)
            for collector in COLLECTORS:
                with self.subTest(script=script.name, collector=collector):
                    self.assertEqual(lox(str(script), options=f"{collector} {options}"), expected)

    def test_with_default_flags(self) -> None:
        self.check_all("")

    def test_with_a_collection_for_each_allocation(self) -> None:
        self.check_all("-Xmx32m -XX:GCStressInterval=1")
