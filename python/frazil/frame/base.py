"""What every frame has: a query, and a way to make a frame of its own kind from another query."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, Concatenate, ParamSpec, Self, TypeAlias, TypeVar

from frazil import _core
from frazil._keywords import check_type
from frazil.datatypes import DataType
from frazil.expr import Expr, parse_expr, selection
from frazil.schema import Schema

# A name, a data type, an expression that only selects columns, or several of these.
Columns: TypeAlias = Any

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


class FrameBase:
    """The root of DataFrame and LazyFrame."""

    _is_eager: ClassVar[bool] = False

    def _query(self) -> _core.Plan:
        raise NotImplementedError

    @classmethod
    def _from_plan(cls, plan: _core.Plan) -> Self:
        raise NotImplementedError

    def _types(self) -> dict[str, DataType]:
        return self._query().collect_schema()

    def _step(self, step: str, /, **options: object) -> Self:
        return self._from_plan(self._query().step(step, options))

    @classmethod
    def _kind(cls) -> type[Self]:
        """DataFrame or LazyFrame, also for a user's subclass."""
        return next(base for base in cls.__mro__ if "_is_kind" in vars(base))

    def _query_of(self, other: object) -> _core.Plan:
        """The query of a frame that must be as lazy or as eager as this one."""
        return check_type("other", other, self._kind())._query()

    def _names_of(self, *columns: Columns) -> list[str]:
        return self._query().select_names(parse_columns(*columns))

    def collect_schema(self) -> Schema:
        """The names and types of the columns, found without reading any rows.

        Examples:
            >>> sales = pl.LazyFrame({"shop": ["east", "west"], "amount": [3, 5]})
            >>> dict(sales.with_columns(half=pl.col("amount") / 2).collect_schema())
            {'shop': String, 'amount': Int64, 'half': Float64}
        """
        return Schema(self._types(), check_dtypes=False)

    @property
    def schema(self) -> Schema:
        """The names and types of the columns.

        Examples:
            >>> sales = pl.DataFrame({"shop": ["east", "west"], "amount": [3, 5]})
            >>> dict(sales.schema)
            {'shop': String, 'amount': Int64}
            >>> sales.schema["amount"]
            Int64
        """
        return self.collect_schema()

    @property
    def dtypes(self) -> list[DataType]:
        """The types of the columns."""
        return list(self._types().values())

    def pipe(
        self,
        function: Callable[Concatenate[Self, _Parameters], _Result],
        *args: _Parameters.args,
        **kwargs: _Parameters.kwargs,
    ) -> _Result:
        """Call `function(self, *args, **kwargs)`, without breaking a chain of methods.

        Args:
            function: Takes the frame first. Its result is returned as it is.
            *args, **kwargs: Its other arguments.

        Examples:
            >>> def with_tax(frame, rate):
            ...     return frame.with_columns(tax=pl.col("price") * rate)
            >>> pl.DataFrame({"price": [8, 20]}).pipe(with_tax, rate=0.25).rows()
            [(8, 2.0), (20, 5.0)]
        """
        return function(self, *args, **kwargs)

    def __contains__(self, name: str) -> bool:
        return name in self._types()

    def __bool__(self) -> bool:
        raise TypeError(f"the truth value of a {type(self).__name__} is ambiguous")


def parse_columns(*columns: Columns) -> list[_core.Node]:
    """The nodes for arguments that pick columns."""
    nodes = []
    for group in columns:
        is_many = isinstance(group, Iterable) and not isinstance(group, (str, Expr, DataType, type))
        for item in group if is_many else [group]:
            if isinstance(item, (DataType, type)):
                nodes.append(selection.select_types([item]))
            elif isinstance(item, (str, Expr)):
                nodes.append(parse_expr(item))
            elif isinstance(item, Iterable):
                nodes += parse_columns(*item)
            else:
                raise TypeError(f"expected a column's name or a selector, not {item!r}")
    return nodes


def parse_column_set(columns: Any) -> list[_core.Node]:
    """As `parse_columns`, but anything other than plain names gives the frame's own order."""
    nodes = parse_columns(columns)
    has_expr = isinstance(columns, (list, tuple)) and any(isinstance(one, Expr) for one in columns)
    if len(nodes) < 2 or (not has_expr and all(node.name == "col" for node in nodes)):
        return nodes
    return [functools.reduce(functools.partial(selection.combine, "union"), nodes)]


def parse_flags(flags: bool | Iterable[bool], keyword: str = "", keys: int = 0) -> list[bool]:
    """One flag for all keys, or one for each of at least this many."""
    if isinstance(flags, bool) or not isinstance(flags, Iterable):
        return [bool(flags)]
    each = list(map(bool, flags))
    if len(each) < keys:
        raise ValueError(
            f"the length of `{keyword}` ({len(each)}) does not match the length of `by` ({keys})"
        )
    return each
