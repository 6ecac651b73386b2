"""Runs the tests of the named modules at the same time, since they mostly wait for leases."""

import sys
import unittest
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor


def cases_in(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for test in suite:
        yield from cases_in(test) if isinstance(test, unittest.TestSuite) else [test]


class SideBySide(unittest.TestSuite):
    def run(self, result: unittest.TestResult, debug: bool = False) -> unittest.TestResult:
        with ThreadPoolExecutor(12) as pool:
            for running in [pool.submit(case.run, result) for case in cases_in(self)]:
                running.result()
        return result


if __name__ == "__main__":
    tests = SideBySide([unittest.defaultTestLoader.loadTestsFromNames(sys.argv[1:])])
    sys.exit(not unittest.TextTestRunner().run(tests).wasSuccessful())
