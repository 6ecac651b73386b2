"""Programs bind symbols as they load, so one that the drop-in lacks stops them from starting."""

import os
import subprocess
import unittest


def exports(variable: str) -> dict[str, int | None]:
    """The GC_ symbols of the library that `variable` names: a size, or None for a function."""
    command = ["nm", "--dynamic", "--defined-only", "--portability", os.environ[variable]]
    lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
    return {fields[0]: None if fields[1] in "TWi" else int(fields[3], 16)
            for fields in map(str.split, lines) if fields[0].startswith("GC_")}


class Exports(unittest.TestCase):
    maxDiff = None

    def setUp(self) -> None:
        self.system = exports("TENURE_SYSTEM_LIBGC")
        self.drop_in = exports("TENURE_TEST_LIBGC")
        self.assertIn("GC_malloc", self.system)

    def test_none_is_missing(self) -> None:
        self.assertEqual(sorted(self.system.keys() - self.drop_in.keys()), [])

    def test_variables_have_the_size_that_executables_copy(self) -> None:
        different = {name: (size, self.drop_in[name]) for name, size in self.system.items()
                     if self.drop_in.get(name, size) != size}
        self.assertEqual(different, {})
