"""Frames going into other libraries, and coming from them."""

import duckdb
import numpy as np
import pandas as pd
import polars
import pyarrow as pa
import pytest

import frazil as pl
from frazil.testing import assert_frame_equal


def test_duckdb(sales):
    with duckdb.connect() as connection:
        connection.execute("SET TimeZone = 'UTC'")
        assert_frame_equal(pl.DataFrame(connection.sql("FROM sales")), sales)
        batches = sales.lazy().filter("paid").collect_batches()
        assert connection.from_arrow(batches).sum("id").fetchall() == [(5,)]
        query = pl.scan_arrow_c_stream(connection.sql("FROM range(10000)"))
        assert query.sum().collect().item() == 49_995_000


def test_polars_and_pyarrow(sales):
    assert polars.DataFrame(sales).rows() == sales.rows()
    assert polars.Series(sales["shop"]).to_list() == sales["shop"].to_list()
    for theirs in (polars.DataFrame(sales), pa.table(sales), sales.to_arrow().to_batches()[0]):
        assert_frame_equal(pl.DataFrame(theirs), sales)


def test_pandas(sales):
    assert_frame_equal(pl.from_pandas(sales.to_pandas(use_pyarrow_extension_array=True)), sales)
    numbers = sales.select("id", "amount", "shop")
    assert_frame_equal(pl.DataFrame(pd.DataFrame.from_arrow(numbers)), numbers)


def test_scikit_learn(narwhals_plugin):
    from sklearn.compose import make_column_transformer
    from sklearn.linear_model import LinearRegression
    from sklearn.model_selection import train_test_split
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    frame = pl.DataFrame({"x": range(20), "kind": ["a", "b"] * 10})
    target = frame.select(2 * pl.col("x") + 10 * (pl.col("kind") == "b")).to_series()
    train, test, known, wanted = train_test_split(frame, target, random_state=0)
    assert isinstance(train, pl.DataFrame) and isinstance(known, pl.Series)
    columns = make_column_transformer((StandardScaler(), ["x"]), (OneHotEncoder(), ["kind"]))
    model = make_pipeline(columns, LinearRegression()).fit(train, known)
    assert list(model.feature_names_in_) == ["x", "kind"]
    assert np.allclose(model.predict(test), wanted)


NUMBERS = pl.DataFrame({"y": [0, 1], "a": [1.5, 2.5], "b": pl.Series([3, 4], dtype=pl.UInt32)})


def test_torch():
    torch = pytest.importorskip("torch")
    assert NUMBERS.to_torch().tolist() == [[0, 1.5, 3], [1, 2.5, 4]]
    assert NUMBERS["b"].to_torch().dtype == torch.int64
    assert list(NUMBERS.to_torch("dict")) == ["y", "a", "b"]
    parts = NUMBERS.to_torch("dict", label="y", dtype=pl.Float32)
    assert (parts["features"].shape, parts["label"].dtype) == ((2, 2), torch.float32)
    dataset = NUMBERS.to_torch("dataset", label="y", features=["a"])
    [(features, labels)] = torch.utils.data.DataLoader(dataset.half(labels=False), batch_size=2)
    assert (features.dtype, features.tolist(), labels.tolist()) == (
        torch.float16,
        [[1.5], [2.5]],
        [0, 1],
    )
    assert pl.from_torch(NUMBERS.to_torch(), ["y", "a", "b"]).rows() == NUMBERS.rows()
    with pytest.raises(TypeError, match="String"):
        pl.Series(["a"]).to_torch()


def test_jax():
    pytest.importorskip("jax")
    assert NUMBERS.to_jax(device="cpu").tolist() == [[0, 1.5, 3], [1, 2.5, 4]]
    assert NUMBERS.to_jax("dict", label="y")["label"].tolist() == [[0], [1]]
    assert NUMBERS["y"].to_jax("cpu").dtype == np.int32
    with pytest.raises(pl.exceptions.InvalidOperationError):
        pl.Series([2**40]).to_jax("cpu")
