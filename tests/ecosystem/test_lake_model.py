"""Random operations on a table, by frazil and by the format's library, against a list of rows.

Some are overtaken by a second writer just before they commit, and some are killed.
"""

import os
import random
import signal
import subprocess
import sys
import threading
from collections import Counter
from pathlib import Path

import lake_writers
import pytest

import frazil as pl
from frazil.exceptions import ComputeError

# Set it higher for a longer search.
SEEDS = int(os.environ.get("FRAZIL_LAKE_SEEDS", "1"))
SCHEMA = {"k": pl.Int64, "p": pl.String, "v": pl.Int64}
OURS = ["append", "upsert", "upsert", "upsert", "delete", "delete", "compact", "overwrite"]
THEIRS = ["library_append", "library_upsert", "library_delete"]


def frame(rows):
    return pl.DataFrame(rows, SCHEMA, orient="row")


def random_operation(rng, kinds):
    keys = rng.sample(range(30), rng.randint(2, 8))
    rows = [(k, rng.choice(["a", "b/ %", None]), rng.choice([None, *range(9)])) for k in keys]
    return rng.choice(kinds), rows, rng.randrange(3)


def run(lake, operation, **keywords):
    kind, rows, bound = operation
    if kind == "delete":
        lake.delete(pl.col("v") <= bound, **keywords)
    elif kind == "library_delete":
        lake.library_delete(f"v <= {bound}")
    elif kind == "compact":
        lake.compact(**keywords)
    elif kind in THEIRS:
        getattr(lake, kind)(frame(rows))
    else:
        lake.write(frame(rows), kind, on="k" if kind == "upsert" else None, **keywords)


def after(model, operation, lake):
    kind, rows, bound = operation
    if kind.endswith("delete"):
        return [row for row in model if row[2] is None or row[2] > bound]
    new = {row[0]: row for row in rows}
    if kind == "library_upsert" and isinstance(lake, lake_writers.Delta):
        # A merge updates each of several rows with one key.
        known = {row[0] for row in model}
        return [new.get(row[0], row) for row in model] + [r for r in rows if r[0] not in known]
    if kind.endswith("upsert"):
        return [row for row in model if row[0] not in new] + rows
    return {"compact": model, "overwrite": rows}.get(kind, model + rows)


def run_and_die(kind, folder, seed, moment):
    """In a process of its own. It dies as it writes, or just before or after its commit."""
    lake = getattr(lake_writers, kind)(folder)

    def die(*_):
        os.kill(os.getpid(), signal.SIGKILL)

    def progress(fraction):
        if fraction >= {"writing": 0.2, "before": 1, "after": 2}[moment]:
            die()

    run(lake, random_operation(random.Random(seed), ["upsert"]), progress=progress)
    die()


@pytest.mark.filterwarnings("ignore:Delete operation did not match")
@pytest.mark.parametrize("seed", range(SEEDS))
def test_random_operations(lake, seed):
    rng = random.Random(f"{seed} {type(lake).__name__}")
    lake.create(frame([]), ["p"] if seed % 3 < 2 else [])
    model, kills = [], {rng.randrange(3, 12): ["before", "writing", "after"][seed % 3]}
    for step in range(16):
        done = [random_operation(rng, OURS + THEIRS)]
        if step in kills:
            call = type(lake).__name__, str(lake.folder), step, kills[step]
            code = f"import test_lake_model; test_lake_model.run_and_die(*{call})"
            killed = subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parent)
            assert killed.returncode == -signal.SIGKILL
            done = [random_operation(random.Random(step), ["upsert"])] * (kills[step] == "after")
        elif done[0][0] in OURS and rng.random() < 0.5:
            first = random_operation(rng, OURS + THEIRS)
            overtake = lake_writers.just_before_commit(lambda first=first: run(lake, first))
            run(lake, done[0], progress=overtake)
            # One that found nothing to change was over before the other began.
            idle = done[0][0] == "delete" and after(model, done[0], lake) == model
            done = [done[0], first] if idle else [first, done[0]]
        else:
            run(lake, done[0])
        for operation in done:
            model = after(model, operation, lake)
        assert Counter(lake.rows()) == Counter(model), f"step {step}: {done}"


def test_writers_that_really_run_side_by_side(lake):
    """Each upserts the same new keys as the others, and adds one to a counter that it reads."""
    lake.create(frame([(-1, "a", 0)]), ["p"])
    errors = []

    def count_one():
        while True:
            try:
                counter = lake.scan().filter(k=-1).with_columns(pl.col("v") + 1)
                return lake.upsert(counter)
            except ComputeError as error:
                assert "conflict" in str(error)

    def write(name):
        try:
            for key in range(2):
                lake.upsert(frame([(key, name, 0)]))
                count_one()
        except Exception as error:
            errors.append(error)

    threads = [threading.Thread(target=write, args=[name]) for name in "abc"]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert errors == []
    assert [(k, v) for k, _, v in lake.rows()] == [(-1, 6), (0, 0), (1, 0)]
