"""When and where profiles are written."""

from pathlib import Path

from profiling import MB, PROFILED, TENURE, ProfilingTest, read_samples, total_at

FINE = "-XX:HeapProfileInterval=2k"


def alive(profile: Path) -> int:
    return total_at(read_samples(profile), "kept").alive_bytes


class Moments(ProfilingTest):
    def test_on_request_and_at_the_end_in_the_first_directory(self) -> None:
        self.run_program(f"{FINE} -XX:+DisableExplicitGC", PROFILED,
                         "keep", "write", "keep", "mix", "write", "keep", "leave")
        written = read_samples(self.directory / "written.pprof")
        self.assert_about(total_at(written, "kept").alive_bytes, 8 * MB)
        self.assertLess(total_at(written, "dropped").alive_bytes, 8192)
        self.assert_about(alive(self.profile), 12 * MB)
        self.assertEqual(len(list(self.directory.iterdir())), 2)

    def test_that_of_out_of_memory_is_kept(self) -> None:
        done = self.run_program(f"{FINE} -Xmx16m", PROFILED,
                                "too much", "run out", "run out", "keep")
        self.assertEqual(done.stdout, "written\n")
        self.assertIn(f"heap profile written to {self.profile}\n", done.stderr)
        self.assertGreater(alive(self.profile), 12 * MB)
        later = total_at(read_samples(self.directory / "heap.pprof.later"), "kept")
        self.assertGreater(later.bytes, 28 * MB)

    def test_a_program_that_exits_and_a_child_that_does(self) -> None:
        self.run_program("-XX:HeapProfileInterval=1", PROFILED, "fork", "keep", "exit")
        self.assertEqual(alive(self.profile), 4 * MB)
        (childs,) = self.directory.glob("heap.pprof.*")
        self.assertEqual(alive(childs), 3200)

    def test_forks_while_a_thread_that_polls_is_sampled(self) -> None:
        self.run_program("-XX:HeapProfileInterval=1 -XX:-UseStopSignal", PROFILED, "forks")
        self.assertGreater(total_at(read_samples(self.profile), "dropped").objects, 0)

    def test_on_command(self) -> None:
        pid = self.start_waiting(FINE, PROFILED, "keep", "wait")
        for profile in [self.profile, self.directory / "a b"]:
            named = [] if profile == self.profile else [profile.name]
            done = self.run_program("", TENURE, "cmd", pid, "GC.heap_profile", *named)
            self.assertEqual(done.stdout, f"Heap profile written to {profile}\n")
            self.assert_about(alive(profile), 4 * MB)


class Refusals(ProfilingTest):
    def test_a_bad_path_stops_the_start(self) -> None:
        (self.directory / "notes").write_text("precious")
        for path, cause in [("notes", "some other file"), ("no/where", "No such file"),
                            (".", "Is a directory")]:
            done = self.run_program(f"-XX:HeapProfilePath={path}", PROFILED, "keep", status=1)
            self.assertIn(cause, done.stderr)
        self.assertEqual((self.directory / "notes").read_text(), "precious")

    def test_no_other_file_is_replaced_on_request(self) -> None:
        (self.directory / "written.pprof").write_text("precious")
        self.assertIn("some other file", self.run_program("", PROFILED, "write", status=1).stderr)
        self.assertEqual((self.directory / "written.pprof").read_text(), "precious")

    def test_a_request_without_the_flag(self) -> None:
        done = self.run_program("", "env", "TENURE_OPTIONS=", PROFILED, "write", status=1)
        self.assertIn("-XX:HeapProfilePath=FILE", done.stderr)
