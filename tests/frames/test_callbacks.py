"""Queries that start from, pass through or end in Python functions."""

import asyncio
import threading

import pytest

import frazil as pl


class Refusal(Exception):
    pass


def refuse(*arguments):
    raise Refusal("no")


@pytest.fixture
def numbers():
    return pl.LazyFrame({"n": range(10)})


def test_a_deferred_function_runs_with_each_query_and_not_for_its_schema():
    calls = []

    def make():
        calls.append(None)
        return pl.DataFrame({"n": range(len(calls) * 4)})

    query = pl.defer(make, schema={"n": pl.Int64}).filter(pl.col("n") % 2 == 1)
    assert (query.collect_schema().names(), calls) == (["n"], [])
    assert query.collect()["n"].to_list() == [1, 3]
    assert query.collect()["n"].to_list() == [1, 3, 5, 7]


def test_a_function_may_run_queries_of_its_own(numbers):
    doubled = numbers.map_batches(lambda frame: frame.select(pl.col("n") * 2))
    assert doubled.tail(2).collect().rows() == [(16,), (18,)]


def test_a_result_of_another_schema_is_refused_or_cast(numbers):
    def narrow(frame):
        return frame.cast(pl.Int8)

    with pytest.raises(pl.exceptions.ComputeError, match="Int8"):
        numbers.map_batches(narrow).collect()
    assert numbers.map_batches(narrow, validate_output_schema=False).collect().dtypes == [pl.Int64]
    with pytest.raises(pl.exceptions.ComputeError, match="DataFrame"):
        numbers.map_batches(lambda frame: 1).collect()


def test_exceptions_reach_the_caller_intact(numbers):
    with pytest.raises(Refusal):
        numbers.map_batches(refuse).collect()
    with pytest.raises(Refusal):
        numbers.sink_batches(refuse)
    with pytest.raises(Refusal):
        list(numbers.map_batches(refuse).collect_batches())


def test_lazy_groups_are_mapped(numbers):
    groups = numbers.group_by(pl.col("n") % 3).having(pl.len() == 3)
    assert groups.map_groups(lambda rows: rows.tail(1), None).collect().rows() == [(7,), (8,)]


def test_batches_come_in_order_until_the_function_stops_them(numbers):
    seen = []
    numbers.sink_batches(lambda part: seen.append(part["n"].to_list()), chunk_size=4)
    assert seen == [[0, 1, 2, 3], [4, 5, 6, 7], [8, 9]]
    seen.clear()
    stopping = numbers.sink_batches(
        lambda part: not seen.append(len(part)), chunk_size=2, lazy=True
    )
    assert seen == []
    stopping.collect()
    assert seen == [2]


def test_batches_can_be_iterated_beside_other_queries_and_left(numbers):
    sums = [part.select(pl.sum("n")).item() for part in numbers.collect_batches(chunk_size=5)]
    assert sums == [10, 35]
    batches = numbers.collect_batches(chunk_size=1)
    assert next(batches).item() == 0
    del batches
    assert numbers.collect().height == 10


def test_queries_can_be_awaited(numbers):
    async def both():
        return await numbers.head(1).collect_async(), await pl.collect_all_async([numbers])

    first, [everything] = asyncio.run(both())
    assert (first.height, everything.height) == (1, 10)


def test_a_graph_has_an_edge_for_each_input(numbers):
    query = numbers.join(numbers.filter(pl.col("n") > 1), on="n")
    dot = query.show_graph(raw_output=True)
    assert dot.count(" -> ") == len(query.explain().splitlines()) - 1


@pytest.mark.once
def test_a_background_query_can_be_fetched_and_cancelled():
    assert pl.LazyFrame({"a": [1]}).collect(background=True).fetch_blocking().item() == 1
    started = threading.Event()

    def note(batch):
        started.set()
        return batch

    rows = pl.LazyFrame({"a": range(100_000)}).with_columns(
        pl.col("a").map_batches(note, pl.Int64, is_elementwise=True)
    )
    endless = rows.join(rows, how="cross").select((pl.col("a") ^ pl.col("a_right")).sum())
    query = endless.collect(background=True)
    started.wait()
    assert query.fetch() is None
    query.cancel()
    with pytest.raises(pl.exceptions.CancelledError):
        query.fetch_blocking()
