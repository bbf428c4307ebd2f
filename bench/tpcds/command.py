"""The options of python -m bench tpcds."""

import argparse
from functools import partial

from bench import harness
from bench.sql_sessions import open_session
from bench.tpcds.inputs import QUERY_COUNT, jobs_of, statements, table_paths

_NUMBERS = range(1, QUERY_COUNT + 1)


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the suite's options to its parser."""
    parser.add_argument("--queries", type=_numbers, default=_NUMBERS, help="such as 1,5")
    parser.add_argument("--in-memory", action="store_true", help="load the tables before timing")
    parser.add_argument("--memory-limit", help="for frazil and DuckDB, such as 1GB")
    harness.add_options(parser)
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> bool:
    opener = partial(
        open_session,
        paths=table_paths(arguments.data, arguments.scale),
        statements=statements(arguments.data),
        in_memory=arguments.in_memory,
        memory_limit=arguments.memory_limit,
    )
    jobs = [job for number in arguments.queries for job in jobs_of(number)]
    print("Derived from TPC-DS, and not comparable to its published results.")
    # Answers are checked against DuckDB's.
    unchecked = [engine for engine in harness.ENGINES if engine.startswith("polars")]
    return harness.compare(opener, arguments, jobs, unchecked)


def _numbers(text: str) -> list[int]:
    parts = text.split(",")
    if not all(part.isdigit() and int(part) in _NUMBERS for part in parts):
        raise argparse.ArgumentTypeError(f"queries are numbered from 1 to {QUERY_COUNT}")
    return list(map(int, parts))
