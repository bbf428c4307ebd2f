"""What grows with columns, frames and labels counts against the memory limit, or is dropped."""

import gc

import pyarrow as pa
import pytest

import frazil as pl
from frazil import col
from frazil.exceptions import MemoryLimitError

pytestmark = pytest.mark.once


@pytest.fixture(autouse=True)
def small_limit():
    gc.collect()
    with pl.Config(memory_limit="40MB"):
        yield


def numbers(rows, width=1):
    return pl.select(pl.int_range(rows).alias(f"c{i}") for i in range(width))


@pytest.mark.parametrize(
    "work",
    [
        lambda: numbers(30_000, 10).partition_by("c0"),
        lambda: list(numbers(30_000, 10).iter_slices(1)),
        lambda: numbers(200_000).transpose(),
        lambda: numbers(200_000).unstack(step=1),
        lambda: numbers(20_000).to_dummies(),
        lambda: numbers(100_000, 2).with_columns(k=0).pivot("c0", index="k"),
    ],
    ids=["partition_by", "iter_slices", "transpose", "unstack", "to_dummies", "pivot"],
)
def test_more_frames_or_columns_than_fit_are_refused(work):
    with pytest.raises(MemoryLimitError):
        work()
    assert len(numbers(1000).partition_by("c0")) == 1000


def test_groups_are_made_as_they_are_visited():
    groups = numbers(20_000, 10).group_by("c0")
    assert sum(rows["c9"][0] == key for (key,), rows in groups) == 20_000
    assert groups.map_groups(lambda rows: rows).equals(numbers(20_000, 10))


def test_reshaping_takes_little_more_than_its_result():
    cells = numbers(2000).select(row="c0", key=col("c0") // 2, value=col("c0") + 1)
    assert cells.pivot("key", index="row").sum().row(0)[1:] == tuple(range(3, 4002, 4))
    assert numbers(1000, 1200).transpose().row(1199) == tuple(range(1000))


def test_a_wide_frame_is_unpivoted_in_order():
    wide = pl.DataFrame({f"c{i}": [i, -i] for i in range(300)})
    assert wide.lazy().unpivot(index="c7").collect().equals(wide.unpivot(index="c7"))


@pytest.mark.parametrize("source", ["query", "python", "arrow"])
def test_labels_that_no_column_uses_are_dropped(source):
    dtype = pl.Categorical(pl.Categories.random()) if source != "arrow" else pl.Categorical()

    def visitors(day):
        names = pl.format("{}-{}", day, pl.int_range(5000)).str.pad_end(600)
        if source == "query":
            return pl.select(names.cast(dtype)).to_series()
        texts = pl.select(names).to_series().to_list()
        if source == "python":
            return pl.Series(texts, dtype=dtype)
        return pl.from_arrow(pa.array(texts).dictionary_encode())

    kept, codes = [], []
    for day in range(20):
        today = visitors(day)
        assert today.cast(pl.String).str.strip_chars().to_list() == [
            f"{day}-{i}" for i in range(5000)
        ]
        kept.append(today.gather([day, 4999]).implode())
        codes.append(today.to_physical().gather([day, 4999]).to_list())
    for day, pair in enumerate(kept):
        labels = [f"{day}-{i}".ljust(600) for i in (day, 4999)]
        assert pair.to_list() == [labels]
        assert pl.Series(labels, dtype=dtype).to_physical().to_list() == codes[day]
    assert pl.concat(kept).explode().sort().to_list() == sorted(pl.concat(kept).explode())


def test_rows_are_picked_without_a_copy_of_their_columns():
    piece = numbers(100_000).with_columns(
        text=col("c0").cast(pl.String), pair=pl.concat_list("c0", 1)
    )
    frame = pl.concat([piece] * 100)
    rows = [None if i % 7 == 0 else i * 7919 % frame.height for i in range(70_000)]
    picked = frame[pl.Series(rows)]
    assert picked.equals(piece[pl.Series(rows) % 100_000])
    ids = frame["c0"]
    assert ids.equals(ids)
    assert not ids.equals(pl.concat([ids.head(-1), ids.head(1)]))
    assert picked.row(69_999) == ((n := rows[-1] % 100_000), str(n), [n, 1])
