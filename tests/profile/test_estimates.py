"""What a profile says of a C++ program."""

import re

from profiling import MB, PROFILED, ProfilingTest, line_of, pprof, read_samples, total_at

COLLECTORS = ["Serial", "Parallel", "ConcMarkSweep", "G1", "Z", "C4"]
# Each site of the step "mix" allocates 4 MB, but for the one with destructors.
MIXED = {"dropped": (32, 4 * MB), "page": (4096, 4 * MB), "destructor": (48, 3 * MB),
         "pinned": (64, 4 * MB), "large": (32768, 4 * MB), "humongous": (2 * MB, 4 * MB)}


class Estimates(ProfilingTest):
    def test_small_and_large_objects_on_every_collector(self) -> None:
        for collector in COLLECTORS:
            with self.subTest(collector):
                self.run_program(f"-XX:+Use{collector}GC -Xmx48m -XX:HeapProfileInterval=4k",
                                 PROFILED, "keep", "keep", "mix", "mix", "mix", "verify")
                samples = read_samples(self.profile)
                for site, (size, total) in MIXED.items():
                    found = total_at(samples, site)
                    self.assert_about(found.bytes, 3 * total)
                    self.assert_about(found.objects, 3 * total // size)
                    self.assertLessEqual(found.alive_bytes, 2 * (size + 4096), site)
                kept = total_at(samples, "kept")
                self.assert_about(kept.bytes, 8 * MB)
                self.assertEqual((kept.alive_objects, kept.alive_bytes), (kept.objects, kept.bytes))

    def test_threads_that_each_allocate_little_and_buffers_of_any_size(self) -> None:
        for flags in ["", "-XX:-UseTLAB", "-XX:TLABSize=2k"]:
            with self.subTest(flags):
                self.run_program(f"{flags} -XX:HeapProfileInterval=4k", PROFILED, *["threads"] * 3)
                samples = read_samples(self.profile)
                for site in ["dropped", "page", "destructor", "pinned"]:
                    self.assert_about(total_at(samples, site).bytes, 3 * MIXED[site][1])

    def test_scopes_that_use_the_same_memory_again(self) -> None:
        self.run_program("-XX:HeapProfileInterval=2k", PROFILED, "scopes", "verify")
        samples = read_samples(self.profile)
        scoped, escaped = total_at(samples, "scoped"), total_at(samples, "escaped")
        self.assert_about(scoped.bytes, 64 * MB)
        self.assertLess(scoped.alive_bytes, 8192)
        self.assert_about(escaped.bytes, 4 * MB)
        self.assertEqual(escaped.alive_bytes, escaped.bytes)

    def test_an_interval_of_one_counts_exactly(self) -> None:
        self.run_program("-XX:HeapProfileInterval=1", PROFILED, "keep", "few scopes")
        samples = read_samples(self.profile)
        counts = [total_at(samples, site).objects for site in ("kept", "scoped", "escaped")]
        self.assertEqual(counts, [4 * MB // 32, 8000, 500])
        self.assertEqual(total_at(samples, "kept").alive_bytes, 4 * MB)


class Names(ProfilingTest):
    def test_inlined_calls_types_and_containers(self) -> None:
        self.run_program("-XX:HeapProfileInterval=16k", PROFILED, "keep", "mix", "vector")
        samples = read_samples(self.profile)
        dropped = total_at(samples, "dropped")
        self.assertEqual(dropped.type, "shop::Order")
        self.assertEqual([frame.function for frame in dropped.frames[:2]],
                         ["shop::drop_order", "shop::mix"])
        self.assertEqual(dropped.frames[1].line, line_of("profiled.cpp", "calls drop_order"))
        self.assertIn("main", [frame.function for frame in dropped.frames])
        self.assertEqual(total_at(samples, "vector").frames[0].function, "shop::grow_vector")
        self.assertEqual({sample.frames[0].function.split("::")[0] for sample in samples}, {"shop"})

    def test_the_reports_of_pprof(self) -> None:
        self.run_program("-XX:HeapProfileInterval=16k", PROFILED, "keep", "mix")
        line = line_of("profiled.cpp", "kept")
        first = re.split(r"cum%\n", pprof("-top", "-lines", self.profile))[1].splitlines()[0]
        self.assertRegex(first, rf"shop::Till::keep_orders \S*profiled.cpp:{line}")
        self.assertIn("shop::Receipt", pprof("-sample_index=alloc_space", "-tags", self.profile))

    def test_the_c_api(self) -> None:
        done = self.run_program("-XX:HeapProfileInterval=1", PROFILED, "c")
        self.assertEqual(done.stdout, "0\n")
        for profile in [self.profile, self.directory / "from-c.pprof"]:
            samples = read_samples(profile)
            made = total_at(samples, "c")
            self.assertEqual((made.type, made.objects, made.bytes), ("Pair", 1000, 32000))
            self.assertEqual(total_at(samples, "c pinned").objects, 1)
