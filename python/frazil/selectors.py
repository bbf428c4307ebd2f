"""Expressions that pick columns by name, position or type, and combine as sets."""

from __future__ import annotations

import builtins
import datetime as dt
import functools
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, NoReturn, ParamSpec

from frazil import _core, datatypes, schema
from frazil.expr import Expr, selection
from frazil.expr.base import one_of as _one_of
from frazil.expr.base import spread as _spread
from frazil.expr.choices import TimeUnit

__all__ = [
    "Selector", "all", "alpha", "alphanumeric", "array", "binary", "boolean", "by_dtype",
    "by_index", "by_name", "categorical", "contains", "date", "datetime", "decimal", "digit",
    "duration", "empty", "ends_with", "enum", "exclude", "expand_selector", "first", "float",
    "integer", "is_selector", "last", "list", "map", "matches", "nested", "numeric", "object",
    "signed_integer", "starts_with", "string", "struct", "temporal", "time", "unsigned_integer",
]  # fmt: skip

_SIGNS = {"union": "|", "intersection": "&", "difference": "-"}
_LONGEST_TEXT = 1000
_Parameters = ParamSpec("_Parameters")

TimeUnits = str | Collection[str] | None
TimeZone = str | dt.tzinfo | None


class Selector(Expr):
    """Between two selectors, `|`, `&`, `-`, `^` and `~` work on sets of columns."""

    # As the user wrote it.
    _text = ""
    # Whether it looks at names or positions, and not at types alone.
    _reads_names = False

    @staticmethod
    def _of(node: _core.Node, text: str = "", reads_names: bool = False) -> Selector:
        selector = Selector.__new__(Selector)
        selector._node, selector._text, selector._reads_names = node, text, reads_names
        return selector

    def _combine(self, kind: str, other: Expr) -> Selector:
        text = f"[{self} {_SIGNS[kind]} {other}]"
        node = selection.combine(kind, self._node, other._node)
        reads_names = self._reads_names or getattr(other, "_reads_names", False)
        return self._of(node, text if len(text) < _LONGEST_TEXT else "[...]", reads_names)

    def __repr__(self) -> str:
        return self._text or str(self._node)

    __str__ = __repr__

    def __invert__(self) -> Selector:
        return all()._combine("difference", self)

    def __or__(self, other: Any) -> Any:
        return self._combine("union", other) if is_selector(other) else super().__or__(other)

    def __and__(self, other: Any) -> Any:
        if not is_selector(other):
            return super().__and__(other)
        return self._combine("intersection", other)

    def __sub__(self, other: Any) -> Any:
        return self._combine("difference", other) if is_selector(other) else super().__sub__(other)

    def __xor__(self, other: Any) -> Any:
        return (self - other) | (other - self) if is_selector(other) else super().__xor__(other)

    def __rsub__(self, other: Any) -> NoReturn:
        raise TypeError(
            "only a selector can have a selector taken from it: to subtract values, use `as_expr()`"
        )

    def __hash__(self) -> int:
        return hash(str(self._node))

    def as_expr(self) -> Expr:
        """A plain expression, whose operators work on values."""
        return Expr._from_node(self._node)

    def exclude(self, columns: Any, *more_columns: Any) -> Selector:
        """These columns, but for those with these names, patterns or types."""
        return self._combine("difference", _any_of(columns, *more_columns))


def _named(function: Callable[_Parameters, Selector]) -> Callable[_Parameters, Selector]:
    """Has the selector print as the call that made it."""

    @functools.wraps(function)
    def make(*args: _Parameters.args, **kwargs: _Parameters.kwargs) -> Selector:
        given = [repr(value) for value in args] + [f"{k}={v!r}" for k, v in kwargs.items()]
        text = f"cs.{function.__name__}({', '.join(given)})"
        selector = function(*args, **kwargs)
        return Selector._of(selector._node, text, selector._reads_names)

    return make


def _selector(kind: str, **options: builtins.object) -> Selector:
    node = _core.call("selector", [], {"kind": kind, **options})
    return Selector._of(node, reads_names=bool(options.get("names") or options.get("indices")))


def _flat(items: Iterable[Any]) -> builtins.list[Any]:
    return [one for item in items for one in _spread((item,))]


def _any_of(*items: Any) -> Selector:
    union = empty()
    for item in _flat(items):
        union = union._combine("union", Expr._from_node(selection.select(item)))
    return union


def _of_class(dtype: type, **parameters: builtins.object) -> Selector:
    return _selector("dtypes", type_ids=selection.type_ids(dtype), **parameters)


def _units(time_unit: TimeUnits) -> builtins.list[str] | None:
    if time_unit is None:
        return None
    return [_one_of("time_unit", unit, TimeUnit) for unit in _flat([time_unit])]


def _of_elements(inner: Selector | None) -> _core.Node | None:
    if inner is None:
        return None
    if not is_selector(inner) or inner._reads_names:
        raise TypeError(f"elements have no names or positions, so {inner!r} cannot pick among them")
    return inner._node


def _with_any_text(pattern: str, texts: Iterable[str | Collection[str]]) -> Selector:
    """The columns whose names match `pattern`, with any of the texts in place of its `{}`."""
    choices = [_core.escape_regex(text) for text in _flat(texts)]
    return matches(pattern.format(f"(?:{'|'.join(choices)})")) if choices else empty()


def is_selector(obj: Any) -> bool:
    """Whether `obj` is a selector."""
    return isinstance(obj, Selector)


def expand_selector(target: Any, selector: Expr, *, strict: bool = True) -> tuple[str, ...]:
    """The names that `selector` picks from a frame or a schema.

    Unless `strict`, any expression that only picks columns will do.
    """
    is_plain = isinstance(selector, Expr) and selector.meta.is_column_selection(
        allow_aliasing=False
    )
    if not (is_selector(selector) if strict else is_plain):
        raise TypeError(f"expected a selector, not {selector!r}")
    frame = (schema.empty_frame(target) if isinstance(target, Mapping) else target).lazy()
    return tuple(frame.select(selector).collect_schema())


@_named
def all() -> Selector:
    """Every column."""
    return _selector("all")


@_named
def empty() -> Selector:
    """No column."""
    return _selector("names", names=[])


@_named
def exclude(columns: Any, *more_columns: Any) -> Selector:
    """All columns but those that these names, types or selectors pick."""
    return all().exclude(columns, *more_columns)


@_named
def by_name(*names: str | Collection[str], require_all: bool = True) -> Selector:
    """The columns with exactly these names, in this order."""
    flat = _flat(names)
    if not builtins.all(isinstance(name, str) for name in flat):
        raise TypeError(f"expected the names of columns, not {flat!r}")
    return _selector("names", names=flat, strict=require_all, exact=True)


def _by_pattern(pattern: str) -> Selector:
    return _selector("names", names=[pattern])


@_named
def by_index(*indices: int | Sequence[int], require_all: bool = True) -> Selector:
    """The columns at these positions, which count from the end if negative."""
    flat = _flat(indices)
    if not builtins.all(isinstance(index, int) for index in flat):
        raise TypeError(f"expected the positions of columns, not {flat!r}")
    return _selector("indices", indices=flat, strict=require_all)


@_named
def first(*, strict: bool = True) -> Selector:
    """The first column."""
    return by_index(0, require_all=strict)


@_named
def last(*, strict: bool = True) -> Selector:
    """The last column."""
    return by_index(-1, require_all=strict)


@_named
def matches(pattern: str) -> Selector:
    """The columns in whose names a regular expression matches."""
    return _by_pattern(f"^(?s:.*)(?:{'.*' if pattern == '*' else pattern})(?s:.*)$")


@_named
def starts_with(*prefix: str) -> Selector:
    """The columns whose names start with any of these."""
    return _with_any_text("^{}", prefix)


@_named
def ends_with(*suffix: str) -> Selector:
    """The columns whose names end with any of these."""
    return _with_any_text("{}$", suffix)


@_named
def contains(*substring: str) -> Selector:
    """The columns whose names hold any of these."""
    return _with_any_text("{}", substring)


@_named
def alpha(ascii_only: bool = False, *, ignore_spaces: bool = False) -> Selector:
    """The columns whose names are all letters."""
    letters = "a-zA-Z" if ascii_only else r"\pL"
    return _by_pattern(f"^[{letters}{' ' * ignore_spaces}]+$")


@_named
def alphanumeric(ascii_only: bool = False, *, ignore_spaces: bool = False) -> Selector:
    """The columns whose names are all letters and digits."""
    characters = "a-zA-Z0-9" if ascii_only else r"\pL\d"
    return _by_pattern(f"^[{characters}{' ' * ignore_spaces}]+$")


@_named
def digit(ascii_only: bool = False) -> Selector:
    """The columns whose names are all digits."""
    return _by_pattern("^[0-9]+$" if ascii_only else r"^\d+$")


@_named
def by_dtype(*dtypes: Any) -> Selector:
    """The columns of these types, where a class matches any parameters."""
    return Selector._of(selection.select_types(_flat(dtypes)))


@_named
def string(*, include_categorical: bool = False) -> Selector:
    """The String columns."""
    return by_dtype(datatypes.String, *[datatypes.Categorical] * include_categorical)


@_named
def datetime(
    time_unit: TimeUnits = None, time_zone: TimeZone | Collection[TimeZone] = ("*", None)
) -> Selector:
    """The Datetime columns. Among zones, "*" is any and None is none."""
    given = _flat([time_zone])
    if not builtins.all(isinstance(zone, (str, dt.tzinfo, type(None))) for zone in given):
        raise TypeError(f"expected time zones or their names, not {time_zone!r}")
    zones = ["" if zone is None else str(zone) for zone in given]
    return _of_class(datatypes.Datetime, time_units=_units(time_unit), time_zones=zones)


@_named
def duration(time_unit: TimeUnits = None) -> Selector:
    """The Duration columns."""
    return _of_class(datatypes.Duration, time_units=_units(time_unit))


@_named
def list(inner: Selector | None = None) -> Selector:
    """The List columns, whose elements `inner` picks."""
    return _of_class(datatypes.List, inner=_of_elements(inner))


@_named
def array(inner: Selector | None = None, *, width: int | None = None) -> Selector:
    """The Array columns of this width, whose elements `inner` picks."""
    return _of_class(datatypes.Array, inner=_of_elements(inner), width=width)


@_named
def binary() -> Selector:
    """The Binary columns."""
    return _of_class(datatypes.Binary)


@_named
def boolean() -> Selector:
    """The Boolean columns."""
    return _of_class(datatypes.Boolean)


@_named
def categorical() -> Selector:
    """The Categorical columns."""
    return _of_class(datatypes.Categorical)


@_named
def enum() -> Selector:
    """The Enum columns."""
    return _of_class(datatypes.Enum)


@_named
def date() -> Selector:
    """The Date columns."""
    return _of_class(datatypes.Date)


@_named
def time() -> Selector:
    """The Time columns."""
    return _of_class(datatypes.Time)


@_named
def temporal() -> Selector:
    """The date, time and duration columns."""
    return _of_class(datatypes.TemporalType)


@_named
def decimal() -> Selector:
    """The Decimal columns."""
    return _of_class(datatypes.Decimal)


@_named
def float() -> Selector:
    """The float columns."""
    return _of_class(datatypes.FloatType)


@_named
def integer() -> Selector:
    """The integer columns."""
    return _of_class(datatypes.IntegerType)


@_named
def signed_integer() -> Selector:
    """The signed integer columns."""
    return _of_class(datatypes.SignedIntegerType)


@_named
def unsigned_integer() -> Selector:
    """The unsigned integer columns."""
    return _of_class(datatypes.UnsignedIntegerType)


@_named
def numeric() -> Selector:
    """The integer, float and Decimal columns."""
    return _of_class(datatypes.NumericType)


@_named
def struct() -> Selector:
    """The Struct columns."""
    return _of_class(datatypes.Struct)


@_named
def map() -> Selector:
    """The Map columns."""
    return _of_class(datatypes.Map)


@_named
def nested() -> Selector:
    """The List, Array, Struct and Map columns."""
    return _of_class(datatypes.NestedType)


@_named
def object() -> Selector:
    """The Object columns."""
    return _of_class(datatypes.Object)
