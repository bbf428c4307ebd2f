"""The sweep's table: each main type in a few variants, and keys to group by."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import polars as pl

FEW_GROUPS = 100
ROWS_IN_SMALL_GROUPS = 10
ZONE = "America/New_York"

# For each main type, the columns that have it.
VARIANTS = {
    "integer": ("int", "int_nulls", "int_sorted", "int_few"),
    "float": ("float", "float_nulls", "float_sorted"),
    "boolean": ("bool", "bool_nulls"),
    "text": ("ascii", "unicode_nulls", "text_few"),
    "time": ("time_sorted", "time_zoned", "date_nulls"),
    "duration": ("duration",),
    "decimal": ("decimal",),
    "categorical": ("categorical",),
    "binary": ("binary",),
    "list": ("int_list", "text_list"),
    "array": ("array",),
    "struct": ("struct",),
}

_SYLLABLES = ("ka", "ro", "Min", "te", "su", "lab", "on", "Vi", "de", "par", "el", "ab")
_ACCENTED = ("kä", "rö", "Мин", "té", "水", "lab", "ón", "Ví", "de", "παρ", "el", "ab")
_MICROSECONDS_IN_YEAR = 365 * 86_400 * 10**6


def _columns(rows: int, edition: int) -> dict[str, Any]:
    seeds = iter(range(edition * 1000, (edition + 1) * 1000))

    def below(end: int) -> pl.Expr:
        return (pl.int_range(rows).hash(next(seeds)) % end).cast(pl.Int64)

    def with_nulls(values: pl.Expr) -> pl.Expr:
        return pl.when(below(10) > 0).then(values)

    def word(syllables: tuple[str, ...], length: int) -> pl.Expr:
        pick = pl.lit(pl.Series(syllables)).gather
        return pl.concat_str(pick(below(len(syllables))) for _ in range(length))

    def phrase(syllables: tuple[str, ...]) -> pl.Expr:
        """Some fit in a string's view, and most do not."""
        words = pl.concat_str([word(syllables, n) for n in (2, 3, 2, 4)], separator=" ")
        return words.str.head(below(26) + 6)

    def short_list(item: Callable[[], pl.Expr]) -> pl.Expr:
        return pl.concat_list(item() for _ in range(7)).list.head(below(7) + 1)

    def instants() -> pl.Expr:
        return (below(5 * _MICROSECONDS_IN_YEAR) + 50 * _MICROSECONDS_IN_YEAR).cast(pl.Datetime)

    def fraction() -> pl.Expr:
        return (below(10**9) + 1) / 10**6

    return {
        "int": below(rows) + 1,
        "int_nulls": with_nulls(below(10**6) + 1),
        "int_sorted": below(3).cum_sum() + 1,
        "int_few": below(50) + 1,
        "float": fraction(),
        "float_nulls": with_nulls(fraction()),
        "float_sorted": fraction().sort(),
        "bool": below(2) == 0,
        "bool_nulls": with_nulls(below(10) > 0),
        "ascii": phrase(_SYLLABLES),
        "unicode_nulls": with_nulls(phrase(_ACCENTED)),
        "text_few": word(_SYLLABLES, 2),
        "time_sorted": instants().sort(),
        "time_zoned": instants().dt.convert_time_zone(ZONE),
        "date_nulls": with_nulls(instants().dt.date()),
        "duration": below(10**11).cast(pl.Duration),
        "decimal": ((below(10**7) + 1) / 100).cast(pl.Decimal(15, 2)),
        "categorical": word(_SYLLABLES, 3).cast(pl.Categorical),
        "binary": phrase(_SYLLABLES).cast(pl.Binary),
        "int_list": short_list(lambda: below(100)),
        "text_list": short_list(lambda: word(_SYLLABLES, 2)),
        "array": pl.concat_arr(fraction() for _ in range(4)),
        "struct": pl.struct(a=below(1000), b=word(_SYLLABLES, 2)),
        "few": below(FEW_GROUPS),
        "many": below(rows // ROWS_IN_SMALL_GROUPS),
    }


def write_table(path: Path, rows: int) -> None:
    """Beside each column `x` is `x_2`, with other values of the same kind."""
    first = pl.select(**_columns(rows, 0), row=pl.int_range(rows))
    second = pl.select(**_columns(rows, 1)).rename(lambda name: f"{name}_2")
    texts: dict[str, Any] = {
        "int_text": pl.col("int").cast(pl.String),
        "float_text": pl.col("float").round(2).cast(pl.String),
        "date_text": pl.col("date_nulls").cast(pl.String),
        "time_text": pl.col("time_zoned").dt.strftime("%Y-%m-%d %H:%M:%S"),
        "clock_text": pl.col("time_zoned").dt.strftime("%H:%M:%S"),
        "json_text": pl.col("struct").struct.json_encode(),
        "hex_text": pl.col("binary").bin.encode("hex"),
    }
    staged = path.with_suffix(".partial")
    first.hstack(second).with_columns(**texts).write_parquet(staged, row_group_size=250_000)
    staged.rename(path)
