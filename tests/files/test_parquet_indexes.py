"""Parquet's page indexes and Bloom filters: written for others, and read to skip pages."""

import io
import random
from datetime import date, datetime, timedelta
from decimal import Decimal

import duckdb
import pyarrow.parquet as pq
import pytest

import frazil as pl
from frazil.exceptions import ColumnNotFoundError, ComputeError
from frazil.testing import assert_frame_equal

ROWS = 120_000
GROUP_ROWS = 40_000


def ours(frame, filtered=()):
    frame.write_parquet(
        file := io.BytesIO(), row_group_size=GROUP_ROWS, data_page_size=8000, bloom_filters=filtered
    )
    return file.getvalue()


def pyarrows(frame, filtered=()):
    pq.write_table(
        frame.to_arrow(compat_level=pl.CompatLevel.oldest()),
        file := io.BytesIO(),
        row_group_size=GROUP_ROWS,
        data_page_size=8000,
        use_dictionary=False,
        write_page_index=True,
        bloom_filter_options={name: {"ndv": GROUP_ROWS, "fpp": 0.001} for name in filtered},
    )
    return file.getvalue()


def chunks(content, column):
    described = pq.read_metadata(io.BytesIO(content))
    return [described.row_group(i).column(column) for i in range(described.num_row_groups)]


def with_ruined_last_pages(content, groups):
    """The first column's chunks cannot be read to their ends in these groups."""
    ruined = bytearray(content)
    for group, chunk in enumerate(chunks(content, 0)):
        end = (chunk.dictionary_page_offset or chunk.data_page_offset) + chunk.total_compressed_size
        if group in groups:
            size = chunk.total_compressed_size // 4
            ruined[end - size : end] = b"\xff" * size
    with pytest.raises(ComputeError):
        pl.read_parquet(bytes(ruined))
    return bytes(ruined)


ASCENDING = {
    "integer": lambda n: n * 2,
    "small": lambda n: (n * 2 - 100_000).cast(pl.Int32),
    "unsigned": lambda n: (n * 2 + 2**31 - 999).cast(pl.UInt32),
    "text": lambda n: (n * 2).cast(pl.String).str.zfill(15),
    "date": lambda n: (n * 2).cast(pl.Date),
    "time": lambda n: (n * 2000).cast(pl.Datetime("us")),
    "decimal": lambda n: (n * 2).cast(pl.Decimal(12, 2)),
    "long decimal": lambda n: (n * 2).cast(pl.Decimal(30, 2)),
}
writers = pytest.mark.parametrize("write", [ours, pyarrows])
kinds = pytest.mark.parametrize("kind", ASCENDING)


@pytest.mark.once
@writers
@kinds
def test_pages_outside_a_filter_are_not_read(write, kind):
    frame = pl.select(n=pl.int_range(ROWS)).select(v=ASCENDING[kind](pl.col("n")), n="n")
    scan = pl.scan_parquet(with_ruined_last_pages(write(frame), {0, 1, 2}))
    values, v = frame["v"], pl.col("v")
    assert scan.filter(v == values[45_000]).collect()["n"].to_list() == [45_000]
    found = scan.filter((v < values[2]) | v.is_in([values[80_001]])).collect()
    assert found["n"].to_list() == [0, 1, 80_001]


@pytest.mark.once
@writers
@kinds
def test_groups_whose_bloom_filter_lacks_a_value_are_not_read(write, kind):
    shuffled = pl.select(n=pl.int_range(ROWS).shuffle(seed=1))
    frame = shuffled.select(v=ASCENDING[kind](pl.col("n")), n="n")
    scan = pl.scan_parquet(with_ruined_last_pages(write(frame, ["v"]), {0, 2}))
    wanted = frame[[41_000, 79_999]]
    assert_frame_equal(scan.filter(pl.col("v") == wanted["v"][0]).collect(), wanted.head(1))
    assert_frame_equal(scan.filter(pl.col("v").is_in(wanted["v"].implode())).collect(), wanted)


@pytest.mark.once
def test_a_join_skips_pages_by_its_keys():
    frame = pl.select(v=pl.int_range(ROWS))
    scan = pl.scan_parquet(with_ruined_last_pages(ours(frame), {0, 1, 2}))
    found = scan.join(pl.LazyFrame({"v": [41_000, 41_007]}), on="v").collect()
    assert sorted(found["v"]) == [41_000, 41_007]


@pytest.mark.once
def test_duckdb_reads_our_bloom_filters(tmp_path):
    frame = pl.select(n=pl.int_range(ROWS) * 2).with_columns(text=pl.format("id-{}", "n"))
    (path := tmp_path / "a.parquet").write_bytes(ours(frame, ["n", "text"]))

    def excludes(column, value):
        probe = "SELECT bloom_filter_excludes FROM parquet_bloom_probe(?, ?, ?)"
        return [row[0] for row in duckdb.execute(probe, [str(path), column, value]).fetchall()]

    assert excludes("n", 90_000) == excludes("text", "id-90000") == [True, False, True]
    assert excludes("n", 90_001) == [True] * 3


def test_a_bloom_filter_is_sized_by_distinct_values():
    def extra_bytes(values):
        frame = pl.select(v=values)
        return len(ours(frame, "v")) - len(ours(frame))

    assert extra_bytes(pl.int_range(3000) % 3) < 100
    assert 3000 < extra_bytes(pl.int_range(3000)) < 9000


def test_bloom_filters_name_columns_that_suit_them():
    frame = pl.DataFrame({"x": [0.5]})
    with pytest.raises(ColumnNotFoundError, match="y"):
        ours(frame, "y")
    with pytest.raises(ValueError, match="'x' has the type"):
        ours(frame, "x")


def test_indexes_are_written_as_far_as_statistics_are():
    frame = pl.DataFrame({"n": [1, None], "lists": [[1], []], "nan": [1.0, float("nan")]})

    def indexes(**keywords):
        frame.write_parquet(file := io.BytesIO(), **keywords)
        first = [chunks(file.getvalue(), column)[0] for column in range(3)]
        assert all(chunk.has_offset_index for chunk in first)
        return [chunk.has_column_index for chunk in first]

    assert indexes() == [True, True, False]
    assert indexes(statistics=False) == [False] * 3


@pytest.mark.parametrize("writer", ["frazil", "pyarrow", "polars"])
def test_filters_find_the_same_rows_with_indexes_as_without(writer):
    rng = random.Random(4)
    rows = 600
    drift = [None if 200 < i < 300 else i // 3 + rng.randrange(9) for i in range(rows)]
    makers = {
        "n": int,
        "x": lambda n: float("nan") if n == 150 else n - 20.0,
        "text": lambda n: f"é{n:03}",
        "day": lambda n: date(2000, 1, 1) + timedelta(n),
        "time": lambda n: datetime(1969, 12, 1) + timedelta(n),
        "money": lambda n: Decimal(n - 99).scaleb(-2),
        "flag": lambda n: n > 170,
    }
    frame = pl.DataFrame(
        {name: [n if n is None else make(n) for n in drift] for name, make in makers.items()}
    ).with_columns(part=pl.struct(k="n"), items=pl.concat_list("n", "n"))
    file = io.BytesIO()
    if writer == "frazil":
        frame.write_parquet(file, data_page_size=100, bloom_filters=["n", "text", "money", "part"])
    elif writer == "pyarrow":
        pq.write_table(frame.to_arrow(), file, max_rows_per_page=17, write_page_index=True)
    else:
        pytest.importorskip("polars").DataFrame(frame).write_parquet(file, data_page_size=100)

    def random_test():
        name = rng.choice([*makers, "part"])
        column = pl.col("part").struct["k"] if name == "part" else pl.col(name)
        value = makers.get(name, int)(rng.randrange(220))
        tests = [column == value, column < value, column >= value, column.is_null()]
        return rng.choice([*tests, column.is_in([value]), column != value])

    with pl.Config(batch_rows=16):
        for _ in range(40):
            test = rng.choice([random_test(), random_test() & random_test()]) | (
                random_test() if rng.random() < 0.3 else False
            )
            found = pl.scan_parquet(file.getvalue()).filter(test).collect()
            assert_frame_equal(found, frame.filter(test))


@pytest.mark.once
def test_a_damaged_index_is_passed_over():
    frame = pl.select(v=pl.int_range(ROWS))
    content = bytearray(ours(frame))
    last = chunks(bytes(content), 0)[-1]
    start = last.data_page_offset + last.total_compressed_size
    end = len(content) - 8 - int.from_bytes(content[-8:-4], "little")
    content[start:end] = b"\xff" * (end - start)
    assert pl.scan_parquet(bytes(content)).filter(v=77_777).collect().rows() == [(77_777,)]
