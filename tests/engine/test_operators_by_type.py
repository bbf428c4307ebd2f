"""Every operator, with every type as key and as payload, on ordinary and on degenerate inputs.

Values are swapped for small integers that compare alike, and the answer must be the one that Polars
gives for those integers.
"""

import functools

import polars
import pytest

import frazil
from sample_columns import TYPES, VALUES, sample

pytestmark = pytest.mark.once

ORDER = {"maintain_order": "left_right"}
OPERATORS = {
    **{
        f"{how} join": lambda pl, a, b, how=how: a.join(b, on="key", how=how, **ORDER)
        for how in ("inner", "left", "right", "full", "semi", "anti")
    },
    "join of nulls": lambda pl, a, b: a.join(
        b, on="key", how="full", nulls_equal=True, coalesce=True, **ORDER
    ),
    "as-of join": lambda pl, a, b: a.join_asof(b, on="n", by="key", check_sortedness=False),
    "range join": lambda pl, a, b: a.join_where(b, pl.col("n") > pl.col("n_right")).sort(
        "n", "n_right"
    ),
    "merge": lambda pl, a, b: a.merge_sorted(b, "n", maintain_order=True),
    "windows": lambda pl, a, b: (
        a.group_by_dynamic("n", every="2i", period="3i", group_by="key")
        .agg(pl.col("load").last())
        .sort("key", "n")
    ),
    "rolling": lambda pl, a, b: (
        a.rolling("n", period="3i", group_by="key").agg(pl.col("load").first()).sort("n")
    ),
    "cross join": lambda pl, a, b: a.join(b, how="cross", **ORDER),
    "filter": lambda pl, a, b: a.filter(pl.col("n") % 2 == 0),
    "slices": lambda pl, a, b: a.with_row_index("n_index").slice(1, 7).tail(5),
    "concat": lambda pl, a, b: pl.concat([a, b.drop("load"), a], how="diagonal"),
    "side by side": lambda pl, a, b: pl.concat([a, b.select(b="load")], how="horizontal_extend"),
    "hash groups": lambda pl, a, b: a.group_by("key", maintain_order=True).agg(
        pl.col("load").last(), n=pl.len()
    ),
    "segment groups": lambda pl, a, b: a.group_by("key", maintain_order=True).agg(
        pl.col("load").reverse().first(), n=pl.col("load").n_unique()
    ),
    "unique": lambda pl, a, b: a.unique("key", keep="last", maintain_order=True),
    "sort": lambda pl, a, b: a.sort("key", descending=True, nulls_last=True, maintain_order=True),
    "top": lambda pl, a, b: a.sort("key", maintain_order=True).head(4),
    "over": lambda pl, a, b: a.with_columns(
        first=pl.col("load").first().over("key"), mirrored=pl.col("load").reverse().over("key")
    ),
    "explode": lambda pl, a, b: a.group_by("key", maintain_order=True).agg("load").explode("load"),
    "shared": lambda pl, a, b: (lambda s: pl.concat([s, s.head(2)]))(a.sort("n", descending=True)),
}

# Rows of a sample column: 1 is null, and 0 and 4 are equal.
SHAPES = {
    "mixed": ([0, 1, 2, 3, 4, 1, 0, 2, 0], [4, 1, 3, 3, 0]),
    "empty left": ([], [0, 1, 2]),
    "empty right": ([0, 1, 2], []),
    "all null": ([1] * 5, [1] * 4),
    "one key": ([2] * 8, [2] * 7),
}


def frames(pl, column, shape):
    return [
        pl.DataFrame([column.gather(rows).alias("key"), column.gather(rows[::-1]).alias("load")])
        .with_columns(n=pl.Series(range(len(rows)), dtype=pl.Int64))
        .lazy()
        for rows in SHAPES[shape]
    ]


@functools.cache
def expected(operator, shape, codes):
    column = polars.Series(codes, dtype=polars.Int64)
    return OPERATORS[operator](polars, *frames(polars, column, shape)).collect(engine="in-memory")


@pytest.mark.parametrize("type_source", TYPES)
def test_every_operator_carries_and_compares(mode, type_source):
    column = sample(frazil, type_source)
    values = VALUES[type_source]
    ascending = [values[2], values[0], values[3]]
    codes = tuple(None if value is None else ascending.index(value) for value in values)
    decode = dict(zip(codes, column.to_list()))
    for shape in SHAPES:
        inputs = frames(frazil, column, shape)
        for operator, run in OPERATORS.items():
            result, model = run(frazil, *inputs).collect(), expected(operator, shape, codes)
            assert result.columns == model.columns, (operator, shape)
            for name in model.columns:
                wanted = model[name].to_list()
                if not name.startswith("n"):
                    wanted = [decode[code] for code in wanted]
                    assert result[name].dtype == column.dtype, (operator, shape, name)
                assert result[name].to_list() == wanted, (operator, shape, name)


@pytest.mark.parametrize("operator", OPERATORS)
@pytest.mark.parametrize("shape", SHAPES)
def test_rows_are_counted_when_no_column_is_read(mode, operator, shape):
    codes = (1, None, 0, 2, 1)
    query = OPERATORS[operator](frazil, *frames(frazil, frazil.Series(codes), shape))
    assert query.select(frazil.len()).collect().item() == expected(operator, shape, codes).height


def test_frames_without_columns_go_through_operators(mode):
    bare = frazil.LazyFrame({"a": range(7)}).drop("a")
    assert bare.join(bare.head(3), how="cross").collect().shape == (21, 0)
    assert frazil.concat([bare, bare]).tail(9).collect().shape == (9, 0)
    assert bare.with_row_index().filter(frazil.col("index") > 4).collect().rows() == [(5,), (6,)]
    assert bare.group_by(frazil.lit(1)).len().collect().rows() == [(1, 7)]
