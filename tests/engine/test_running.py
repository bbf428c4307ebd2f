"""Profiles, progress, and the limits of one run."""

import io
import os
import pty
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import frazil as pl
from frazil import col

pytestmark = pytest.mark.once


def pairs(side):
    numbers = pl.LazyFrame({"a": pl.int_range(side, eager=True)})
    return numbers.join(numbers, how="cross")


def endless():
    return pairs(3_000_000).select(col("a").sum())


def test_a_profile_has_a_row_for_each_operator():
    rows = pl.LazyFrame({"k": [1, 2, 2, 3], "v": [1, 2, 3, 4]})
    query = pl.concat([rows, rows.filter(col("v") > 1)]).group_by("k").len().sort("k")
    result, figures = query.profile()
    assert result.equals(query.collect())
    assert figures.columns == ["node", "start", "end", "rows", "peak_bytes", "spilled_bytes"]
    kinds = figures.select(col("node").str.extract(r"^(\w+)"), "rows").rows()
    assert sorted(kinds) == [("AGGREGATE", 3), ("SCAN", 3), ("SCAN", 4), ("SORT", 3), ("UNION", 7)]
    assert figures.select((col("start") <= col("end")).all() & (col("end") > 0).all()).item()
    assert figures["spilled_bytes"].sum() == 0


def test_a_profile_shows_who_spilled_within_a_limit_of_its_own():
    query = pairs(1500).sort("a_right").with_row_index().select(col("index", "a").max())
    result, figures = query.profile(memory_limit="20MB", n_threads=2)
    assert result.rows() == [(1500**2 - 1, 1499)]
    spilled = figures.filter(col("spilled_bytes") > 1_000_000)
    assert spilled["node"].str.starts_with("SORT").to_list() == [True]
    assert 1_000_000 < spilled["peak_bytes"].item() <= 20_000_000
    assert query.profile()[1]["spilled_bytes"].sum() == 0


def test_explain_and_the_graph_can_show_the_figures():
    query = pl.LazyFrame({"v": [1, 2, 3]}).filter(col("v") > 1)
    assert " ms, 2 rows, peak " in query.explain(analyze=True)
    assert " ms, 2 rows, peak " in query.show_graph(analyze=True, raw_output=True)


def test_limits_hold_for_that_query_alone(tmp_path):
    with pytest.raises(pl.exceptions.MemoryLimitError, match=r"5000000 bytes.*`memory_limit`"):
        pairs(1500).collect(memory_limit=5_000_000)
    held = pairs(1500).collect()
    held.lazy().sort("a_right").sink_parquet(tmp_path / "sorted.parquet", memory_limit="25MB")
    assert pl.read_parquet(tmp_path / "sorted.parquet")["a_right"].is_sorted()


def test_one_thread_is_the_callers():
    threads = set()

    def note(values):
        threads.add(threading.get_ident())
        return values

    rows = pl.LazyFrame({"a": pl.int_range(500_000, eager=True)})
    rows.select(col("a").map_batches(note, pl.Int64, is_elementwise=True)).collect(n_threads=1)
    assert len(threads) == 1


def test_a_timeout_stops_a_query_and_leaves_no_file(tmp_path):
    with pytest.raises(TimeoutError, match="0.05 s"):
        endless().collect(timeout=0.05)
    with pytest.raises(pl.exceptions.QueryTimeoutError):
        endless().sink_csv(tmp_path / "never.csv", timeout=0.05)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("keywords", [{"timeout": 0}, {"n_threads": 0}, {"memory_limit": "lots"}])
def test_impossible_limits_are_refused(keywords):
    with pytest.raises(ValueError):
        pairs(2).collect(**keywords)


def test_a_function_gets_the_fraction_done_and_may_stop_the_query():
    fractions = []
    pairs(1500).sort("a_right").collect(progress=fractions.append)
    assert fractions == sorted(fractions)
    assert 0 <= fractions[0] <= fractions[-1] == 1
    with pytest.raises(ZeroDivisionError):
        endless().collect(progress=lambda fraction: 1 / 0)


def test_a_bar_that_is_asked_for_shows_anywhere_and_then_goes(monkeypatch):
    monkeypatch.setattr(sys, "stderr", io.StringIO())
    pairs(2).collect(progress=True)
    *_, bar, blank, rest = sys.stderr.getvalue().split("\r")
    assert bar.startswith("100% [####")
    assert (blank, rest) == (" " * len(bar), "")


def test_the_bar_appears_by_itself_only_in_a_terminal():
    source = """if True:
        import frazil as pl
        side = pl.LazyFrame({"a": pl.int_range(3_000_000, eager=True)})
        try:
            side.join(side, how="cross").select(pl.col("a").sum()).collect(timeout=2.4, n_threads=1)
        except TimeoutError:
            print("done")
    """
    command = [sys.executable, "-c", source]
    environment = os.environ | {"PYTHONPATH": str(Path(pl.__file__).parent.parent)}
    screen, terminal = pty.openpty()
    with subprocess.Popen(command, env=environment, stdout=terminal, stderr=terminal):
        redirected = subprocess.run(command, env=environment, capture_output=True, check=True)
    assert (redirected.stdout, redirected.stderr) == (b"done\n", b"")
    assert b"% [" in os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)


def test_lazy_sinks_share_their_steps(tmp_path):
    seen = []
    noted = col("a").map_batches(lambda a: seen.extend(a) or a, pl.Int64, is_elementwise=True)
    shared = pl.LazyFrame({"a": range(6)}).select(noted)
    sinks = [
        shared.sink_csv(tmp_path / "all.csv", lazy=True),
        shared.sum().sink_parquet(tmp_path / "sum.parquet", lazy=True),
    ]
    assert [frame.shape for frame in pl.collect_all([*sinks, shared])] == [(0, 0), (0, 0), (6, 1)]
    assert sorted(seen) == list(range(6))
    assert pl.read_csv(tmp_path / "all.csv").height == 6
    assert pl.read_parquet(tmp_path / "sum.parquet").item() == 15


def test_a_streamable_function_gets_parts_within_the_limit():
    query = pairs(2000).map_batches(lambda part: part.filter(col("a") == 7), streamable=True)
    assert query.collect(memory_limit="20MB")["a_right"].to_list() == list(range(2000))


@pytest.mark.once
def test_a_running_query_keeps_the_settings_that_it_started_with():
    def lower_the_limit(values):
        pl.Config.set_memory_limit(1)
        return values

    ids = pl.LazyFrame().select(id=pl.int_range(200_000))
    query = ids.select(pl.col("id").map_batches(lower_the_limit, pl.Int64)).sort(
        "id", descending=True
    )
    with pl.Config():
        result = query.collect()
    assert result["id"][0] == 199_999


def test_a_users_function_may_change_settings_for_its_own_work():
    def doubled(values):
        with pl.Config(integer_overflow="wrap"):
            return values * 2

    rows = pl.DataFrame({"n": pl.Series([100], dtype=pl.Int8)})
    assert rows.select(pl.col("n").map_batches(doubled, pl.Int8)).item() == -56
