"""The JDK's own jps and jstat on a Tenure process."""

import subprocess
from pathlib import Path

from programs import collector_flags
from watched import MONITORED, PATIENCE, Watched, WatchingTest, user_name, wait_until

# Of a young collection and then a whole one. ZGC's number of pauses can vary.
COUNTS = {"Serial": "1 1 0", "Parallel": "1 1 0", "CMS": "1 1 0", "G1": "1 1 0", "C4": "1 0 1"}


def jdk(tool: str, *arguments: object) -> str:
    # A JVM with counters of its own would tidy away other processes' leftovers.
    command = [tool, "-J-XX:-UsePerfData", "-J-Duser.language=en", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    return done.stdout


def jstat(option: str, watched: Watched) -> dict[str, str]:
    names, values = jdk("jstat", option, watched.pid).splitlines()
    return dict(zip(names.split(), values.replace("No GC", "none").split(), strict=True))


class JdkTools(WatchingTest):
    def setUp(self) -> None:
        super().setUp()
        self.environment["TENURE_RUNTIME_DIR"] = ""

    def start_and_collect(self, flags: str) -> Watched:
        watched = self.start(f"-XX:+UsePerfData {flags}", "an", "argument")
        self.addCleanup(watched.finish)
        watched.do("young", "collect")
        # The first of these samples may have begun before the collection ended.
        for _ in range(2):
            earlier = self.sample(watched)
            wait_until(lambda: self.sample(watched) != earlier)
        return watched

    def sample(self, watched: Watched) -> bytes:
        return Path(f"/tmp/hsperfdata_{user_name()}/{watched.pid}").read_bytes()

    def test_every_collector(self) -> None:
        processes = {name: self.start_and_collect(flag) for name, flag in collector_flags().items()}
        listed = jdk("jps", "-lmv").splitlines()
        for name, watched in processes.items():
            with self.subTest(name):
                flag = collector_flags()[name]
                self.assertIn(f"{watched.pid} {MONITORED} an argument {flag} -Xmx32m", listed)
                row = jstat("-gccause", watched)
                self.assertEqual((row["LGCC"], row["GCC"]), ("System.gc()", "none"))
                self.assertGreater(float(row["O"]), 0)
                if name == "ZGC":
                    self.assertEqual(row["FGC"], "0")
                    self.assertGreater(int(row["CGC"]), int(row["YGC"]))
                    self.assertGreaterEqual(int(row["YGC"]), 3)
                else:
                    self.assertEqual(f"{row['YGC']} {row['FGC']} {row['CGC']}", COUNTS[name])

    def test_every_view(self) -> None:
        watched = self.start_and_collect("-XX:+UseSerialGC -Xmn8m -XX:MaxTenuringThreshold=7")
        sizes = jstat("-gc", watched)
        self.assertNotIn("-", sizes.values())
        used = sum(float(sizes[column]) for column in ("EU", "S1U", "OU"))
        self.assertAlmostEqual(used, 10_000 * 16 / 1024, delta=16)
        self.assertGreater(float(sizes["MU"]), 0)
        share = 100 * float(sizes["OU"]) / float(sizes["OC"])
        self.assertAlmostEqual(float(jstat("-gcutil", watched)["O"]), share, delta=0.1)
        capacities = jstat("-gccapacity", watched)
        self.assertNotIn("-", capacities.values())
        self.assertEqual((capacities["NGCMX"], capacities["OGCMX"]), ("8192.0", "32768.0"))
        self.assertEqual(jstat("-gcnew", watched)["MTT"], "7")
        self.assertEqual(jstat("-class", watched)["Loaded"], "1")
