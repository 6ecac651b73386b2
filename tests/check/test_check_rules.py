"""Each line of inputs/ draws the report that its comment names, and no other line draws any.

The inputs end in .cc to keep them from clang-tidy, since they are wrong on purpose. They start
with the same line so that they share a precompiled header.
"""

import re

from checking import HERE, Finding, InABuild, findings_in

INPUTS = HERE / "inputs"


def expected(when: str) -> list[Finding]:
    return sorted((file.name, number, rule)
                  for file in INPUTS.iterdir()
                  for number, line in enumerate(file.read_text().splitlines(), 1)
                  for rule in re.findall(rf"// (?:{when}): ([a-z-]+)$", line))


class Rules(InABuild):
    def assert_reports(self, when: str, *flags: str) -> None:
        self.describe([str(file) for file in INPUTS.glob("*.cc")],
                      f"-I{HERE.parent.parent / 'include'}", *flags)
        done = self.check()
        self.assertEqual(done.stderr, "")
        self.assertEqual(findings_in(done), expected(when))
        self.assertEqual(done.returncode, 1)
        self.assertEqual(list(self.build.iterdir()), [self.database])

    def test_without_the_net(self) -> None:
        self.assert_reports("always|unless net")

    def test_with_the_net(self) -> None:
        self.assert_reports("always", "-DTENURE_SCAN_NATIVE")
