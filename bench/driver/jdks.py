"""Finding the JDKs on this machine."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from .processes import BenchError, output_of


@dataclass(frozen=True)
class Jdk:
    home: Path
    major: int

    def tool(self, name: str) -> Path:
        return self.home / "bin" / name


def _inspect(home: Path) -> Jdk:
    # This prints the version to standard output, which -version does not.
    banner = output_of([home / "bin" / "java", "-Xinternalversion"])
    version = re.search(r"JRE.*?\((?:1\.)?(\d+)", banner)
    if version is None or not (home / "bin" / "javac").exists():
        raise BenchError(f"{home} is not a HotSpot JDK")
    return Jdk(home, int(version[1]))


def _usual_homes() -> list[Path]:
    homes = [Path(os.environ["JAVA_HOME"])] if os.environ.get("JAVA_HOME") else []
    if compiler := shutil.which("javac"):
        homes.append(Path(compiler).resolve().parent.parent)
    homes += sorted(Path("/usr/lib/jvm").glob("*"))
    return list(dict.fromkeys(home.resolve() for home in homes))


def find_jdks(given: list[Path]) -> list[Jdk]:
    """Newest first. Of two with the same major version, one that was given comes first."""
    jdks = [_inspect(home) for home in given]
    for home in _usual_homes():
        try:
            jdks.append(_inspect(home))
        except BenchError:
            continue  # such as a runtime without a compiler
    return sorted(jdks, key=lambda jdk: -jdk.major)
