"""The programs that use libgc: how each one's workload is built, and the command that runs it.

A workload's size is in proportion to its scale, which most of them read from WORKLOAD_SCALE.
"""

import shlex
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

WORKLOADS = Path(__file__).resolve().parent / "workloads"
BUILD_TIMEOUT_SECONDS = 600


class Failure(Exception):
    """Its message tells the user all that they need."""


@dataclass(frozen=True)
class Workload:
    command: list[str | Path]
    environment: dict[str, str] = field(default_factory=dict)
    boehm_environment: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Client:
    program: str
    package: str  # Debian's
    # From a scratch folder and the scale. Whatever it builds is built on the system's libgc.
    prepare: Callable[[Path, int], Workload]


def _build(*command: str | Path) -> None:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True,
                          errors="replace", timeout=BUILD_TIMEOUT_SECONDS)
    if done.returncode != 0:
        raise Failure(f"{shlex.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")


def _guile(_scratch: Path, _scale: int) -> Workload:
    return Workload(["guile-3.0", "--no-auto-compile", WORKLOADS / "guile.scm"])


def _ecl(_scratch: Path, _scale: int) -> Workload:
    return Workload(["ecl", "--norc", "--shell", WORKLOADS / "ecl.lisp"])


def _nix(scratch: Path, _scale: int) -> Workload:
    sources = scratch / "sources"
    sources.mkdir()
    for length in range(1, 7):
        (sources / ("f" * length)).write_text("text\n" * length)
    return Workload(
        ["nix-instantiate", "--eval", "--strict", "--read-write-mode", WORKLOADS / "nix.nix"],
        # Nix would otherwise start with a heap so large that it never collects.
        {"GC_INITIAL_HEAP_SIZE": "1M", "WORKLOAD_INPUT": str(sources),
         "NIX_CONFIG": "store = ./store\nbuild-users-group ="},
        # Boehm crashes if it happens to collect on a coroutine's stack.
        {"GC_DONT_GC": "1"})


def _neko(scratch: Path, _scale: int) -> Workload:
    _build("nekoc", "-o", scratch, WORKLOADS / "neko.neko")
    return Workload(["neko", scratch / "neko.n"])


def _poke(_scratch: Path, _scale: int) -> Workload:
    return Workload(["poke", "--no-init-file", "-L", WORKLOADS / "poke.pk"])


def _asymptote(_scratch: Path, scale: int) -> Workload:
    return Workload(["asy", "-noV", "-user", f"scale={scale}", WORKLOADS / "asymptote.asy"])


def _html_section(number: int) -> str:
    words = " ".join(f"w{number * i % 997}" for i in range(20 + number % 30))
    inner = f"<table><tr><td>{number}<td>&eacute;&#x3b1;&#x65e5;<tr><td colspan=2>{words}</table>"
    return (f'<h2 id="s{number}">Section {number}</h2><p>{words} <a href="#s{number // 2}">up</a>'
            f"<ol><li>{words}<li><dl><dt>term<dd><b>{words}</b></dl></ol><pre>a\t{number}</pre>"
            f"<table border=1><tr><th rowspan=2>{number}<td>{inner}<tr><td>{words}</table>"
            f'<form><input name=n value="{number}"><select name=s><option>a<option selected>b'
            f"</select><textarea name=t>{words}</textarea></form>\n")


def _w3m(scratch: Path, scale: int) -> Workload:
    page = scratch / "page.html"
    page.write_text("".join(map(_html_section, range(40 * scale))))
    return Workload(["w3m", "-dump", "-cols", "90", "-O", "UTF-8", page])


def _crystal(*flags: str) -> Callable[[Path, int], Workload]:
    def prepare(scratch: Path, _scale: int) -> Workload:
        program = scratch / "program"
        _build("crystal", "build", "--no-debug", *flags, "-o", program, WORKLOADS / "crystal.cr")
        return Workload([program], {"CRYSTAL_WORKERS": "3"})

    return prepare


CLIENTS = {
    "guile": Client("guile-3.0", "guile-3.0", _guile),
    "ecl": Client("ecl", "ecl", _ecl),
    "nix": Client("nix-instantiate", "nix-bin", _nix),
    "neko": Client("neko", "neko", _neko),
    "poke": Client("poke", "poke", _poke),
    "asymptote": Client("asy", "asymptote", _asymptote),
    "w3m": Client("w3m", "w3m", _w3m),
    "crystal": Client("crystal", "crystal", _crystal()),
    "crystal-threads": Client("crystal", "crystal", _crystal("-Dpreview_mt")),
}
