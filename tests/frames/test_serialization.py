"""Queries, expressions and frames as bytes."""

import base64
import io
import json
import pickle
import random
import zlib
from pathlib import Path

import pytest
from random_plans import answer, build, random_query

import frazil as pl
from frazil.exceptions import ComputeError, InvalidOperationError
from frazil.io.plugins import register_io_source
from frazil.testing import assert_frame_equal
from sample_columns import TYPES, sample

pytestmark = pytest.mark.once
c = pl.col
ROWS = pl.LazyFrame({"k": ["a", "b", "a"], "n": [1, 2, None]})


def loaded(query, **keywords):
    return pl.LazyFrame.deserialize(query.serialize(), **keywords)


@pytest.mark.parametrize("type_source", TYPES)
def test_every_type(type_source):
    frame = sample(pl, type_source).to_frame()
    for rows in (frame, frame[2:], frame.clear()):
        assert_frame_equal(pl.DataFrame.deserialize(rows.serialize()), rows)


def test_random_plans():
    for seed in range(100):
        query = build(pl, random_query(seed))
        assert answer(pickle.loads(pickle.dumps(query)).collect()) == answer(query.collect())


def test_files_and_expressions(tmp_path):
    expression = pl.concat_list(pl.selectors.numeric()).list.eval(pl.element() * 1.5).alias("x")
    expression.meta.serialize(tmp_path / "expression")
    assert pl.Expr.deserialize(tmp_path / "expression").meta.eq(expression)
    file = io.BytesIO()
    assert ROWS.select(expression).serialize(file) is None
    file.seek(0)
    assert_frame_equal(pl.LazyFrame.deserialize(file), ROWS.select(expression))
    text = expression.meta.serialize(format="json")
    assert json.loads(text)["frazil"] == 1
    assert pl.Expr.deserialize(io.StringIO(text), format="json").meta.eq(expression)


def test_a_scan_keeps_its_options_and_reads_anew(tmp_path):
    path = tmp_path / "a.csv"
    query = pl.scan_csv(
        path,
        separator="|",
        quote_char=None,
        null_values={"b": "-"},
        schema_overrides={"a": pl.Int8},
    )
    data = query.serialize()
    path.write_text('a|b\n1|"x\n2|-\n')
    expected = pl.DataFrame({"a": pl.Series([1, 2], dtype=pl.Int8), "b": ['"x', None]})
    assert_frame_equal(pl.LazyFrame.deserialize(data).collect(), expected)
    assert loaded(pl.scan_ndjson(b'{"a": 1}')).collect().item() == 1


@pytest.mark.parametrize(
    "query",
    [
        ROWS.select(c("n").map_elements(lambda n: len(bin(n)), pl.Int64)),
        ROWS.map_batches(lambda frame: frame.head(1)),
        ROWS.select(pl.all().name.map(str.upper)),
        pl.defer(lambda: ROWS.collect(), schema=ROWS.collect_schema()),
        register_io_source(lambda *_: [ROWS.collect()], schema=ROWS.collect_schema()),
        pl.scan_csv(b"a\n1\n", with_column_names=lambda names: ["b"]),
    ],
)
def test_functions_load_only_if_allowed(query):
    with pytest.raises(InvalidOperationError, match="allow_functions=True"):
        loaded(query)
    assert_frame_equal(loaded(query, allow_functions=True), query)


def test_what_is_tied_to_the_process_is_refused(tmp_path):
    for query in (
        pl.Series([object()], dtype=pl.Object).to_frame().lazy(),
        pl.scan_csv(b"a\n1\n", on_bad_lines="skip", rejects=pl.Rejects()),
        ROWS.check(c("n") > 1, on_fail="drop", rejects=pl.Rejects()),
        ROWS.sink_csv(tmp_path / "a.csv", lazy=True),
    ):
        with pytest.raises(InvalidOperationError, match="cannot serialise"):
            query.serialize()


def test_damaged_and_newer_bytes():
    data, rng = ROWS.filter(c("n") > 1).serialize(), random.Random(0)
    for at in range(len(data)):
        flipped = data[:at] + bytes([data[at] ^ rng.randrange(1, 256)]) + data[at + 1 :]
        for damaged in (data[:at], flipped):
            with pytest.raises(ComputeError):
                pl.LazyFrame.deserialize(damaged)
    with pytest.raises(ComputeError, match="newer frazil"):
        pl.LazyFrame.deserialize(data[:8] + b"\x02" + data[9:])
    with pytest.raises(ComputeError, match="not a DataFrame"):
        pl.DataFrame.deserialize(data)
    with pytest.raises(ComputeError, match="do not hold an expression"):
        pl.Expr.deserialize(data)


def test_long_and_shared_plans_stay_small():
    query, total = ROWS, c("n")
    for _ in range(40):
        query, total = pl.concat([query, query]).head(3), total + total
    for _ in range(10_000):
        query = query.with_columns(c("n") + 1)
    assert len(total.meta.serialize()) < 1000
    assert loaded(query).collect()["n"][0] == 10_001


def stored_query():
    """What plan_version_1.txt holds."""
    columns = pl.DataFrame([sample(pl, source, source) for source in TYPES]).with_row_index("n")
    files = pl.scan_csv(b"n;text\n1;one\n2;-\n", separator=";", null_values="-")
    joined = columns.lazy().join(files.cast({"n": pl.UInt32}), on="n", how="left")
    return joined.filter(c("n") < 4).with_columns(c("text").str.to_uppercase()).sort("n")


def test_version_1_still_loads():
    text = Path(__file__).with_name("plan_version_1.txt").read_text()
    query = pl.LazyFrame.deserialize(zlib.decompress(base64.b64decode(text)))
    assert_frame_equal(query, stored_query())
