"""The kinds of input on which scripts/fuzz has found a fault in `tenure report`."""

import tempfile

from reports import ReportTest, pause


class Files(ReportTest):
    def test_one_of_several_is_deleted_but_still_open(self) -> None:
        with tempfile.TemporaryFile("w", dir=self.folder) as deleted:
            print(pause(1), file=deleted, flush=True)
            page = self.page_from("report", self.write(pause(2)), f"/dev/fd/{deleted.fileno()}",
                                  pass_fds=[deleted.fileno()])
        self.assertEqual(page.series("Pauses over time"), {"Young": [(1, 5), (2, 5)]})

    def test_one_with_two_names_counts_once(self) -> None:
        name = self.write(pause(1))
        (self.folder / "link.log").hardlink_to(self.folder / name)
        self.assertEqual(self.page_from("report", name, "link.log").facts["Pauses"], "1")
