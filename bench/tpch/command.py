"""The options of python -m bench tpch."""

import argparse
from functools import partial
from pathlib import Path

from bench import harness
from bench.tpch.data import prepare
from bench.tpch.queries import QUERIES
from bench.tpch.sessions import open_session


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the suite's options to its parser."""
    parser.add_argument("--scale", type=float, default=1.0, help="scale factor (default: 1)")
    parser.add_argument("--queries", type=_queries, default=list(QUERIES), help="such as 1,5")
    parser.add_argument(
        "--engines",
        type=_engines,
        default=harness.ENGINES,
        help=f"some of {','.join(harness.ENGINES)} (default: all)",
    )
    parser.add_argument("--repeats", type=_repeats, default=5, help="timed runs (default: 5)")
    parser.add_argument("--in-memory", action="store_true", help="load the tables before timing")
    parser.add_argument(
        "--data",
        type=Path,
        default=Path(__file__).parent.parent / "data",
        help="where generated tables are kept (default: bench/data)",
    )
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> bool:
    folder = prepare(arguments.data, arguments.scale)
    opener = partial(
        open_session, folder=folder, scale=arguments.scale, in_memory=arguments.in_memory
    )
    return harness.compare(opener, arguments.engines, arguments.queries, arguments.repeats)


def _queries(text: str) -> list[str]:
    names = [f"q{number}" for number in text.split(",")]
    if not set(names) <= set(QUERIES):
        raise argparse.ArgumentTypeError(f"queries are numbered from 1 to {len(QUERIES)}")
    return names


def _engines(text: str) -> list[str]:
    names = list(dict.fromkeys(text.split(",")))
    if not set(names) <= set(harness.ENGINES):
        raise argparse.ArgumentTypeError(f"the engines are {', '.join(harness.ENGINES)}")
    return names


def _repeats(text: str) -> int:
    if not text.isdigit() or int(text) == 0:
        raise argparse.ArgumentTypeError("it must be a whole number above 0")
    return int(text)
