"""Looks for faults with random queries, and shrinks each: python tests/engine/hunt.py FIRST END.

frazil must agree with itself under all settings, and with Polars wherever that has an answer.
"""

import multiprocessing
import sys
import tempfile
import warnings
from pathlib import Path

import polars
from typed_plans import typed_plan

import frazil

sys.path.append(str(Path(__file__).parents[1] / "cluster"))
from staged import collect_in_stages

SETTINGS = {
    "tiny batches": {"streaming_chunk_size": 2, "max_threads": 3},
    "many threads": {"streaming_chunk_size": 1, "max_threads": 64},
    "spilling": {"streaming_chunk_size": 3, "force_spill": True, "max_threads": 1},
    "unoptimized": {"streaming_chunk_size": 5, "optimize": False, "simd": False},
    "in stages": {"streaming_chunk_size": 2, "max_threads": 1},
}


def answer(frame):
    """The types, and the rows as text. The zeros are one value, as they are one key."""
    rows = [repr(row).replace("-0.0", "0.0") for row in frame.rows()]
    return [f"{name}: {dtype}" for name, dtype in frame.schema.items()], rows


def difference(ours, theirs, is_ordered):
    if ours[0] != theirs[0]:
        return f"types {set(ours[0]) - set(theirs[0])} against {set(theirs[0]) - set(ours[0])}"
    left, right = (rows if is_ordered else sorted(rows) for _, rows in (ours, theirs))
    if len(left) != len(right):
        return f"{len(left)} rows against {len(right)}"
    return next((f"{a}\nagainst {b}" for a, b in zip(left, right) if a != b), None)


def _peers_answer(plan, folder, writer):
    try:
        query = plan.build(polars, folder, writer)
        rows = query.collect(engine="in-memory", optimizations=polars.QueryOptFlags.none())
        # It sometimes contradicts its own schema.
        return answer(rows) if rows.schema == query.collect_schema() else None
    except (Exception, polars.exceptions.PanicException):
        return None


def fault(plan, seed):
    """None, or what went wrong and how. The seed picks among the ways to check."""
    is_ordered, writer = seed % 2 == 0, (frazil, polars)[seed // 2 % 2]
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        expected, name = _peers_answer(plan, Path(folder), writer), "defaults"
        try:
            with frazil.Config(maintain_order=is_ordered):
                query = plan.build(frazil, Path(folder), writer)
                ours = answer(query.collect())
                for name, settings in SETTINGS.items():
                    with frazil.Config(**settings):
                        rows = (
                            collect_in_stages(query, 3) if name == "in stages" else query.collect()
                        )
                    if found := difference(answer(rows), ours, is_ordered):
                        return name, found
        except Exception as error:
            is_refusal = name == "defaults" and not isinstance(
                error, frazil.exceptions.InternalError
            )
            return None if is_refusal and not expected else (f"{name} raised", repr(error))
    found = expected and difference(ours, expected, is_ordered)
    return ("Polars", found) if found else None


def report(seed):
    """None, or the smallest plan found that has this seed's fault."""
    plan = typed_plan(seed)
    if not (found := fault(plan, seed)):
        return None
    while True:
        tried = ((smaller, fault(smaller, seed)) for smaller in plan.smaller())
        same = next((pair for pair in tried if pair[1] and pair[1][0] == found[0]), None)
        if same is None:
            return f"seed {seed}, {found[0]}: {found[1]}\n{plan}\n"
        plan, found = same


if __name__ == "__main__":
    seeds, faults = range(*map(int, sys.argv[1:])), 0
    with multiprocessing.get_context("spawn").Pool() as pool:
        for text in filter(None, pool.imap(report, seeds, chunksize=10)):
            print(text, flush=True)
            faults += 1
    print(f"{faults} faults in {len(seeds)} plans")
    sys.exit(faults > 0)
