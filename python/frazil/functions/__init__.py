"""The functions that make expressions."""

from frazil.functions.aggregation import all, any, count, first, implode, last, len, max, mean, median, min, n_unique, std, sum, var
from frazil.functions.columns import col, exclude, lit, nth, when
from frazil.functions.horizontal import all_horizontal, any_horizontal, coalesce, max_horizontal, mean_horizontal, min_horizontal, sum_horizontal
from frazil.functions.temporal import date, datetime, duration, time

__all__ = [
    "all", "all_horizontal", "any", "any_horizontal", "coalesce", "col", "count", "date",
    "datetime", "duration", "exclude", "first", "implode", "last", "len", "lit", "max",
    "max_horizontal", "mean", "mean_horizontal", "median", "min", "min_horizontal", "n_unique",
    "nth", "std", "sum", "sum_horizontal", "time", "var", "when",
]  # fmt: skip
