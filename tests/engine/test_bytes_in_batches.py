"""Batches, queues and files' groups are bounded in bytes, whatever the rows expand to."""

import io

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import frazil as pl
from frazil import col
from frazil.exceptions import MemoryLimitError

pytestmark = pytest.mark.once

LIMIT = "16MB"
ROWS = 4000
N = col("n")


def numbers(rows=ROWS):
    return pl.LazyFrame({"n": range(rows)})


def looked_up(documents=20, length=10_000):
    """Few long strings, repeated for many rows."""
    texts = numbers(documents).select(key=N, text=N.cast(pl.String).str.pad_end(length))
    return numbers().join(texts.collect().lazy(), left_on=N % documents, right_on="key", how="left")


@pytest.mark.parametrize(
    ("size", "expected"),
    [
        (pl.int_ranges(N, N + 1000).list.len(), 1000),
        (N.repeat_by(1000).list.len(), 1000),
        (pl.date_ranges(N.cast(pl.Date), (N + 999).cast(pl.Date)).list.len(), 1000),
        (N.cast(pl.String).str.pad_end(8000).str.len_bytes(), 8000),
        (((N % 10).cast(pl.String) + "x" * 7999).str.len_bytes(), 8000),
        (((N % 10).cast(pl.String) + " x" * 499).str.split(" ").list.len(), 500),
    ],
    ids=["int_ranges", "repeat_by", "date_ranges", "pad", "concat_str", "split"],
)
def test_a_function_may_make_far_more_than_it_is_given(size, expected):
    assert numbers().select(size).collect(memory_limit=LIMIT).to_series().to_list() == (
        [expected] * ROWS
    )
    assert numbers().filter(size == expected).collect(memory_limit=LIMIT).height == ROWS
    sums = numbers().group_by(odd=N % 2).agg(total=size.sum()).collect(memory_limit=LIMIT)
    assert sums["total"].to_list() == [expected * ROWS // 2] * 2
    running = numbers().select(size.cum_sum().over(N % 2).max()).collect(memory_limit=LIMIT)
    assert running.item() == expected * ROWS // 2


def test_rows_that_grow_suddenly_keep_their_order_and_call_a_function_once():
    seen = []

    def note(lengths):
        seen.extend(lengths)
        return lengths

    lengths = [1] * 3000 + [100_000] * 40 + [2] * 3000
    made = pl.int_ranges("n").list.len().map_batches(note, pl.UInt32, is_elementwise=True)
    result = pl.LazyFrame({"n": lengths}).select(made).collect(memory_limit=LIMIT)
    assert result.to_series().to_list() == seen == lengths


def test_a_list_that_all_rows_share_is_exploded_in_parts():
    query = numbers().with_columns(step=pl.int_ranges(1000)).explode("step")
    total = query.select((N + col("step")).sum()).collect(memory_limit=LIMIT).item()
    assert total == 1000 * sum(range(ROWS)) + ROWS * sum(range(1000))


def test_a_result_shares_the_long_strings_that_a_join_repeats(tmp_path):
    texts = numbers(300).select(key=N, text=N.cast(pl.String).str.pad_end(10_000))
    texts.sink_parquet(tmp_path / "a.parquet")
    query = numbers(30_000).join(
        pl.scan_parquet(tmp_path / "a.parquet"), left_on=N % 300, right_on="key", how="left"
    )
    texts = query.collect(memory_limit="32MB")["text"]
    assert texts.str.head(3).str.strip_chars().cast(int).to_list() == list(range(300)) * 100


def test_a_sorted_frame_shares_its_long_strings_however_many_buffers_hold_them():
    def buffers(frame):
        chunks = pa.table(frame)["text"].chunks
        return {buffer.address for chunk in chunks for buffer in chunk.buffers()[2:]}

    rows, pieces = 2048, 400
    text = (N * 7919 % (rows * pieces)).cast(pl.String).str.zfill(20).alias("text")
    frame = numbers(rows * pieces).collect()
    frame = pl.concat([piece.select(text) for piece in frame.iter_slices(rows)])
    result = frame.sort("text")
    assert result["text"].cast(int).equals(pl.int_range(rows * pieces, eager=True))
    assert len(buffers(frame)) > 3000
    assert buffers(result) == buffers(frame)


WIDE_ROWS = {
    "looked up": looked_up,
    "derived": lambda: numbers().select(N, *((N + i).alias(f"d{i}") for i in range(600))),
    "long labels": lambda: looked_up().with_columns(col("text").cast(pl.Categorical)),
    "long names": lambda: numbers().with_columns(N.alias("x" * 8000)),
}


@pytest.mark.parametrize("kind", ["parquet", "ipc", "csv", "ndjson"])
@pytest.mark.parametrize("shape", WIDE_ROWS)
def test_sinks_hold_the_limit_whatever_the_width_of_a_row(shape, kind, tmp_path):
    query = WIDE_ROWS[shape]()
    getattr(query, f"sink_{kind}")(tmp_path / "a", memory_limit=LIMIT)
    ends = ("n", query.collect_schema().names()[-1])
    written = getattr(pl, f"scan_{kind}")(tmp_path / "a")
    as_text = col(*ends).cast(pl.String).hash()
    assert written.select(as_text).collect().equals(query.select(as_text).collect())
    (tmp_path / "a").unlink()


@pytest.mark.parametrize("groups", [1, 14, 15, 21, 22, 70])
def test_a_footer_that_is_stored_in_parts_reads_as_one(groups, tmp_path):
    frame = numbers(2 * groups).select((N * i).alias(f"c{i}") for i in range(100)).collect()
    frame.write_parquet(tmp_path / "a.parquet", row_group_size=2, metadata={"who": "me"})
    file = pq.ParquetFile(tmp_path / "a.parquet")
    assert (file.metadata.num_rows, file.metadata.num_row_groups) == (2 * groups, groups)
    assert file.metadata.metadata[b"who"] == b"me"
    assert file.metadata.row_group(groups - 1).column(99).statistics.max == frame["c99"].max()
    assert pl.from_arrow(file.read()).equals(frame)
    assert duckdb.read_parquet(str(tmp_path / "a.parquet")).fetchall() == frame.rows()


def test_a_stream_of_wide_rows_comes_in_parts_that_fit():
    with pl.Config(memory_limit="1GB"):
        heights = [part.height for part in looked_up(length=100_000).collect_batches()]
    assert sum(heights) == ROWS
    assert max(heights) * 100_000 < 40e6


def test_a_diagonal_concat_of_many_frames_takes_little_memory():
    frames = [pl.LazyFrame({"id": [i], f"c{i % 200}": [i]}) for i in range(400)]
    result = pl.concat(frames, how="diagonal").collect(memory_limit=LIMIT)
    assert result.shape == (400, 201)
    assert result.select(pl.sum_horizontal(pl.exclude("id"))).to_series().to_list() == [*range(400)]
    assert result["c7"].drop_nulls().to_list() == [7, 207]


def test_an_error_says_what_did_not_fit_and_what_would_help():
    with pytest.raises(MemoryLimitError, match=r"result does not fit.*collect_batches"):
        numbers().join(numbers(), how="cross").collect(memory_limit=LIMIT)
    one_value = numbers(1).select(pl.int_ranges(N + 10_000_000))
    with pytest.raises(MemoryLimitError, match=r"one value of `int_ranges`.*raise the") as raised:
        one_value.sink_parquet(io.BytesIO(), memory_limit=LIMIT)
    assert "sink it" not in str(raised.value)
