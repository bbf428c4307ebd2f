"""Making lists and structs, and referring to their parts."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, overload

from frazil import _core
from frazil.datatypes import IntoDataType, Struct, parse_dtype
from frazil.expr import Expr, selection
from frazil.expr.base import IntoExpr, call, parse_exprs
from frazil.expr.data_type import DataTypeExpr, as_type_expr
from frazil.functions.eager import evaluate_now

if TYPE_CHECKING:
    from frazil.series import Series


def element() -> Expr:
    """The elements of one list, within `list.eval` and its kin.

    Examples:
        >>> posts = pl.DataFrame({"tags": [["News", "SPORT"], ["Food"]]})
        >>> posts.select(pl.col("tags").list.eval(pl.element().str.to_lowercase())).rows()
        [(['news', 'sport'],), (['food'],)]
    """
    return Expr._from_node(_core.column(""))


def field(name: str | Sequence[str]) -> Expr:
    """Fields of the struct, within `struct.with_fields` and `struct.eval`."""
    return call("field", fields=selection.select(name))


def list(exprs: IntoExpr | Iterable[IntoExpr], *more_exprs: IntoExpr) -> Expr:
    """Each row's values as a list, of which each is one element."""
    return call("list", *parse_exprs(exprs), *parse_exprs(*more_exprs))


@overload
def struct(
    *exprs: IntoExpr | Iterable[IntoExpr],
    schema: Mapping[str, IntoDataType] | None = ...,
    eager: Literal[False] = ...,
    **named_exprs: IntoExpr,
) -> Expr: ...
@overload
def struct(
    *exprs: IntoExpr | Iterable[IntoExpr],
    schema: Mapping[str, IntoDataType] | None = ...,
    eager: Literal[True],
    **named_exprs: IntoExpr,
) -> Series: ...
def struct(
    *exprs: IntoExpr | Iterable[IntoExpr],
    schema: Mapping[str, IntoDataType] | None = None,
    eager: bool = False,
    **named_exprs: IntoExpr,
) -> Expr | Series:
    """Each row's values as a struct. A `schema` names the columns to take, and casts them.

    Args:
        *exprs: The fields, as expressions or columns' names, or a list of them.
        schema: The names and types of the result's fields. With no expressions, these columns are
            taken. A value that does not convert becomes null.
        eager: Compute it now, from Series, and return a Series.
        **named_exprs: More fields, named by their keywords.

    Examples:
        >>> users = pl.DataFrame({"city": ["Oslo"], "zip": ["0150"]})
        >>> users.select(address=pl.struct("city", postcode="zip")).to_dicts()
        [{'address': {'city': 'Oslo', 'postcode': '0150'}}]
    """
    fields = parse_exprs(*exprs, **named_exprs) or parse_exprs(*(schema or ()))
    if not fields:
        raise ValueError("expected at least 1 expression in `struct`")
    expr = call("struct", *fields)
    if schema:
        expr = expr.cast(
            Struct({name: parse_dtype(dtype) for name, dtype in schema.items()}), strict=False
        )
    return evaluate_now(expr) if eager else expr


def struct_with_fields(mapping: Mapping[str, IntoDataType | DataTypeExpr]) -> DataTypeExpr:
    """The Struct type with these fields."""
    types = [as_type_expr(dtype) for dtype in mapping.values()]
    return DataTypeExpr(
        lambda owner: _core.call(
            "struct", [dtype._of(owner) for dtype in types], {"names": [*mapping]}
        )
    )
