"""Profiles of a program on the drop-in libgc, and what each kind of debug information gives."""

import subprocess
from pathlib import Path

from profiling import HERE, MB, TENURE, ProfilingTest, Sample, line_of, read_samples, total_at

SOURCE = "boehm_client.c"
FINE = "-XX:HeapProfileInterval=2k"


def at(samples: list[Sample], site: str) -> Sample:
    return total_at(samples, site, SOURCE)


class DropIn(ProfilingTest):
    def client(self, compiler: str = "gcc -g") -> list[str | Path]:
        program = self.directory / "client"
        subprocess.run([*compiler.split(), "-O2", "-fomit-frame-pointer", HERE / SOURCE, "-lgc",
                        "-o", program], check=True)
        return [TENURE, "exec", program]

    def test_estimates(self) -> None:
        client = self.client()
        for flags in ["", "-XX:+UseParallelGC"]:
            self.run_program(f"{FINE} {flags}", *client, "mix")
            samples = read_samples(self.profile)
            for site in ["kept", "dropped", "freed", "large", "chain"]:
                with self.subTest(site):
                    found = at(samples, site)
                    self.assert_about(found.bytes, 4 * MB)
                    if site == "kept":
                        self.assertEqual(found.alive_bytes, found.bytes)
                    else:
                        self.assertLess(found.alive_bytes, MB // 4)
            self.assertEqual(at(samples, "freed").alive_bytes, 0)
            self.assertEqual(at(samples, "dropped").type, "GC_malloc_atomic")

    def test_out_of_memory_and_commands(self) -> None:
        client = self.client()
        pid = self.start_waiting(FINE, *client, "mix", "wait")
        self.run_program("", TENURE, "cmd", pid, "GC.heap_profile", "asked")
        self.assert_about(at(read_samples(self.directory / "asked"), "kept").alive_bytes, 4 * MB)
        self.assertIn("takes only", self.run_program("", TENURE, "cmd", pid, "GC.run",
                                                     status=1).stderr)
        self.run_program(f"{FINE} -Xmx8m", *client, "run out")
        self.assertGreater(at(read_samples(self.profile), "kept").alive_bytes, 6 * MB)

    def test_lines_from_each_compiler_and_version_of_dwarf(self) -> None:
        for compiler in ["gcc -gdwarf-2", "gcc -gdwarf-4 -no-pie", "gcc -g1", "gcc -g -flto",
                         "gcc -g -gdwarf64", "clang -gdwarf-4", "clang -gline-tables-only",
                         "clang -gdwarf-5 -ffunction-sections -Wl,--gc-sections"]:
            with self.subTest(compiler):
                self.run_program("-XX:HeapProfileInterval=64k", *self.client(compiler), "mix")
                inner, outer, main = at(read_samples(self.profile), "kept").frames[:3]
                self.assertEqual((inner.function, main.function), ("keep_cell", "main"))
                self.assertEqual((outer.function.split(".")[0], outer.line),
                                 ("mix", line_of(SOURCE, "calls keep_cell")))

    def test_names_alone_where_there_are_no_lines_to_read(self) -> None:
        for compiler in ["gcc", "gcc -g -gz", "gcc -g -gsplit-dwarf",
                         "gcc -gdwarf-4 -gsplit-dwarf"]:
            with self.subTest(compiler):
                self.run_program("", *self.client(compiler), "mix")
                self.assertEqual({(sample.frames[0].function.split(".")[0], sample.frames[0].line)
                                  for sample in read_samples(self.profile)}, {("mix", 0)})
