"""Eager calls on a thousand rows, and `import`, beside Polars."""

import argparse
import compileall
import importlib
import statistics
import subprocess
import sys
import timeit
from collections.abc import Callable
from typing import Any

ROWS = 1000
# A call that is quicker than this on both sides counts as a tie.
TIE_SECONDS = 2e-6


def calls(pl: Any) -> dict[str, Callable[[], Any]]:
    """The calls, on that module."""
    data = {
        "id": list(range(ROWS)),
        "group": [f"group {row * 7 % 20}" for row in range(ROWS)],
        "value": [row * 7919 % 1000 / 8 for row in range(ROWS)],
    }
    frame = pl.DataFrame(data)
    other = frame.select("id", weight=pl.col("value") + 1).reverse()
    values = frame["value"]
    return {
        "construct": lambda: pl.DataFrame(data),
        "filter": lambda: frame.filter(pl.col("value") > 60),
        "with_columns": lambda: frame.with_columns(double=pl.col("value") * 2),
        "group_by": lambda: frame.group_by("group").agg(pl.col("value").sum()),
        "join": lambda: frame.join(other, on="id"),
        "sort": lambda: frame.sort("value"),
        "Series sum": values.sum,
        "Series add": lambda: values + values,
        "one cell": lambda: frame[500, "value"],
        "rows": frame.rows,
    }


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the suite's options to its parser."""
    parser.add_argument("--repeats", type=int, default=7, help="timed rounds (default: 7)")
    parser.set_defaults(run=_run)


def _comparable(result: Any) -> Any:
    if hasattr(result, "rows"):
        return sorted(result.rows())
    return result.to_list() if hasattr(result, "to_list") else result


def _call_seconds(call: Callable[[], Any], repeats: int) -> float:
    number = max(1, int(0.02 / timeit.timeit(call, number=10) * 10))
    return statistics.median(timeit.repeat(call, number=number, repeat=repeats)) / number


def _import_seconds(module: str, repeats: int) -> float:
    # An installed package has its bytecode, and a checkout may not.
    compileall.compile_dir(importlib.import_module(module).__path__[0], quiet=1)
    source = f"from time import perf_counter as now; t = now(); import {module}; print(now() - t)"
    runs = (subprocess.check_output([sys.executable, "-c", source]) for _ in range(repeats))
    return statistics.median(map(float, runs))


def _run(arguments: argparse.Namespace) -> bool:
    modules = ("frazil", "polars")
    ours, theirs = (calls(importlib.import_module(module)) for module in modules)
    wrong = [name for name in ours if _comparable(ours[name]()) != _comparable(theirs[name]())]
    times = {
        name: [_call_seconds(side[name], arguments.repeats) for side in (ours, theirs)]
        for name in ours
    }
    times["import"] = [_import_seconds(module, arguments.repeats) for module in modules]
    print(f"{'µs':<14}{'frazil':>12}{'polars':>12}{'ratio':>8}")
    ratios = []
    for name, (own, other) in times.items():
        ratios.append(1 if max(own, other) < TIE_SECONDS else own / other)
        print(f"{name:<14}{own * 1e6:>12.1f}{other * 1e6:>12.1f}{ratios[-1]:>8.2f}")
    print(f"\nfrazil / polars: geometric mean {statistics.geometric_mean(ratios):.2f}")
    print(f"The answers differ for {', '.join(wrong)}." if wrong else "All answers agree.")
    return not wrong
