"""Spellings that Polars has removed and real code still uses. Each warns, and names the new one.

They are patched in from here, so that the rest of the package and its signatures know only the new.
"""

from __future__ import annotations

import contextlib
import functools
import sys
from collections.abc import Callable
from typing import Any, ParamSpec, Self, TypeVar

from frazil._warnings import warn

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")
_Function = Callable[..., Any]
# Takes a call's arguments, changes its keywords in place, and returns the positional ones.
_Translation = Callable[[tuple[Any, ...], dict[str, Any]], tuple[Any, ...]]


def _warn(old: str, new: str) -> None:
    warn(f"`{old}` is deprecated: use {new}", DeprecationWarning)


def _superseded(old: str, new: str) -> _Translation:
    def translate(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
        _warn(old, new)
        return args

    return translate


def _translated(function: _Function, translate: _Translation) -> _Function:
    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        if len(args) == 1 and not kwargs:
            return function(args[0])
        return function(*translate(args, kwargs), **kwargs)

    return call


def _renaming(**new_names: str | None) -> _Translation:
    """A keyword whose new name is None is dropped."""

    def translate(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
        for old, new in new_names.items():
            if old in kwargs:
                _warn(f"{old}=", f"`{new}=`" if new else "the same call without it")
                if new in kwargs:
                    raise TypeError(f"got both `{old}` and `{new}`")
                value = kwargs.pop(old)
                if new:
                    kwargs[new] = value
        return args

    return translate


def renamed(
    **new_names: str,
) -> Callable[[Callable[_Parameters, _Result]], Callable[_Parameters, _Result]]:
    """A decorator for functions in modules that `import frazil` does not load."""
    return lambda function: _translated(function, _renaming(**new_names))


def _outer_join(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
    how_position = 3
    if kwargs.get("how") == "outer":
        _warn('how="outer"', '`how="full"`')
        kwargs["how"] = "full"
    elif len(args) > how_position and args[how_position] == "outer":
        _warn('how="outer"', '`how="full"`')
        return (*args[:how_position], "full")
    return args


def _streaming(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
    if "streaming" in kwargs:
        _warn("streaming=", "`engine=`")
        kwargs.setdefault("engine", "streaming" if kwargs.pop("streaming") else "in-memory")
    return args


def _ordering(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
    is_positional = args[1:] in (("lexical",), ("physical",))
    if is_positional or "ordering" in kwargs:
        _warn("Categorical(ordering=)", "`Categorical()`, whose order is always lexical")
        kwargs.pop("ordering", None)
    return args[:1] if is_positional else args


def _zero_copy_only(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
    if "zero_copy_only" in kwargs:
        _warn("zero_copy_only=", "`allow_copy=`")
        kwargs["allow_copy"] = not kwargs.pop("zero_copy_only")
    return args


def _with_row_count(frame: Any, name: str = "row_nr", offset: int = 0) -> Any:
    """The old name of `with_row_index`."""
    _warn("with_row_count", "`with_row_index`")
    return frame.with_row_index(name, offset)


def _melt(
    frame: Any,
    id_vars: Any = None,
    value_vars: Any = None,
    variable_name: str | None = None,
    value_name: str | None = None,
) -> Any:
    """The old name of `unpivot`."""
    _warn("melt", "`unpivot`")
    names = {"variable_name": variable_name, "value_name": value_name}
    return frame.unpivot(value_vars, index=id_vars, **names)


def _fetch(query: Any, n_rows: int = 500) -> Any:
    """The old way to write `head(n_rows).collect()`."""
    _warn("fetch", "`head(n_rows).collect()`")
    return query.head(n_rows).collect()


def _group_count(groups: Any) -> Any:
    """The old name of `len`."""
    _warn("count", "`len`")
    return groups.len("count")


def _string_concat(strings: Any, delimiter: str = "-", *, ignore_nulls: bool = True) -> Any:
    """The old name of `join`."""
    _warn("str.concat", "`str.join`")
    return strings.join(delimiter, ignore_nulls=ignore_nulls)


def _get_categories(categories: Any) -> Any:
    """The labels of an Enum, or those that a Categorical column uses."""
    _warn("cat.get_categories", "`unique()`, or the categories of an Enum type")
    return categories._call("get_categories")


def _with_upper_bound(to_struct: _Function) -> _Function:
    @functools.wraps(to_struct)
    def call(lists: Any, fields: Any = None, **old: Any) -> Any:
        strategy, count = old.pop("n_field_strategy", None), old.pop("upper_bound", None)
        # The strategy was once the first argument, and must not become a field's name.
        is_strategy = isinstance(fields, str) and fields in ("first_non_null", "max_width")
        has_names = not (fields is None or is_strategy or callable(fields))
        if not has_names and count is None:
            raise TypeError(
                "`list.to_struct` needs the names of its `fields`; `list.len().max()` tells how "
                "many the longest list fills"
            )
        if count is not None or strategy:
            _warn("n_field_strategy=" if count is None else "upper_bound=", "`fields=`")
        if not has_names:
            name_of = fields if callable(fields) else "field_{}".format
            fields = [name_of(position) for position in range(count)]
        return to_struct(lists, fields, **old)

    return call


class StringCache(contextlib.ContextDecorator):
    """Does nothing: Categoricals share their categories without it."""

    def __enter__(self) -> Self:
        enable_string_cache()
        return self

    def __exit__(self, *exception: object) -> None:
        return None


def enable_string_cache() -> None:
    """Does nothing: Categoricals share their categories without it."""
    _warn("the string cache", "`Categories`, which Categoricals always share")


disable_string_cache = enable_string_cache


def using_string_cache() -> bool:
    """Always true."""
    enable_string_cache()
    return True


def moved_name(module: str, name: str) -> Any:
    """An exception or a group of types, which were once at the top level too; else None."""
    for path in ("frazil.exceptions", "frazil.datatypes.group"):
        home = sys.modules[path]
        if name.endswith(("Error", "Warning", "Exception", "_DTYPES")) and hasattr(home, name):
            _warn(f"{module}.{name}", f"`{path}.{name}`")
            return getattr(home, name)
    return None


def install(package: Any) -> None:
    """Add the old spellings to the package's classes and functions."""

    def patch(owner: Any, name: str, translate: _Translation) -> None:
        setattr(owner, name, _translated(getattr(owner, name), translate))

    for name in (
        "StringCache",
        "enable_string_cache",
        "disable_string_cache",
        "using_string_cache",
    ):
        setattr(package, name, globals()[name])
    for frame in (package.DataFrame, package.LazyFrame):
        patch(frame, "join", _outer_join)
        patch(frame, "join", _renaming(join_nulls="nulls_equal"))
        frame.with_row_count = _with_row_count
        frame.melt = _melt
    patch(package.DataFrame, "upsample", _renaming(by="group_by"))
    patch(package.DataFrame, "pivot", _renaming(columns="on"))
    patch(package, "read_csv", _renaming(dtypes="schema_overrides", n_threads=None))
    patch(package, "scan_csv", _renaming(dtypes="schema_overrides"))
    patch(package.LazyFrame, "collect", _streaming)
    patch(package.LazyFrame, "explain", _streaming)
    package.LazyFrame.fetch = _fetch
    package.frame.group_by.Groups.count = _group_count
    for owner in (package.Expr, package.Series):
        patch(owner, "cut", _superseded("cut", "`bin_intervals`"))
        patch(owner, "qcut", _superseded("qcut", "`bin_quantiles` or `bin_ranks`"))
        for name in dir(owner):
            if name.startswith(("rolling_", "ewm_", "cumulative_eval")):
                patch(owner, name, _renaming(min_periods="min_samples"))
    column = package.col("")
    type(column.str).concat = _string_concat
    type(column.cat).get_categories = _get_categories
    type(column.list).to_struct = _with_upper_bound(type(column.list).to_struct)
    patch(package.Categorical, "__init__", _ordering)
    patch(package.Series, "to_numpy", _zero_copy_only)
