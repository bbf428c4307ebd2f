"""What every expression holds, and how users' arguments become its nodes."""

from __future__ import annotations

import datetime as dt
import operator
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias, get_args

from frazil import _core
from frazil._keywords import check_choice, refuse_polars
from frazil._polars_objects import adopted
from frazil.expr.advice import compared

if TYPE_CHECKING:
    from frazil.expr.expr import Expr

# An expression, a column's name, a Series, or any Python or NumPy value that makes a literal.
IntoExpr: TypeAlias = Any
IntoExprColumn: TypeAlias = Any


class ExprBase:
    """The root of `Expr`, whose methods are grouped by subject in subclasses of this."""

    _node: _core.Node
    _expr_class: ClassVar[type[Expr]]

    @staticmethod
    def _from_node(node: _core.Node) -> Expr:
        expr = object.__new__(ExprBase._expr_class)
        expr._node = node
        return expr

    def _call(self, function: str, /, *arguments: object, **options: object) -> Expr:
        return call(function, self._node, *arguments, **options)


class Namespace:
    """The methods behind an accessor such as `.str`."""

    _prefix: ClassVar[str]

    def __init__(self, expr: ExprBase) -> None:
        self._node = expr._node

    def _call(self, function: str, /, *arguments: object, **options: object) -> Expr:
        return call(f"{self._prefix}.{function}", self._node, *arguments, **options)


# The options that are never negative.
_COUNTS = frozenset({
    "bin_count", "ddof", "decimals", "group_index", "limit", "min_samples", "scale", "width",
    "window_size",
})  # fmt: skip


def check_unsigned(keyword: str, value: Any) -> None:
    """Raise what Polars does for a count that is no whole number, or a negative one."""
    if value is not None and operator.index(value) < 0:
        raise OverflowError(f"`{keyword}` cannot be negative, but is {value}")


def call(function: str, /, *arguments: object, **options: object) -> Expr:
    """Call a function of the engine. A string among the arguments is a literal."""
    for keyword in _COUNTS.intersection(options):
        if keyword != "window_size" or not function.endswith("_by"):
            check_unsigned(keyword, options[keyword])
    nodes = [parse_expr(argument, str_as_lit=True) for argument in arguments]
    return ExprBase._from_node(_core.call(function, nodes, options))


def parse_expr(value: IntoExpr, *, str_as_lit: bool = False) -> _core.Node:
    """The node for one argument. A string names a column unless `str_as_lit`."""
    if isinstance(value, ExprBase):
        return value._node
    if isinstance(value, _core.Node):
        return value
    if isinstance(value, str) and not str_as_lit:
        return _core.columns([value])
    return _core.literal(adopted(value))


def is_series(value: object) -> bool:
    """Whether `value` is a Series, whose module imports this one."""
    return hasattr(type(value), "__arrow_c_stream__") and hasattr(value, "_series")


def spread(values: tuple[Any, ...]) -> Iterable[Any]:
    """Positional arguments, of which a lone iterable stands for its items."""
    if len(values) != 1:
        return values
    (value,) = values
    if isinstance(value, (ExprBase, str, bytes)):
        return values
    if is_series(value := adopted(value)):
        return (value,)
    refuse_polars(value)
    if isinstance(value, Mapping):
        raise TypeError("cannot take a dictionary of expressions: pass it as `**dictionary`")
    return value if isinstance(value, Iterable) else values


def parse_exprs(*exprs: IntoExpr | Iterable[IntoExpr], **named: IntoExpr) -> list[_core.Node]:
    """The nodes for `*exprs, **named`, where a keyword names its expression."""
    nodes = [parse_expr(expr) for expr in spread(exprs)]
    for name, expr in named.items():
        nodes.append(_core.call("alias", [parse_expr(expr)], {"name": name}))
    return nodes


def parse_keys(*keys: Any) -> list[_core.Node]:
    """The nodes for keys and lists of keys; none for None.

    Unlike in `parse_exprs`, a list beside other arguments is no literal: that would part no rows.
    """
    return [node for key in keys if key is not None for node in parse_exprs(key)]


def parse_group_keys(*keys: Any, **named: IntoExpr) -> list[_core.Node]:
    """As `parse_keys`, but None is a key that all rows share, and a keyword names its key."""
    return [node for key in keys for node in parse_exprs(key)] + parse_exprs(**named)


def parse_predicates(
    *predicates: IntoExpr | Iterable[IntoExpr], **constraints: object
) -> _core.Node:
    """The node that holds where all predicates do, and each named column has its given value."""
    nodes = parse_exprs(*predicates)
    for name, value in constraints.items():
        nodes.append(call("eq", _core.columns([name]), compared(value))._node)
    if not nodes:
        raise TypeError("at least one predicate or constraint is needed")
    return nodes[0] if len(nodes) == 1 else _core.call("all_horizontal", nodes)


def one_of(keyword: str, value: str, choices: object) -> str:
    """Return `value`, which must be among those of the Literal type `choices`."""
    check_choice(keyword, value, get_args(choices))
    return value


def as_names(keyword: str, names: Any) -> Any:
    """An option that is a list of strings, of which a bare one is a mistake."""
    if isinstance(names, str):
        raise TypeError(f"`{keyword}` takes a list, not a string: pass [{names!r}]")
    return as_list(names)


def as_list(values: Any) -> Any:
    """An option that is a list, from any iterable. Any other value stays as it is."""
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else values


def flags_for(keyword: str, flags: Any, keys: list[_core.Node]) -> Any:
    """One flag for all the keys, or one for each."""
    flags = as_list(flags)
    has_selector = any(_core.Meta(key).has_multiple_outputs() for key in keys)
    if isinstance(flags, list) and len(flags) != len(keys) and not has_selector:
        raise ValueError(
            f"the length of `{keyword}` ({len(flags)}) does not match the length of `by` "
            f"({len(keys)})"
        )
    return flags


def duration_text(length: Any) -> Any:
    """A timedelta as a string such as "1d500us". Any other value stays as it is."""
    if not isinstance(length, dt.timedelta):
        return length
    size = abs(length)
    counts = size.days, size.seconds, size.microseconds, getattr(size, "nanoseconds", 0)
    parts = zip(counts, ("d", "s", "us", "ns"), strict=True)
    text = "".join(f"{count}{unit}" for count, unit in parts if count) or "0s"
    return text if size == length else f"-{text}"


def parse_lists(values: IntoExpr) -> _core.Node:
    """As `parse_list`, but a Series is a column like any other, and must hold lists."""
    return parse_expr(values) if is_series(adopted(values)) else parse_list(values)


def parse_list(values: IntoExpr) -> _core.Node:
    """The node for an argument that is one list for all rows, or a List column."""
    if is_series(values := adopted(values)):
        node = _core.literal(values)
        is_list = values.dtype.base_type().__name__ in ("List", "Array")
        return node if is_list else _core.call("implode", [node])
    if isinstance(values, Iterable) and not isinstance(values, (str, bytes)):
        if hasattr(values, "__array__") and hasattr(values, "dtype"):
            return _core.call("implode", [_core.literal(values.__array__())])
        return _core.literal(list(values))
    return parse_expr(values)
