"""The plots. Each draws on an empty matplotlib Figure."""

import math
from typing import Any

from driver.cases import GROUPS, THROUGHPUT, TIME
from driver.results import Spread

from .data import Cost, Data

MOST_COLUMNS = 4

# A collector has one colour, whoever implements it.
COLOURS = {"serial": "C7", "parallel": "C0", "cms": "C1", "g1": "C2", "zgc": "C3", "c4": "C4",
           "boehm": "C5", "shared_ptr": "C6", "tuned": "C9"}
DASHES = {"tenure": "-", "compressed": ":"}
MARKERS = {"tenure": "o", "compressed": "D", "baseline": "v", "hotspot": "s"}


def _style(name: str) -> dict[str, str]:
    maker, _, collector = name.rpartition("-")
    return {"color": COLOURS.get(collector, "C8"), "linestyle": DASHES.get(maker, "--"),
            "label": name}


def _panels(figure: Any, count: int, width: float, height: float, **shared: bool) -> list[Any]:
    rows = math.ceil(count / MOST_COLUMNS)
    columns = math.ceil(count / rows)
    figure.set_size_inches(1.4 + width * columns, 0.4 + height * rows)
    panels = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for panel in panels:
        panel.grid(color="0.92")
        panel.spines[["top", "right"]].set_visible(False)
    for unused in panels[count:]:
        unused.remove()
    return panels[:count]


def _add_legend(panels: list[Any], beside: Any) -> None:
    entries = {label: handle for panel in panels
               for handle, label in zip(*panel.get_legend_handles_labels())}
    beside.legend(entries.values(), entries, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def _whiskers(spreads: list[Spread]) -> list[list[float]]:
    return [[spread.median - spread.least for spread in spreads],
            [spread.most - spread.median for spread in spreads]]


def draw_throughput(figure: Any, data: Data) -> None:
    pairs = data.rival_pairs()
    labels = [label for label in [*THROUGHPUT, *GROUPS]
              if any(label in data.ratios[pair] for pair in pairs)]
    panels = _panels(figure, len(pairs), 2.2, 0.9 + 0.24 * len(labels), sharex=True, sharey=True)
    for panel, pair in zip(panels, pairs):
        panel.set_title("\nover ".join(pair))
        panel.axvline(1, color="0.3", linewidth=0.8)
        for kind, (name, marker) in enumerate((("wall time", "o"), ("CPU time", "s"))):
            rows = {labels.index(label) - 0.16 + 0.32 * kind: spread
                    for label, both in data.ratios[pair].items() if (spread := both[kind])}
            if rows:
                spreads = list(rows.values())
                panel.errorbar([spread.median for spread in spreads], list(rows), label=name,
                               xerr=_whiskers(spreads), fmt=marker, markersize=3.5, linewidth=1,
                               color=f"C{kind}")
        panel.set_xscale("log", base=2)
        panel.tick_params(labelbottom=True)
    least, most = panels[0].get_xlim()
    ticks = [2.0**power for power in range(-3, 5)]
    panels[0].set_xticks(ticks, ["1/8", "1/4", "1/2", "1", "2", "4", "8", "16"])
    panels[0].set_xlim(min(least, 0.48), max(most, 2.1))
    means = {"classic": "mean of the first four", "throughput": "geometric mean"}
    panels[0].set_yticks(range(len(labels)), [means.get(label, label) for label in labels])
    panels[0].set_ylim(len(labels) - 0.5, -0.5)
    figure.supxlabel("Ratio of times: median, least and most. Below 1, the first is ahead.")
    _add_legend(panels, panels[panels[0].get_gridspec().ncols - 1])


def draw_heap_sizes(figure: Any, data: Data) -> None:
    panels = _panels(figure, len(data.heap_sizes), 3.4, 2.8)
    for panel, (workload, lines) in zip(panels, data.heap_sizes.items()):
        notes = []
        for name, times in lines.items():
            ran = {factor: spread for factor, spread in sorted(times.items()) if spread}
            spreads = list(ran.values())
            panel.errorbar(list(ran), [spread.median for spread in spreads], marker="o",
                           yerr=_whiskers(spreads), markersize=3, elinewidth=0.6, **_style(name))
            if missing := [f"{factor:g}" for factor in sorted(times.keys() - ran.keys())]:
                notes.append(f"{name} did not finish at {', '.join(missing)}")
        panel.text(1, 1, "\n".join(notes), transform=panel.transAxes, ha="right", va="top",
                   fontsize="small")
        factors = sorted({factor for times in lines.values() for factor in times})
        panel.set(title=workload, xscale="log", ylabel="seconds",
                  ylim=(0, 1.15 * panel.get_ylim()[1]), xlim=(factors[0] / 1.1, factors[-1] * 1.1))
        panel.set_xticks(factors, [f"{factor:g}" for factor in factors])
        panel.minorticks_off()
    figure.supxlabel("Heap over live bytes")
    _add_legend(panels, panels[-1])


def _draw_costs(panel: Any, name: str, costs: dict[int | None, Cost]) -> None:
    style = _style(name)
    colour, marker = style["color"], MARKERS.get(name.rpartition("-")[0], "^")
    for ratio, cost in costs.items():
        point = {"color": colour, "marker": marker, "linestyle": "none",
                 "markersize": 6 if ratio is None else 3}
        # The legend shows the larger marker where there is one.
        label = name if ratio is None or None not in costs else None
        panel.plot(cost.peak_mb, cost.figure, label=label, **point)
        if cost.mean_mb is not None:
            panel.plot(cost.mean_mb, cost.figure, markerfacecolor="none", **point)
            panel.hlines(cost.figure, cost.mean_mb, cost.peak_mb, color=colour, linewidth=0.4,
                         alpha=0.4)
    if ratios := sorted(ratio for ratio in costs if ratio is not None):
        points = [(costs[ratio].peak_mb, costs[ratio].figure) for ratio in ratios]
        panel.plot(*zip(*points), color=colour, linestyle=style["linestyle"], linewidth=1)
        for end in (0, -1):
            panel.annotate(str(ratios[end]), points[end], xytext=(3, 3), color=colour,
                           textcoords="offset points", fontsize="x-small")


def draw_time_memory(figure: Any, data: Data) -> None:
    panels = _panels(figure, len(data.tradeoffs), 3.4, 3.4)
    for panel, (workload, tradeoff) in zip(panels, data.tradeoffs.items()):
        for name, costs in tradeoff.costs.items():
            _draw_costs(panel, name, costs)
        panel.set(title=workload, ylabel=tradeoff.metric)
        panel.set_xscale("log", base=2)
        panel.xaxis.set_major_formatter(lambda size, _: f"{size:g}")
        least, most = panel.get_xlim()
        panel.set_xlim(2 ** math.floor(math.log2(least)), 2 ** math.ceil(math.log2(most)))
        if tradeoff.metric == TIME.name:
            panel.set_ylim(0, 1.05 * panel.get_ylim()[1])
        else:
            panel.set_yscale("log")
            panel.yaxis.set_major_formatter(lambda delay, _: f"{delay:g}")
    figure.supxlabel("Resident MB with no heap size: filled is the peak, hollow the mean.\n"
                     "Small markers on a line are runs with -XX:GCTimeRatio.")
    _add_legend(panels, panels[panels[0].get_gridspec().ncols - 1])


def draw_latency(figure: Any, data: Data) -> None:
    panels = _panels(figure, len(data.latencies), 3.2, 2.8, sharey=True)
    for panel, (case, curves) in zip(panels, data.latencies.items()):
        for name, curve in curves.items():
            panel.plot(*zip(*curve), linewidth=1.3, **_style(name))
        nines = range(1, int(max(curve[-1][0] for curve in curves.values())) + 1)
        panel.set_xticks(nines, [f"{100 - 100 / 10**n:.{max(n - 2, 0)}f}" for n in nines])
        panel.tick_params(axis="x", labelsize="small")
        panel.set(title=case, yscale="log", xlim=(0, None))
        panel.yaxis.set_major_formatter(lambda delay, _: f"{delay:g}")
    panels[0].set_ylabel("latency (ms)")
    figure.supxlabel("Percentile of requests")
    _add_legend(panels, panels[-1])
