"""The programs that use libgc: how each one's workload is built, and the command that runs it."""

from collections.abc import Callable
from pathlib import Path

from driver.processes import output_of

from .manual import write_manual

WORKLOADS = Path(__file__).resolve().parent / "workloads"


def _guile(scratch: Path) -> list[str]:
    compiled = scratch / "search.go"
    output_of(["guile-3.0", "-c", "(use-modules (system base compile)) "
               "(compile-file (cadr (command-line)) #:output-file (caddr (command-line)))",
               WORKLOADS / "search.scm", compiled])
    return ["guile-3.0", "-c", "(load-compiled (cadr (command-line)))", str(compiled)]


def _ecl(scratch: Path) -> list[str]:
    compiled = scratch / "algebra.fas"
    output_of(["ecl", "--norc", "-o", compiled, "--compile", WORKLOADS / "algebra.lisp"])
    return ["ecl", "--norc", "--shell", str(compiled)]


def _nix(_: Path) -> list[str]:
    return ["nix-instantiate", "--store", "dummy://", "--eval", "--strict",
            str(WORKLOADS / "packages.nix")]


def _neko(scratch: Path) -> list[str]:
    output_of(["nekoc", "-o", scratch, WORKLOADS / "world.neko"])
    return ["neko", str(scratch / "world.n")]


def _poke(_: Path) -> list[str]:
    return ["poke", "--no-init-file", "-L", str(WORKLOADS / "capture.pk")]


def _asymptote(_: Path) -> list[str]:
    return ["asy", "-noV", str(WORKLOADS / "terrain.asy")]


def _w3m(scratch: Path) -> list[str]:
    page = scratch / "manual.html"
    write_manual(page)
    return ["w3m", "-dump", "-cols", "100", "-O", "UTF-8", str(page)]


def _crystal(scratch: Path) -> list[str]:
    program = scratch / "shop"
    output_of(["crystal", "build", "--release", "--no-debug", "-o", program, WORKLOADS / "shop.cr"])
    return [str(program)]


# Each builds what it needs in a scratch folder, on the system's libgc, and returns its command.
CLIENTS: dict[str, Callable[[Path], list[str]]] = {
    "guile": _guile, "ecl": _ecl, "nix": _nix, "neko": _neko, "poke": _poke,
    "asymptote": _asymptote, "w3m": _w3m, "crystal": _crystal,
}
