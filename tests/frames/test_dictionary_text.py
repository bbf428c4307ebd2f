"""A frame keeps repeated text as numbers into a dictionary, and nothing but its size shows that."""

import copy
import io
import pickle

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import frazil as pl
from frazil.testing import assert_frame_equal

ROWS = 40_000
LABELS = ["a", None, "", "a label that is too long for a view", "é"]
TEXTS = [LABELS[row * row % 7 % 5] for row in range(ROWS)]


def read_from_parquet():
    file = io.BytesIO()
    pq.write_table(pa.table({"n": range(ROWS), "text": TEXTS}), file)
    return pl.read_parquet(file.getvalue())


def joined():
    keys = pl.DataFrame({"n": range(ROWS), "key": [LABELS.index(text) for text in TEXTS]})
    labels = pl.DataFrame({"key": range(5), "text": LABELS}).drop_nulls()
    return keys.join(labels, on="key", how="left").drop("key")


def written(method):
    def write(frame):
        file = io.BytesIO()
        getattr(frame, f"write_{method}")(file)
        return getattr(pl, f"read_{method}")(file.getvalue()).rows()

    return write


USES = {
    "rows": lambda frame: frame.rows(),
    "item": lambda frame: [frame["text"][row] for row in (0, 1, 2, 3, ROWS - 1)],
    "row": lambda frame: frame.row(20_003),
    "print": str,
    "gather": lambda frame: frame[[5, ROWS - 1, 2, 20_000]].rows(),
    "slice": lambda frame: frame.slice(16_380, 9).rows(),
    "stack": lambda frame: frame.vstack(frame.head(5)).tail(9).rows(),
    "rechunk": lambda frame: frame.head(3000).rechunk().rows(),
    "scatter": lambda frame: frame["text"].clone().scatter(3, "new").head(6).to_list(),
    "nulls": lambda frame: frame.null_count().rows(),
    "dummies": lambda frame: frame["text"].to_dummies().sum().rows(),
    "arrow": lambda frame: pa.table(frame)["text"].to_pylist(),
    "arrow column": lambda frame: pa.chunked_array(frame["text"]).to_pylist(),
    "numpy": lambda frame: frame["text"].to_numpy().tolist(),
    "pickle": lambda frame: pickle.loads(pickle.dumps(frame)).rows(),
    "copy": lambda frame: copy.deepcopy(frame.head(3000)).rows(),
    "plan": lambda frame: (
        pl.LazyFrame.deserialize(io.BytesIO(frame.lazy().serialize())).collect().rows()
    ),
    "group": lambda frame: frame.group_by("text").len().sort("text").rows(),
    **{method: written(method) for method in ("avro", "csv", "ipc", "ndjson", "parquet")},
}


@pytest.fixture(scope="module", params=[read_from_parquet, joined])
def frame(request):
    return request.param()


@pytest.mark.once
@pytest.mark.parametrize("use", USES)
def test_it_reads_as_plain_text_does(frame, use):
    plain = pl.DataFrame({"n": range(ROWS), "text": TEXTS})
    assert_frame_equal(frame, plain)
    assert USES[use](frame) == USES[use](plain)


@pytest.mark.once
def test_it_takes_four_bytes_a_row_and_stays_so(frame):
    assert frame["text"].estimated_size() < 5 * ROWS
    assert frame.with_columns(pl.col("n") + 1)["text"].estimated_size() < 5 * ROWS


@pytest.mark.once
def test_a_filter_does_not_keep_the_rows_that_it_dropped():
    texts = pl.select(pl.int_range(ROWS).alias("n")).with_columns(text=pl.col("n").cast(pl.String))
    kept = texts.filter(pl.col("n") % 4 == 0)["text"]
    assert kept.estimated_size() <= 17 * len(kept)
