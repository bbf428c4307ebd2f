"""The options of python -m bench tpch."""

import argparse
from functools import partial

from bench import harness, sql_sessions
from bench.tpch.data import TABLES, VARIANTS, prepare
from bench.tpch.naive import NAIVE_QUERIES
from bench.tpch.queries import QUERIES
from bench.tpch.sessions import open_session
from bench.tpch.specification import statements


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the suite's options to its parser."""
    parser.add_argument("--queries", type=_queries, default=list(QUERIES), help="such as 1,5")
    parser.add_argument("--in-memory", action="store_true", help="load the tables before timing")
    parser.add_argument("--files", choices=VARIANTS, default=VARIANTS[0], help="which tables")
    parser.add_argument("--naive", action="store_true", help="compare with joins in a naive order")
    parser.add_argument("--sql", action="store_true", help="give all the specification's SQL")
    harness.add_options(parser)
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> bool:
    folder = prepare(arguments.data, arguments.scale, arguments.files)
    jobs = arguments.queries
    if arguments.sql:
        paths = {table: str(folder / f"{table}.parquet") for table in TABLES}
        texts = statements(arguments.data, arguments.scale)
        same_text = partial(
            sql_sessions.open_session, paths=paths, statements=texts, in_memory=arguments.in_memory
        )
        return harness.compare(same_text, arguments, jobs)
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
