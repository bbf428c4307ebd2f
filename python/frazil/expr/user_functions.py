"""Methods that call the user's functions.

Without a `return_dtype`, a function is first called on made-up values, to learn its type.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal

from frazil import _core
from frazil._keywords import check_choice
from frazil._polars_objects import adopted
from frazil.datatypes import DataType, Float64, IntoDataType, parse_dtype
from frazil.exceptions import SchemaError
from frazil.expr.advice import suggest_expression
from frazil.expr.base import ExprBase, IntoExpr, as_list, check_unsigned, is_series, parse_expr
from frazil.expr.data_type import DataTypeExpr

if TYPE_CHECKING:
    from frazil.expr.expr import Expr
    from frazil.series import Series


def call_on_series(
    name: str,
    arguments: list[_core.Node],
    function: Callable[[list[Series]], Any],
    return_dtype: IntoDataType | DataTypeExpr | None,
    *,
    returns_scalar: bool = False,
    **options: object,
) -> Expr:
    """The engine's function `name`, which calls `function` with a Series for each argument."""
    from frazil.series import Series  # noqa: PLC0415

    dtype = None
    if isinstance(return_dtype, DataTypeExpr):
        arguments = [*arguments, return_dtype._of(arguments[0])]
        options["typed_by_last"] = True
    elif return_dtype is not None:
        dtype = parse_dtype(return_dtype)

    def run(columns: list[_core.Series]) -> _core.Series:
        result = adopted(function([Series._wrap(column) for column in columns]))
        if isinstance(result, Series):
            is_one_list = (
                returns_scalar and dtype is not None and dtype.is_nested() and result.dtype != dtype
            )
            return (Series([result], dtype=dtype) if is_one_list else result)._series
        if getattr(result, "ndim", 0) > 0 and not returns_scalar:
            return Series(result, dtype=dtype)._series
        if not returns_scalar:
            raise TypeError(
                f"expected a Series, not a {type(result).__name__!r}: set `returns_scalar`"
            )
        return Series([result], dtype=dtype)._series

    options |= {"dtype": dtype, "returns_scalar": returns_scalar}
    return ExprBase._from_node(_core.call_user(name, arguments, options, run))


def piped(
    arguments: list[_core.Node], function: Callable[[list[tuple[Expr, DataType]]], IntoExpr]
) -> Expr:
    """What `function` makes, at planning, of each argument and its type."""

    def expand(pairs: list[tuple[_core.Node, DataType]]) -> _core.Node:
        return parse_expr(function([(ExprBase._from_node(node), dtype) for node, dtype in pairs]))

    return ExprBase._from_node(_core.call_user("selector", arguments, {"kind": "piped"}, expand))


class UserFunctions(ExprBase):
    def map_batches(
        self,
        function: Callable[[Series], Any],
        return_dtype: IntoDataType | DataTypeExpr | None = None,
        *,
        is_elementwise: bool = False,
        returns_scalar: bool = False,
    ) -> Expr:
        """Call `function` on the column, or on each group; on any batches if `is_elementwise`."""
        return call_on_series(
            "map_each_column",
            [self._node],
            lambda columns: function(columns[0]),
            return_dtype,
            is_elementwise=is_elementwise,
            returns_scalar=returns_scalar,
        )

    def map_elements(
        self,
        function: Callable[[Any], Any],
        return_dtype: IntoDataType | DataTypeExpr | None = None,
        *,
        skip_nulls: bool = True,
        pass_name: bool = False,
        strategy: Literal["thread_local", "threading"] = "thread_local",
    ) -> Expr:
        """Call `function` on each value. This is far slower than any built-in expression.

        Args:
            function: Takes one value as Python's, or a Series for a list, and returns one value.
            return_dtype: The type of the results. Without it, the type is inferred from them.
            skip_nulls: Give null for a null, instead of calling `function` with None.
            pass_name: Give the column's name to each Series that `function` gets for a list.
            strategy: "thread_local" or "threading": a hint for Polars, which changes nothing here.

        Examples:
            >>> from calendar import isleap
            >>> years = pl.DataFrame({"year": [2023, 2024, None]})
            >>> years.select(leap=pl.col("year").map_elements(isleap, pl.Boolean))["leap"].to_list()
            [False, True, None]
        """
        check_choice("strategy", strategy, ("thread_local", "threading"))
        roots = _core.Meta(self._node).root_names()
        if roots:
            suggest_expression(function, f'pl.col("{roots[0]}")')
        return self._map_elements(function, return_dtype, skip_nulls, pass_name)

    def _map_elements(
        self,
        function: Callable[[Any], Any],
        return_dtype: IntoDataType | DataTypeExpr | None,
        skip_nulls: bool,
        pass_name: bool,
    ) -> Expr:
        if isinstance(return_dtype, DataTypeExpr):
            return piped(
                [self._node, return_dtype._of(self._node)],
                lambda pairs: pairs[0][0]._map_elements(
                    function, pairs[1][1], skip_nulls, pass_name
                ),
            )

        def on_batch(values: Series) -> Series:
            def named(value: Any) -> Any:
                return function(value.alias(values.name) if is_series(value) else value)

            apply = named if pass_name else function
            results = [None if value is None and skip_nulls else apply(value) for value in values]
            try:
                return type(values)(results, dtype=return_dtype)
            except TypeError as error:
                raise SchemaError(str(error)) from None

        return self.map_batches(on_batch, return_dtype, is_elementwise=True)

    def rolling_map(
        self,
        function: Callable[[Series], Any],
        window_size: int,
        weights: Sequence[float] | None = None,
        *,
        min_samples: int | None = None,
        center: bool = False,
    ) -> Expr:
        """Call `function` on each window of rows, times `weights`, for one number."""

        check_unsigned("window_size", window_size)

        def on_window(columns: list[Series]) -> Series:
            window = columns[0]

            result = adopted(function(window))
            return (result if is_series(result) else type(window)([result])).cast(Float64)

        return call_on_series(
            "rolling_map",
            [self._node],
            on_window,
            None,
            window_size=window_size,
            weights=as_list(weights),
            min_samples=min_samples,
            center=center,
        )

    def inspect(self, fmt: str = "{}") -> Expr:
        """Print the values when they are computed, and pass them on."""

        def show(values: Series) -> Series:
            print(fmt.format(values))
            return values

        return self.map_batches(show, DataTypeExpr(lambda _: self._node))

    def pipe_with_dtype(self, function: Callable[[Expr, DataType], IntoExpr]) -> Expr:
        """What `function` makes, at planning, of this expression and its type.

        Args:
            function: Takes the expression and its data type, and returns an expression.

        Examples:
            >>> def tidy(column, dtype):
            ...     return column.str.strip_chars() if dtype == pl.String else column.round(1)
            >>> parcels = pl.DataFrame({"city": [" Oslo "], "kg": [2.74]})
            >>> parcels.select(pl.all().pipe_with_dtype(tidy)).rows()
            [('Oslo', 2.7)]
        """
        return piped([self._node], lambda pairs: function(*pairs[0]))

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **kwargs: Any) -> Expr:
        if method != "__call__":
            raise NotImplementedError(f"only a call of a ufunc takes an Expr, not `{method}`")
        nodes = [value._node for value in inputs if isinstance(value, ExprBase)]

        def run(columns: list[Series]) -> Any:
            rest = iter(columns)
            return ufunc(
                *(next(rest) if isinstance(value, ExprBase) else value for value in inputs),
                **kwargs,
            )

        name = "map_each_column" if len(nodes) == 1 else "map_batches"
        return call_on_series(name, nodes, run, None, is_elementwise=not ufunc.signature)
