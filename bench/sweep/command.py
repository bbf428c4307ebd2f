"""Times each case in frazil and in both of Polars' engines, and lists the worst ratios."""

import argparse
import importlib
import re
import statistics
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

# Differences between shorter times are mostly noise, so they count as this long.
TIE_SECONDS = 0.001
_SLOW_RATIO = 1.5
# A case is repeated only while it has taken less than this.
_SECONDS_FOR_REPEATS = 0.1


class _Timing(NamedTuple):
    seconds: float
    result: Any


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the suite's options to its parser."""
    parser.add_argument("--rows", type=int, default=1_000_000, help="(default: a million)")
    parser.add_argument("--only", default="", help="a pattern that the cases' names must have")
    parser.add_argument("--all", action="store_true", help="every variant, in both kinds of group")
    parser.add_argument("--repeats", type=int, default=5, help="at most (default: 5)")
    parser.add_argument("--worst", type=int, default=30, help="how many to list (default: 30)")
    parser.add_argument("--data", type=Path, default=Path(__file__).parent.parent / "data")
    parser.set_defaults(run=_run)


def _time(run: Callable[[], Any], repeats: int) -> _Timing:
    """The shortest of its runs. The first may pay many times over for fresh pages of memory."""
    times: list[float] = []
    while len(times) < repeats and sum(times[1:]) < _SECONDS_FOR_REPEATS:
        result = None
        start = time.perf_counter()
        result = run()
        times.append(time.perf_counter() - start)
    return _Timing(min(times), result)


def _result(run: Callable[[], Any], engine: str) -> Any:
    result = run()
    return result.collect(engine=engine) if hasattr(result, "collect") else result


def _fastest(case: Any, pl: Any, table: Any, repeats: int) -> _Timing:
    run = partial(case.run, pl, case.prepare(pl, table))
    timing = _time(partial(_result, run, "in-memory"), repeats)
    if pl.__name__ == "polars" and timing.seconds > TIE_SECONDS and _is_lazy(run, timing):
        streaming = _time(partial(_result, run, "streaming"), repeats)
        return timing._replace(seconds=min(timing.seconds, streaming.seconds))
    return timing


def _is_lazy(run: Callable[[], Any], timing: _Timing) -> bool:
    return hasattr(timing.result, "lazy") and hasattr(run(), "collect")


def _run(arguments: argparse.Namespace) -> bool:
    frazil, polars = map(importlib.import_module, ("frazil", "polars"))
    checks, frames, functions, table = (
        importlib.import_module(f"bench.sweep.{name}")
        for name in ("case", "frames", "functions", "table")
    )
    # Otherwise a case would pay for loading the libraries that it is the first to use.
    for library in ("pandas", "pyarrow", "fastavro"):
        importlib.import_module(library)
    warnings.simplefilter("ignore")
    path = arguments.data / f"functions-{arguments.rows}.parquet"
    if not path.exists():
        arguments.data.mkdir(parents=True, exist_ok=True)
        table.write_table(path, arguments.rows)
    ours, theirs = frazil.read_parquet(path), polars.read_parquet(path)
    ratios, faults = {}, []
    print(f"{'ms':<56}{'frazil':>9}{'Polars':>9}{'ratio':>7}")
    for case in [*functions.cases(ours.schema, arguments.all), *frames.cases()]:
        if not re.search(arguments.only, case.name):
            continue
        try:
            peer = _fastest(case, polars, theirs, arguments.repeats)
        except (Exception, polars.exceptions.PanicException):
            continue  # There is nothing to compare with.
        try:
            own = _fastest(case, frazil, ours, arguments.repeats)
        except frazil.exceptions.PolarsError as error:
            # Where Polars lets an integer wrap around, frazil raises.
            if "overflow" not in str(error):
                faults.append(f"{case.name}: {str(error).splitlines()[0]}")
            continue
        ratio = ratios[case.name] = max(own.seconds, TIE_SECONDS) / max(peer.seconds, TIE_SECONDS)
        times = f"{own.seconds * 1000:9.1f}{peer.seconds * 1000:9.1f}"
        print(f"{case.name:<56}{times}{ratio:7.2f}", flush=True)
        if fault := checks.difference(own.result, peer.result, case.match):
            faults.append(f"{case.name}: {fault}")
    _report(ratios, arguments.worst)
    print("\n".join(faults) or "All answers agree.")
    return not faults


def _report(ratios: dict[str, float], worst: int) -> None:
    print("\nThe worst:")
    for name in sorted(ratios, key=ratios.__getitem__, reverse=True)[:worst]:
        print(f"{name:<74}{ratios[name]:7.2f}")
    print(
        f"\nfrazil / the faster Polars engine: geometric mean "
        f"{statistics.geometric_mean(ratios.values() or [1]):.2f} over {len(ratios)}; "
        f"{sum(ratio > _SLOW_RATIO for ratio in ratios.values())} above {_SLOW_RATIO}"
    )
