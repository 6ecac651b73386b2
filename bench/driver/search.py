"""The search for the highest request rate that is served within a limit on latency."""

import math
from dataclasses import dataclass

# The most by which one rate that may be probed exceeds the one before.
STEP = 1.15

# By rate: the latency in milliseconds, which is infinite if the run was short of memory or time.
Probes = dict[int, float]


def _bracket(probes: Probes, limit_ms: float) -> tuple[int, float]:
    """A rate that meets the limit, or 0, and the lowest that misses it.

    A good probe above a miss is taken for luck.
    """
    missed = min((rate for rate, delay in probes.items() if delay >= limit_ms), default=math.inf)
    return max((rate for rate in probes if rate < missed), default=0), missed


def highest_rate(probes: Probes, limit_ms: float) -> int:
    """0 if the limit is not met."""
    return _bracket(probes, limit_ms)[0]


@dataclass(frozen=True)
class Search:
    least_rate: int
    most_rate: int
    limits_ms: tuple[float, ...] = (1, 10)

    def rates(self) -> list[int]:
        """All contestants probe from this one ladder, so their checksums can be compared."""
        span = self.most_rate / self.least_rate
        steps = math.ceil(math.log(span, STEP))
        return [round(self.least_rate * span ** (step / steps)) for step in range(steps + 1)]

    def next_rate(self, probes: Probes) -> int | None:
        """None when every limit is settled. Each probe narrows the range of all limits."""
        for limit_ms in self.limits_ms:
            met, missed = _bracket(probes, limit_ms)
            if untried := [rate for rate in self.rates() if met < rate < missed]:
                return untried[len(untried) // 2]
        return None
