"""Checks the answers of a `frazil` program: python -m bench.tpch.through_command PROGRAM...

It is for a build that this Python cannot load, such as one for another processor.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import pyarrow.parquet

from bench.answers import Answer, difference
from bench.tpch import data, sessions

SCALE = 0.1


def answer_of(program: list[str], folder: Path, statement: str) -> Answer:
    """The result of a query over the tables in `folder`."""
    views = [f"CREATE VIEW {table} AS FROM '{table}.parquet';" for table in data.TABLES]
    with tempfile.TemporaryDirectory() as scratch:
        target = Path(scratch, "answer.parquet")
        text = f"{' '.join(views)} COPY ({statement}\n) TO '{target}'"
        subprocess.run([*program, "-c", text], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        result = pyarrow.parquet.read_table(target)
    return Answer(result.column_names, [tuple(row.values()) for row in result.to_pylist()])


def main(program: list[str]) -> int:
    """Return 1 if any answer differs from DuckDB's."""
    folder = data.prepare(Path(__file__).parents[1] / "data", SCALE)
    peer = sessions.open_session("duckdb", folder, SCALE)
    faults = 0
    for name, statement in sessions.statements(SCALE).items():
        fault = difference(answer_of(program, folder, statement), peer.answer(peer.run(name)))
        print(f"{name}: {fault or 'right'}", flush=True)
        faults += fault is not None
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
