"""The command line of bench/plot."""

import argparse
import importlib
import sys
from pathlib import Path
from typing import Any

from driver.processes import BenchError

from .data import Data
from .drawing import draw_heap_sizes, draw_latency, draw_throughput, draw_time_memory

STYLE = {"font.size": 9, "axes.titlesize": 9, "figure.labelsize": 9, "svg.fonttype": "none",
         "savefig.dpi": 100}


def _new_figure() -> Any:
    # By name, because only some versions of matplotlib have types to check.
    try:
        importlib.import_module("matplotlib").rcParams.update(STYLE)
        return importlib.import_module("matplotlib.figure").Figure(layout="constrained")
    except ImportError as error:
        raise BenchError(f"{sys.executable} has no matplotlib: apt-get install python3-matplotlib, "
                         "and run /usr/bin/python3 bench/plot") from error


def _plot(arguments: argparse.Namespace) -> None:
    data = Data()
    for path in arguments.results:
        data.add(path)
    plots = [(name, draw) for name, draw, shown in (
        ("throughput", draw_throughput, data.ratios),
        ("heap-sizes", draw_heap_sizes, data.heap_sizes),
        ("time-memory", draw_time_memory, data.tradeoffs),
        ("latency", draw_latency, data.latencies)) if shown]
    if not plots:
        raise BenchError("the results have no throughput ratios, heap sizes, flagless runs or "
                         "latencies")
    for name, draw in plots:
        figure = _new_figure()
        draw(figure, data)
        arguments.output.mkdir(parents=True, exist_ok=True)
        path = arguments.output / f"{name}.{arguments.format}"
        figure.savefig(path)
        print(path)


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="bench/plot", description="Draws throughput ratios, time against heap size, time "
        "against resident memory and latency by percentile, as far as the results have them.")
    add = parser.add_argument
    add("results", nargs="+", type=Path, metavar="RESULTS.json", help="from bench/run --json")
    add("-o", "--output", required=True, type=Path, metavar="DIR", help="where the plots go")
    add("--format", choices=["png", "svg"], default="png", help="(default: png)")
    try:
        _plot(parser.parse_args())
    except (BenchError, OSError) as error:
        print(f"bench/plot: {error}", file=sys.stderr)
        return 1
    return 0
