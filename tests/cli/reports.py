"""Writing logs, and reading what `tenure report` makes of them."""

import json
import re
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from programs import TENURE, Finished


def pause(end: float, before: int = 20, after: int = 4, millis: float = 5,
          title: str = "Pause Young (Allocation Failure)") -> str:
    return f"[{end:.3f}s][info][gc] GC(7) {title} {before}M->{after}M(256M) {millis:.3f}ms\n"


class Page:
    """The data in a page."""

    def __init__(self, path: Path) -> None:
        self.html = path.read_text()
        self.data = json.loads(re.findall(r'application/json">(.*?)</script>', self.html)[0])
        self.facts = {fact["label"]: fact["value"] for fact in self.data["facts"]}
        self.findings = {finding["title"]: finding for finding in self.data["findings"]}

    def chart(self, title: str) -> Any:
        return next(chart for chart in self.data["charts"] if chart["title"] == title)

    def series(self, title: str) -> dict[str, list[tuple[float, float]]]:
        chart = self.chart(title)
        return {series["name"]: [(round(point["x"], 3), round(point["y"], 3))
                                 for point in series["points"]]
                for series in chart["series"] if series["points"]}

    def phases(self) -> dict[str, tuple[int, float]]:
        """The count and the total time of each."""
        return {row[0]: (int(row[2]), float(row[3])) for row in self.data["tables"][0]["rows"][1:]}

    def causes(self) -> dict[str, list[str]]:
        table = next(table for table in self.data["tables"] if table["title"] == "Causes")
        return {row[0]: row[1:] for row in table["rows"][1:]}


class ReportTest(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, content: str | bytes, name: str = "gc.log") -> str:
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def tenure(self, *arguments: str, **options: Any) -> Finished:
        return subprocess.run([str(TENURE), *arguments], cwd=self.folder, capture_output=True,
                              text=True, **options)

    def page_from(self, *arguments: str, **options: Any) -> Page:
        done = self.tenure(*arguments, "-o", "page.html", **options)
        self.assertEqual(done.returncode, 0, done.stderr)
        return Page(self.folder / "page.html")

    def page_of(self, log: str | bytes) -> Page:
        return self.page_from("report", self.write(log))

    def assert_fails(self, cause: str, *arguments: str) -> None:
        done = self.tenure(*arguments)
        self.assertEqual((done.returncode, done.stdout), (1, ""), done.stderr)
        self.assertIn(cause, done.stderr)
