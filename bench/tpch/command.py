"""The options of python -m bench tpch."""

import argparse
from functools import partial

from bench import harness
from bench.tpch.data import VARIANTS, prepare
from bench.tpch.naive import NAIVE_QUERIES
from bench.tpch.queries import QUERIES
from bench.tpch.sessions import open_session


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the suite's options to its parser."""
    parser.add_argument("--queries", type=_queries, default=list(QUERIES), help="such as 1,5")
    parser.add_argument("--in-memory", action="store_true", help="load the tables before timing")
    parser.add_argument("--files", choices=VARIANTS, default=VARIANTS[0], help="which tables")
    parser.add_argument("--naive", action="store_true", help="compare with joins in a naive order")
    harness.add_options(parser)
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> bool:
    folder = prepare(arguments.data, arguments.scale, arguments.files)
    jobs = arguments.queries
    if arguments.naive:
        jobs = [job for name in jobs if name in NAIVE_QUERIES for job in (name, f"{name}-naive")]
    opener = partial(
        open_session, folder=folder, scale=arguments.scale, in_memory=arguments.in_memory
    )
    # Polars rounds a product of Decimals, where the others keep all its digits.
    rounding = [engine for engine in harness.ENGINES if engine.startswith("polars")]
    unchecked = rounding if arguments.files == "decimal" else []
    return harness.compare(opener, arguments, jobs, unchecked)


def _queries(text: str) -> list[str]:
    names = [f"q{number}" for number in text.split(",")]
    if not set(names) <= set(QUERIES):
        raise argparse.ArgumentTypeError(f"queries are numbered from 1 to {len(QUERIES)}")
    return names
