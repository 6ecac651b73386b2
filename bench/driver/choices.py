"""What the names on the command line stand for."""

from collections.abc import Iterable

from .cases import GROUPS, Case
from .contestants import COMPRESSED, EPSILON, NATIVE_PEERS, PEERS
from .processes import BenchError


def _parts(name: str) -> set[str]:
    return {name, *name.rsplit("-", 1)}


def _choose(wanted: str, words_for: dict[str, set[str]], option: str,
            shown: Iterable[str] | None = None) -> list[str]:
    """The names that one of the wanted words stands for, in their own order."""
    words = wanted.lower().split(",")
    for word in words:
        if word != "none" and not any(word in known for known in words_for.values()):
            raise BenchError(f"{option}: '{word}' is none of {', '.join(shown or words_for)}")
    return [name for name, known in words_for.items() if known.intersection(words)]


def _words_for_case(case: Case) -> set[str]:
    if case.series:
        return {case.name, case.series, case.series.rpartition("/")[2]}
    if not case.is_default:
        return {case.name}
    return _parts(case.name) | {label for label, names in GROUPS.items() if case.name in names}


def case_names(cases: list[Case]) -> list[str]:
    """With one name for each series."""
    return [*GROUPS, *dict.fromkeys(case.series or case.name for case in cases)]


def choose_cases(wanted: str | None, cases: list[Case]) -> list[Case]:
    if wanted is None:
        return [case for case in cases if case.is_default]
    words_for = {case.name: _words_for_case(case) for case in cases}
    names = _choose(wanted, words_for, "--workloads", case_names(cases))
    return [case for case in cases if case.name in names]


def choose_peers(wanted: str | None) -> list[str]:
    if wanted is None:
        return [name for name in PEERS if name != EPSILON]
    return _choose(wanted, {name: _parts(name) for name in PEERS}, "--peers")


def wants_compressed(wanted: str | None) -> bool:
    return any(word.split("-")[0] == COMPRESSED for word in (wanted or "").lower().split(","))


def choose_collectors(wanted: str | None, names: list[str]) -> list[str]:
    """A collector's bare name never stands for its twin in the compressed build."""
    if wanted is None:
        return names
    words_for = {name: {name, COMPRESSED} if name.startswith(COMPRESSED) else _parts(name)
                 for name in names}
    return _choose(wanted, words_for, "--collectors")


def extra_flags(given: list[str], names: list[str]) -> dict[str, list[str]]:
    """Each contestant's. Here `tenure` covers every build, so that they stay comparable."""
    flags: dict[str, list[str]] = {name: [] for name in names}
    words_for = {name: _parts(name) | (set() if name in PEERS else {"tenure"})
                 for name in names if name not in NATIVE_PEERS}
    for entry in given:
        wanted, _, flag = entry.partition("=")
        if not flag.startswith("-X"):
            raise BenchError(f"--flag: '{entry}' is not like parallel=-Xmn100m")
        for name in _choose(wanted, words_for, "--flag"):
            flags[name].append(flag)
    return flags
