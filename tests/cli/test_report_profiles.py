"""`tenure report` on allocation profiles."""

import gzip
import json
import random
import re
from typing import Any

from profiles import Profile, field, message
from reports import Page, ReportTest, pause

MB = 1 << 20
MAIN = "main main.cpp:5"
MARKUP = "</script><!--<img src=x>"


def shop(orders: int = 3, sessions: int = 1) -> Profile:
    return (Profile()
            .add("Order", ["take() shop.cpp:10 < serve() shop.cpp:20", MAIN],
                 4000, 4 * MB, orders * 1000, orders * MB)
            .add("Session", ["serve() shop.cpp:22", MAIN], 20, 2 * MB, sessions * 10, sessions * MB)
            .add("Text", ["serve() shop.cpp:22", MAIN], 1_000_000, 10 * MB, 0, 0))


def graph_of(page: Page) -> Any:
    return json.loads(re.findall(r'id="graph".*?>(.*?)</script>', page.html)[0])


def stacks_in(page: Page, part: str = "grown") -> dict[str, int]:
    """The bytes in use, by stack."""
    graph = graph_of(page)
    paths: list[str] = []
    for frame in graph["frames"]:
        name = graph["names"][frame["name"]]["full"]
        paths.append(f"{paths[frame['parent']]};{name}" if paths else name)
    return {path.removeprefix("all;"): frame[part][3]
            for path, frame in zip(paths, graph["frames"]) if frame.get(part, [0])[-1]}


def rows_in(page: Page, title: str) -> list[list[str]]:
    return next(table["rows"][1:] for table in page.data["tables"] if table["title"] == title)


class ProfileTest(ReportTest):
    def page_of_profile(self, profile: Profile, base: Profile | None = None) -> Page:
        compared = ["--base", self.write(bytes(base), "old")] if base else []
        return self.page_from("report", self.write(bytes(profile), "new"), *compared)


class OneProfile(ProfileTest):
    def test_totals_lines_and_types(self) -> None:
        page = self.page_of_profile(shop())
        self.assertEqual(page.facts, {"In use": "4.0 MB in 3,010 objects",
                                      "Allocated": "16.0 MB in 1,004,020 objects",
                                      "Estimated from": "a sample per 512.0 kB"})
        self.assertEqual(rows_in(page, "Lines by bytes allocated"),
                         [["shop.cpp:22 serve()", "12.0 MB", "75.0%", "1,000,020"],
                          ["shop.cpp:10 take()", "4.0 MB", "25.0%", "4,000"]])
        self.assertEqual(rows_in(page, "Types by bytes in use"),
                         [["Order", "3.0 MB", "75.0%", "3,000"],
                          ["Session", "1.0 MB", "25.0%", "10"]])
        self.assertRegex(self.tenure("report", "new").stdout, r"\nshop.cpp:10 take\(\) +3.0 MB ")

    def test_the_graph_has_inlined_calls_and_ends_in_the_type(self) -> None:
        self.assertEqual(stacks_in(self.page_of_profile(shop())),
                         {"main;serve();take();Order": 3 * MB, "main;serve();Session": MB})

    def test_content_tells_a_profile_from_a_log(self) -> None:
        for content in bytes(shop()), gzip.compress(bytes(shop())):
            self.assertEqual(self.page_of(content).facts["In use"], "4.0 MB in 3,010 objects")
        log = self.page_from("report", self.write("\n\n" + pause(1), "log.pprof"))
        self.assertNotIn("In use", log.facts)

    def test_measures_are_found_by_name(self) -> None:
        profile = Profile(["inuse_space", "other", "alloc_space", "inuse_objects", "alloc_objects"])
        facts = self.page_of_profile(profile.add("T", [MAIN], 1, 2, 3, 4, 5)).facts
        self.assertEqual((facts["In use"], facts["Allocated"]),
                         ("1 B in 4 objects", "3 B in 5 objects"))

    def test_no_symbols_no_stack_and_no_type(self) -> None:
        page = self.page_of_profile(Profile().add("T", [0x234], 1, 9, 1, 9).add("", [], 1, 8, 1, 8))
        self.assertEqual(stacks_in(page), {"libbare.so+0x1234;T": 9, "(unknown type)": 8})
        self.assertEqual([row[0] for row in rows_in(page, "Lines by bytes in use")],
                         ["libbare.so+0x1234", "(no stack)"])

    def test_no_samples(self) -> None:
        self.assertEqual(self.page_of_profile(Profile()).data["notes"],
                         ["The profile has no samples."])

    def test_long_names_lose_their_innermost_parts(self) -> None:
        long = "std::map<std::basic_string<char, std::char_traits<char> >, int>"
        names = {f"(anonymous namespace)::Log::operator<<({long})":
                 "Log::operator<<(std::map<std::basic_string<...>, int>)",
                 "é" * 100: "..." + "é" * 26}
        for name, shown in names.items():
            page = self.page_of_profile(Profile().add(name, [MAIN], 1, 8, 1, 8))
            self.assertEqual(rows_in(page, "Types by bytes in use")[0][0], shown)
            self.assertEqual(list(stacks_in(page)), [f"main;{name}"])

    def test_names_stay_text(self) -> None:
        name = f"{MARKUP}\x1b[2J\udcff"
        page = self.page_of_profile(Profile().add(name, [f"{name} \x1b.cpp:1"], 1, 8, 1, 8))
        self.assertEqual(list(stacks_in(page)), [rf"{MARKUP}\x1b[2J\xff;{MARKUP}\x1b[2J\xff"])
        self.assertNotIn("<img", page.html)
        self.assertTrue(self.tenure("report", "new").stdout.replace("\n", "").isprintable())

    def test_a_page_holds_its_library_and_the_licence(self) -> None:
        html = self.page_of_profile(shop()).html
        self.assertIn("d3js.org/d3-hierarchy", html)
        self.assertIn("Mike Bostock", html.split('type="text/plain"')[1].split("</script>")[0])
        self.assertNotRegex(html, r"<(script|link|img)[^>]* (src|href)=")


class TwoProfiles(ProfileTest):
    def test_growth_and_shrinkage_do_not_cancel_out(self) -> None:
        page = self.page_of_profile(shop(orders=3, sessions=0), base=shop(orders=1, sessions=2))
        self.assertEqual(page.facts["In use"], "0 B (3.0 MB to 3.0 MB), +1,980 objects")
        self.assertEqual(rows_in(page, "Types by the change in bytes in use"),
                         [["Order", "+2.0 MB", "1.0 MB", "3.0 MB", "+2,000"],
                          ["Session", "-2.0 MB", "2.0 MB", "0 B", "-20"]])
        self.assertEqual([stacks_in(page, part) for part in ("grown", "shrunk", "same")],
                         [{"main;serve();take();Order": 2 * MB}, {"main;serve();Session": 2 * MB},
                          {"main;serve();take();Order": MB}])

    def test_much_growth_does_not_crowd_out_a_little_shrinkage(self) -> None:
        grown = Profile()
        for number in range(1, 14):
            grown.add(f"T{number}", [MAIN], 1, number * MB, 1, number * MB)
        page = self.page_of_profile(grown, base=Profile().add("Gone", [MAIN], 1, 8, 1, 8))
        rows = rows_in(page, "Types by the change in bytes in use")
        self.assertEqual([row[:2] for row in rows[9:]],
                         [["T4", "+4.0 MB"], ["Gone", "-8 B"], ["(3 more)", "+6.0 MB"]])

    def test_a_library_that_is_loaded_elsewhere_still_matches(self) -> None:
        old, new = (Profile(load_address=at).add("T", [0x20], 1, 8, 1, 8) for at in (2**30, 2**40))
        self.assertEqual(self.page_of_profile(new, old).data["notes"],
                         ["No line or type has changed."])


class Limits(ProfileTest):
    def test_a_deep_stack_keeps_both_ends(self) -> None:
        stack = ["leaf a.cpp:1", *["f a.cpp:2 < g a.cpp:3 < h a.cpp:4"] * 20_000, MAIN]
        page = self.page_of_profile(Profile().add("T", stack, 1, 8, 1, 8))
        frames = ["main", *"hgf" * 33, "(frames left out)", *"hgf" * 33, "leaf", "T"]
        self.assertEqual(stacks_in(page), {";".join(frames): 8})
        self.assertIn("more than 200 frames", page.data["notes"][0])

    def test_a_huge_graph_joins_frames_and_loses_no_byte(self) -> None:
        profile, inlined = shop(), " < ".join(["f a.cpp:1"] * 190)
        for number in range(5300):
            profile.add("T", [inlined, number, MAIN], 1, number, 1, number)
        page = self.page_of_profile(profile)
        stacks = stacks_in(page)
        self.assertLess(len(graph_of(page)["frames"]), 30_010)
        self.assertEqual(sum(stacks.values()), 4 * MB + sum(range(5300)))
        self.assertEqual(stacks["main;serve();Session"], MB)
        self.assertIn("main;(other frames)", stacks)
        self.assertIn("1,000,000 different frames", page.data["notes"][0])

    def test_what_is_refused(self) -> None:
        whole = bytes(shop())
        for content, cause in [
                (whole[:-1], "is damaged or cut short: a field is not whole"),
                (b"".join(shop().fields), "is damaged or cut short: string 1 is missing"),
                (gzip.compress(whole)[:-9], "is damaged or cut short: gzip"),
                (whole + field(2, message(99) + field(2, bytes(4))), "location 99 is missing"),
                (whole + field(4, message(1)), "two entries have one id"),
                (bytes(shop().add("T", [MAIN], 1, 2)), "a sample has 2 values, not 4"),
                (bytes(shop().add("T", [MAIN], 1, 2, 3, -4)), "has negative amounts"),
                (bytes(Profile(["samples", "cpu"])), "is not an allocation profile"),
                (whole + field(2, b"") * 2_000_001, "the limit is 2000000 samples"),
                (whole + field(2, bytes(MB + 1)), "each of its samples may take 1 MB"),
                (gzip.compress(whole) + gzip.compress(bytes(MB)) * 256, "the limit is 256 MB")]:
            with self.subTest(cause):
                self.assert_fails(cause, "report", self.write(content, "bad"))

    def test_changed_bytes_never_crash_it(self) -> None:
        chance = random.Random(1)
        statuses = set()
        for _ in range(60):
            content = bytearray(bytes(shop()))
            content[chance.randrange(3, len(content))] = chance.randrange(256)
            statuses.add(self.tenure("report", self.write(bytes(content), "bad")).returncode)
        self.assertEqual(statuses, {0, 1})

    def test_wrong_files(self) -> None:
        new, log = self.write(bytes(shop()), "new"), self.write(pause(1))
        self.assert_fails("gc.log is not a profile", "report", new, "--base", log)
        self.assert_fails("gc.log is not a profile", "report", log, "--base", new)
        self.assert_fails("absent cannot be read: No such file", "report", new, "--base", "absent")
        self.assert_fails("new is an input", "report", new, "-o", new)
        done = self.tenure("report", new, log)
        self.assertEqual(done.returncode, 2)
        self.assertIn("NEW --base OLD", done.stderr)
