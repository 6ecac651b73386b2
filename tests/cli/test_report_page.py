"""The pages of `tenure report` and `tenure compare`."""

import json
import os
import shutil
import subprocess
import unittest

from programs import collector_flags
from reports import Page, ReportTest, pause

MARKUP = "</script><!--<img src=x>"
CACHE = ("cache", "--live-mb", "1", "--seconds", "0.02")


class Pages(ReportTest):
    def page_with_markup(self) -> Page:
        log = pause(1) + pause(2, title=f"Pause {MARKUP} (\x1b[2J\x9b {MARKUP})")
        return self.page_from("report", self.write(log.encode("latin-1"), "<b>\x1b.log"))

    def test_text_from_a_log_stays_text(self) -> None:
        page = self.page_with_markup()
        self.assertIn(f"Pause {MARKUP}", page.phases())
        self.assertNotIn("<img", page.html)
        printed = self.tenure("report", "<b>\x1b.log").stdout
        self.assertIn(r"(\x1b[2J\x9b ", printed)
        self.assertTrue(printed.replace("\n", "").isprintable())

    def test_a_page_holds_its_library_and_the_licence(self) -> None:
        html = self.page_of(pause(1)).html
        self.assertIn("Chart.js v", html)
        self.assertIn("Permission is hereby granted", html)
        self.assertNotRegex(html, r"<(script|link|img)[^>]* (src|href)=")

    @unittest.skipUnless(shutil.which("chromium"), "needs Chromium")
    def test_a_browser_draws_every_chart(self) -> None:
        self.page_with_markup()
        done = subprocess.run(
            ["chromium", "--headless", "--disable-gpu", "--disable-background-networking",
             "--disable-component-update", "--no-first-run", "--enable-logging=stderr",
             *(["--no-sandbox"] if os.geteuid() == 0 else []),
             f"--user-data-dir={self.folder / 'profile'}", "--dump-dom",
             (self.folder / "page.html").as_uri()], capture_output=True, text=True, check=True)
        self.assertNotIn(":CONSOLE", done.stderr)
        content = done.stdout.split("<main>")[1].split("</main>")[0]
        self.assertEqual(content.count('style="display: block;'), 6)
        self.assertIn("Pause &lt;/script&gt;&lt;!--&lt;img src=x&gt;", content)

    def test_compare_draws_the_curve_of_each_collector(self) -> None:
        done = self.tenure("compare", "-o", "page.html", *CACHE, "--json")
        curves = Page(self.folder / "page.html").series("Request latency")
        self.assertEqual(list(curves), list(collector_flags()))
        for run in json.loads(done.stdout)["runs"]:
            latency, curve = run["latency_ms"], dict(curves[run["collector"]])
            self.assertEqual([curve[2], curve[3], curve[max(curve)]],
                             [round(latency[rank], 3) for rank in ("p99", "p99_9", "max")])

    def test_compare_takes_each_spelling_of_the_option(self) -> None:
        for name, words in {"a": ["-oa"], "b": ["--output=b"], "c": ["--output", "c"]}.items():
            done = self.tenure("compare", "gcbench", "--depth", "6", "--no-hiccups", *words)
            self.assertEqual(done.returncode, 0, done.stderr)
            charts = Page(self.folder / name).data["charts"]
            self.assertEqual([chart["title"] for chart in charts], ["Pauses"])
