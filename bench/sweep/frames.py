"""The methods of frames and Series that work on rows, and the functions that make frames."""

import io
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from bench.sweep.case import Case, Match

Run = Callable[[Any, Any], Any]

_MIXED = ("row", "few", "many", "int", "float", "float_nulls", "ascii", "text_few", "time_sorted")
_NUMBERS = ("int", "int_nulls", "float", "float_nulls")
_KEYS = ("int", "int_sorted", "int_few", "float", "ascii", "text_few", "time_zoned", "categorical")
_WIDE_COLUMNS = 1000
_FORMATS = ("csv", "ndjson", "json", "ipc", "ipc_stream", "parquet", "avro")


def _mixed(_: Any, table: Any) -> Any:
    return table.select(_MIXED)


def _numbers(_: Any, table: Any) -> Any:
    return table.select(_NUMBERS)


def _short(pl: Any, table: Any) -> Any:
    """For what makes a Python object of each value."""
    return _mixed(pl, table).head(table.height // 10)


def _wide(pl: Any, table: Any) -> Any:
    columns = {f"c{i}": pl.col("float") + i for i in range(_WIDE_COLUMNS)}
    return table.head(table.height // 200).select("few", **columns)


def _sum(pl: Any) -> Any:
    return pl.col("float").sum()


_ON_MIXED: dict[str, Run] = {
    "cast": lambda pl, t: t.lazy().cast({"int": pl.Float64}),
    "count": lambda pl, t: t.lazy().count(),
    "describe": lambda pl, t: t.drop("time_sorted").describe(),
    "drop": lambda pl, t: t.drop("int"),
    "drop_nans": lambda pl, t: t.lazy().drop_nans(),
    "drop_nulls": lambda pl, t: t.lazy().drop_nulls(),
    "fill_nan": lambda pl, t: t.lazy().fill_nan(0),
    "fill_null": lambda pl, t: t.lazy().fill_null(0),
    "fill_null forward": lambda pl, t: t.lazy().fill_null(strategy="forward"),
    "filter half": lambda pl, t: t.lazy().filter(pl.col("few") < 50),
    "filter few": lambda pl, t: t.lazy().filter(few=7),
    "remove": lambda pl, t: t.lazy().remove(few=7),
    "gather": lambda pl, t: t.gather(t["int"] - 1),
    "gather_every": lambda pl, t: t.lazy().gather_every(3),
    "interpolate": lambda pl, t: t.lazy().select("float_nulls", "float").interpolate(),
    "is_sorted": lambda pl, t: t.is_sorted("time_sorted", "row"),
    "max": lambda pl, t: t.lazy().max(),
    "min": lambda pl, t: t.lazy().min(),
    "merge_sorted": lambda pl, t: (
        t.lazy().merge_sorted(t.lazy(), "time_sorted").select("time_sorted")
    ),
    "null_count": lambda pl, t: t.lazy().null_count(),
    "partition_by": lambda pl, t: t.partition_by("few"),
    "pivot": lambda pl, t: t.pivot(
        "few", index="text_few", values="float", aggregate_function="sum"
    ),
    "rechunk": lambda pl, t: pl.concat([t, t], rechunk=False).rechunk(),
    "rename": lambda pl, t: t.rename({"int": "other"}),
    "reverse": lambda pl, t: t.lazy().reverse(),
    "select": lambda pl, t: t.select("ascii", "int"),
    "shift": lambda pl, t: t.lazy().shift(1),
    "slice": lambda pl, t: t.slice(1000, t.height // 2),
    "sort by two": lambda pl, t: t.lazy().sort("text_few", "row", descending=[True, False]),
    "sql": lambda pl, t: t.sql("SELECT few, sum(float) AS f FROM self GROUP BY few ORDER BY few"),
    "to_dummies": lambda pl, t: t.select(pl.col("few") % 10).to_dummies(),
    "to_struct": lambda pl, t: t.to_struct("all"),
    "top_k": lambda pl, t: t.lazy().top_k(100, by=["float", "row"]).sort("row"),
    "bottom_k": lambda pl, t: t.lazy().bottom_k(100, by=["ascii", "row"]).sort("row"),
    "unpivot": lambda pl, t: t.lazy().unpivot(["float", "float_nulls"], index="row"),
    "unstack": lambda pl, t: t.select("int", "float").unstack(step=t.height // 10),
    "update": lambda pl, t: t.lazy().update(t.lazy().select("row", float="float_nulls"), on="row"),
    "upsample": lambda pl, t: t.select(pl.col("row") * 2, "float").upsample("row", every="1i"),
    "with_columns": lambda pl, t: t.with_columns(double=pl.col("float") * 2),
    "with_row_index": lambda pl, t: t.lazy().with_row_index(),
    "concat": lambda pl, t: pl.concat([t, t, t]),
    "concat diagonal": lambda pl, t: pl.concat([t.drop("int"), t.drop("ascii")], how="diagonal"),
    "concat horizontal": lambda pl, t: pl.concat(
        [t.select("int"), t.drop("int")], how="horizontal"
    ),
    "join_asof": lambda pl, t: t.lazy().join_asof(t.lazy().gather_every(9), on="time_sorted"),
    "join_asof by": lambda pl, t: t.lazy().join_asof(
        t.lazy().gather_every(9), on="row", by="few", check_sortedness=False
    ),
    "group_by_dynamic": lambda pl, t: (
        t.lazy().group_by_dynamic("time_sorted", every="1d").agg(_sum(pl))
    ),
    "group_by_dynamic overlapping": lambda pl, t: (
        t.lazy().group_by_dynamic("time_sorted", every="1d", period="7d").agg(_sum(pl))
    ),
    "rolling": lambda pl, t: t.lazy().rolling("time_sorted", period="1h").agg(_sum(pl)),
    "Series.scatter": lambda pl, t: t["float"].clone().scatter([5, 70], 0.0),
    "Series.set": lambda pl, t: t["float"].set(t["few"] < 9, 0.0),
    "Series.zip_with": lambda pl, t: t["float"].zip_with(t["few"] < 9, t["float_nulls"]),
    "Series.to_numpy": lambda pl, t: t["float_nulls"].to_numpy(),
    "Series.shrink_dtype": lambda pl, t: t["few"].shrink_dtype(),
}
_IN_ANY_ORDER: dict[str, Run] = {
    "unique rows": lambda pl, t: t.lazy().select("few", "text_few").unique(),
    "unique rows, all distinct": lambda pl, t: t.lazy().unique(),
    "group_by two keys": lambda pl, t: t.lazy().group_by("few", "text_few").agg(_sum(pl)),
    "group_by head": lambda pl, t: t.lazy().group_by("many").head(2),
    "group_by tail": lambda pl, t: t.lazy().group_by("few").tail(2),
    "group_by all": lambda pl, t: t.lazy().select("many", "int", "ascii").group_by("many").all(),
    "group_by_dynamic in groups": lambda pl, t: (
        t.lazy().group_by_dynamic("time_sorted", every="1w", group_by="few").agg(_sum(pl))
    ),
    "rolling in groups": lambda pl, t: (
        t.lazy().rolling("time_sorted", period="1d", group_by="few").agg(_sum(pl))
    ),
    "join cross": lambda pl, t: (
        t.lazy().head(1000).join(t.lazy().select(r="row").head(1000), how="cross")
    ),
    "join_where": lambda pl, t: (
        t.lazy()
        .head(20_000)
        .select("row", "int")
        .join_where(
            t.lazy().head(2000).select(a="int", b=pl.col("int") + 5000),
            pl.col("int") >= pl.col("a"),
            pl.col("int") < pl.col("b"),
        )
    ),
}
_ON_NUMBERS: dict[str, Run] = {
    **{
        name: partial(lambda name, pl, t: getattr(t, name)(), name)
        for name in (
            "sum",
            "mean",
            "median",
            "std",
            "var",
            "n_unique",
            "is_duplicated",
            "is_unique",
            "to_numpy",
            "sum_horizontal",
            "mean_horizontal",
            "min_horizontal",
            "max_horizontal",
        )
    },
    "quantile": lambda pl, t: t.quantile(0.3),
    "corr": lambda pl, t: t.select("int", "float").corr(),
    "fold": lambda pl, t: t.fold(lambda left, right: left + right),
    "transpose": lambda pl, t: t.head(2000).transpose(),
}
_ON_SHORT: dict[str, Run] = {
    **{
        name: partial(lambda name, pl, t: getattr(t, name)(), name) for name in ("rows", "to_dicts")
    },
    "iter_rows": lambda pl, t: list(t.iter_rows()),
    "to_dict": lambda pl, t: t.to_dict(as_series=False),
    "rows_by_key": lambda pl, t: t.rows_by_key("few"),
    "Series.to_list": lambda pl, t: t["ascii"].to_list(),
    "map_elements": lambda pl, t: t.select(pl.col("int").map_elements(abs, return_dtype=pl.Int64)),
    "map_rows": lambda pl, t: t.select("int", "few").map_rows(sum),
    "iterate groups": lambda pl, t: [part for _, part in t.group_by("few")],
}
_ON_WIDE: dict[str, Run] = {
    "z-scores": lambda pl, t: t.lazy().select((pl.all() - pl.all().mean()) / pl.all().std()),
    "arithmetic": lambda pl, t: t.lazy().select(pl.all() * 2 + 1),
    "sum": lambda pl, t: t.lazy().sum(),
    "sum_horizontal": lambda pl, t: t.lazy().select(pl.sum_horizontal(pl.all())),
    "grouped means": lambda pl, t: t.lazy().group_by("few", maintain_order=True).mean(),
    "filter": lambda pl, t: t.lazy().filter(pl.col("few") < 50),
    "sort": lambda pl, t: t.lazy().sort("few", maintain_order=True),
    "fill_null": lambda pl, t: t.lazy().fill_null(0),
    "unpivot": lambda pl, t: t.lazy().unpivot(index="few"),
}
_BY_KEY: dict[str, tuple[Callable[[Any, Any, str], Any], Match]] = {
    "sort": (lambda pl, rows, key: rows.sort(key, maintain_order=True), Match.EXACT),
    "unique": (lambda pl, rows, key: rows.unique(key, keep="first"), Match.ANY_ORDER),
    "unique in order": (
        lambda pl, rows, key: rows.unique(key, keep="last", maintain_order=True),
        Match.EXACT,
    ),
    "group_by": (
        lambda pl, rows, key: rows.group_by(key).agg(pl.col("float_2").sum()),
        Match.ANY_ORDER,
    ),
    "over": (lambda pl, rows, key: rows.select(pl.col("float_2").mean().over(key)), Match.EXACT),
}


def _by_key(query: Callable[[Any, Any, str], Any], key: str, pl: Any, table: Any) -> Any:
    return query(pl, table.lazy().select(key, "row", "float_2"), key)


def _join_sides(key: str, pl: Any, table: Any) -> Any:
    """The right side has each of about half of the keys once."""
    keys = table.select(key, right="row").unique(key, keep="first", maintain_order=True)
    return table.select(key, "row"), keys.gather_every(2)


def _join(how: str, key: str, pl: Any, sides: Any) -> Any:
    return sides[0].lazy().join(sides[1].lazy(), on=key, how=how)


def _write(file_format: str, pl: Any, table: Any) -> bytes:
    getattr(table, f"write_{file_format}")(file := io.BytesIO())
    return file.getvalue()


def _as_file(file_format: str, pl: Any, table: Any) -> bytes:
    return _write(file_format, pl, _mixed(pl, table).drop("time_sorted"))


def _read(file_format: str, pl: Any, content: bytes) -> Any:
    return getattr(pl, f"read_{file_format}")(io.BytesIO(content))


def _conversions() -> Iterator[Case]:
    for file_format in _FORMATS:
        yield Case(f"write_{file_format}", partial(_write, file_format), Match.SHAPE, _mixed)
        make = partial(_as_file, file_format)
        yield Case(f"read_{file_format}", partial(_read, file_format), prepare=make)
    yield Case("to_arrow", lambda pl, t: t.to_arrow(), prepare=_mixed)
    yield Case("to_pandas", lambda pl, t: t.to_pandas().shape, prepare=_mixed)
    sources: dict[str, Run] = {
        "from_arrow": lambda pl, t: _mixed(pl, t).to_arrow(),
        "from_pandas": lambda pl, t: _mixed(pl, t).to_pandas(),
        "from_numpy": lambda pl, t: _numbers(pl, t).to_numpy(order="c"),
        "from_dicts": lambda pl, t: _short(pl, t).to_dicts(),
        "from_dict": lambda pl, t: _short(pl, t).to_dict(as_series=False),
    }
    for name, source in sources.items():
        yield Case(name, partial(lambda name, pl, x: getattr(pl, name)(x), name), prepare=source)


def cases() -> Iterator[Case]:
    """All of them."""
    for label, runs, match, prepare in (
        ("frame", _ON_MIXED, Match.EXACT, _mixed),
        ("frame", _IN_ANY_ORDER, Match.ANY_ORDER, _mixed),
        ("numbers", _ON_NUMBERS, Match.EXACT, _numbers),
        ("objects", _ON_SHORT, Match.EXACT, _short),
        ("wide", _ON_WIDE, Match.EXACT, _wide),
    ):
        for name, run in runs.items():
            yield Case(f"{label}: {name}", run, match, prepare)
    yield Case("frame: sample", lambda pl, t: t.sample(fraction=0.5, seed=1), Match.SHAPE, _mixed)
    yield Case("frame: hash_rows", lambda pl, t: t.hash_rows(), Match.SHAPE, _mixed)
    yield Case(
        "frame: explode", lambda pl, t: t.lazy().select(*_MIXED, "int_list").explode("int_list")
    )
    yield Case("frame: unnest", lambda pl, t: t.lazy().select("row", "struct").unnest("struct"))
    yield Case(
        "frame: equals",
        lambda pl, pair: pair[0].equals(pair[1]),
        prepare=lambda pl, t: (_mixed(pl, t), _mixed(pl, t).reverse().reverse()),
    )
    for key in _KEYS:
        for name, (query, match) in _BY_KEY.items():
            yield Case(f"frame: {name} by {key}", partial(_by_key, query, key), match)
        for how in ("inner", "left", "full", "semi", "anti") if key == "int" else ("inner",):
            run, sides = partial(_join, how, key), partial(_join_sides, key)
            yield Case(f"frame: join {how} by {key}", run, Match.ANY_ORDER, sides)
    yield from _conversions()
