"""The rates that the searches found, and their ratios. Here more is better."""

from .cases import Case
from .results import Results, Spread, baselines, quotients
from .search import highest_rate


def rates_by_round(results: Results, case: Case, name: str, limit_ms: float) -> dict[int, float]:
    """0 for a round in which the limit was not met, so that it lowers the median."""
    return {number: highest_rate(probes, limit_ms)
            for number, probes in results.probes(case, name).items()}


def rate_figures(results: Results, case: Case, names: list[str],
                 limit_ms: float) -> dict[str, Spread | None]:
    return {name: Spread.of(list(rates_by_round(results, case, name, limit_ms).values()))
            for name in results.entrants(case, names)}


def rate_ratios(results: Results, case: Case, collectors: list[str], peers: list[str],
                limit_ms: float) -> dict[str, dict[str, Spread | None]]:
    """By collector and baseline, over the rounds in which both met the limit."""
    ours, theirs = results.entrants(case, collectors), results.entrants(case, peers)
    rates = {name: rates_by_round(results, case, name, limit_ms) for name in ours + theirs}
    return {name: {other: Spread.of(list(quotients(rates[name], rates[other]).values()))
                   for other in baselines(name, ours, theirs)} for name in ours}
