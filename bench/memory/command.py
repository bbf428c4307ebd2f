"""python -m bench memory: time and peak memory under a limit, beside the peers."""

import argparse
import importlib
import statistics
import tempfile
from pathlib import Path

from bench.memory.data import prepare
from bench.memory.jobs import JOBS
from bench.memory.watched import Outcome, Task, run_watched

# Polars has no setting for a limit, so it runs without one.
RUNS = {
    "frazil": ("frazil", True),
    "unlimited": ("frazil", False),
    "duckdb": ("duckdb", True),
    "polars": ("polars", False),
}


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the suite's options to its parser."""
    parser.add_argument("--scale", type=float, default=1.0, help="of 16 million rows (default: 1)")
    parser.add_argument("--limit", type=int, default=256, help="in MB (default: 256)")
    parser.add_argument("--threads", type=int, help="for frazil (default: the machine's)")
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS), metavar="JOB")
    parser.add_argument("--runs", nargs="+", choices=RUNS, default=list(RUNS))
    parser.add_argument("--data", type=Path, default=Path(__file__).parent.parent / "data")
    parser.set_defaults(run=_run)


def _digest(path: Path, is_ordered: bool) -> object:
    """Equal for files with the same rows, and in the same order if that matters."""
    connection = importlib.import_module("duckdb").connect()
    connection.execute("set enable_progress_bar = false")
    columns = ", ".join(f'"{name}"' for name in sorted(connection.read_parquet(str(path)).columns))
    hashed = f"hash({columns}, file_row_number)" if is_ordered else f"hash({columns})"
    source = "read_parquet(?, file_row_number = true)"
    return connection.execute(
        f"select count(*), sum({hashed}) from {source}", [str(path)]
    ).fetchone()


def _run(arguments: argparse.Namespace) -> bool:
    folder = prepare(arguments.data, arguments.scale)
    limit = arguments.limit * 10**6
    results: list[dict[str, Outcome]] = []
    faults = []
    print(f"{'seconds, peak MB':<18}" + "".join(f"{run:>22}" for run in arguments.runs))
    for job in arguments.jobs:
        outcomes, digests = {}, set()
        for run in arguments.runs:
            engine, is_limited = RUNS[run]
            with tempfile.TemporaryDirectory() as scratch:
                output = Path(scratch, "result.parquet")
                task = Task(
                    engine, job, folder, output, limit if is_limited else None, arguments.threads
                )
                outcomes[run] = outcome = run_watched(task)
                if not outcome.error:
                    digests.add(_digest(output, JOBS[job].is_ordered))
                elif engine == "frazil":
                    faults.append(f"{job}: {run} failed: {outcome.error}")
        if len(digests) > 1:
            faults.append(f"{job}: the answers differ")
        cells = [o.error or f"{o.seconds:.2f} {o.peak / 1e6:>6.0f}" for o in outcomes.values()]
        print(f"{job:<18}" + "".join(f"{cell:>22}" for cell in cells), flush=True)
        results.append({run: outcome for run, outcome in outcomes.items() if not outcome.error})
    _summarise([result for result in results if "frazil" in result], limit)
    print("\n".join(faults) or "All answers agree.")
    return not faults


def _summarise(results: list[dict[str, Outcome]], limit: int) -> None:
    if results:
        peak = max(result["frazil"].peak for result in results)
        print(f"\nfrazil's highest peak / limit: {peak / limit:.2f}")
    for other in list(RUNS)[1:]:
        ratios = [r["frazil"].seconds / r[other].seconds for r in results if other in r]
        if ratios:
            mean = statistics.geometric_mean(ratios)
            print(f"frazil's time / {other}: geometric mean {mean:.2f} over {len(ratios)}")
