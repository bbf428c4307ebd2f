"""Methods that turn columns into rows or into other columns."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, Self, TypeAlias, get_args

from frazil import _core
from frazil._keywords import check_choice
from frazil.datatypes import Struct
from frazil.expr import Expr
from frazil.expr.base import call
from frazil.frame.base import Columns, FrameBase, parse_column_set, parse_columns
from frazil.schema import Schema

PivotAggregation = Literal["min", "max", "first", "last", "sum", "mean", "median", "len", "item"]
# One choice for all columns, or one for each of some.
_Policy: TypeAlias = str | Mapping[str, Any]


class ReshapeMethods(FrameBase):
    """Methods that turn columns into rows or into other columns."""

    def explode(
        self,
        columns: Columns,
        *more_columns: Columns,
        empty_as_null: bool = False,
        keep_nulls: bool = True,
    ) -> Self:
        """A row for each element of these lists, which must be equally long within a row.

        Args:
            columns, *more_columns: List or Array columns, as names or selectors. The values of the
                other columns are repeated.
            empty_as_null: Give a row with a null for an empty list, instead of no row.
            keep_nulls: Give a row with a null for a null list, instead of no row.

        Examples:
            >>> posts = pl.DataFrame({"post": [1, 2], "tags": [["food", "travel"], []]})
            >>> posts.explode("tags").rows()
            [(1, 'food'), (1, 'travel')]
            >>> posts.explode("tags", empty_as_null=True).rows()
            [(1, 'food'), (1, 'travel'), (2, None)]
        """
        picked = parse_columns(columns, *more_columns)
        return self._step(
            "explode", exprs=picked, empty_as_null=empty_as_null, keep_nulls=keep_nulls
        )

    def unnest(
        self,
        columns: Columns | None = None,
        *more_columns: Columns,
        separator: str | None = None,
        recursive: bool = False,
    ) -> Self:
        """Replace Struct columns, by default all, with their fields.

        Args:
            columns, *more_columns: Names or selectors.
            separator: Name each new column by its old column, then this, then its field.
            recursive: Also replace the fields that are structs, at every depth.

        Examples:
            >>> users = pl.DataFrame([{"id": 1, "home": {"city": "Oslo", "zip": "0150"}}])
            >>> users.unnest("home").to_dicts()
            [{'id': 1, 'city': 'Oslo', 'zip': '0150'}]
            >>> users.unnest(separator=".").columns
            ['id', 'home.city', 'home.zip']
        """
        picked = parse_columns(Struct if columns is None else columns, *more_columns)
        return self._from_plan(self._query().unnest(picked, separator, bool(recursive)))

    def unpivot(
        self,
        on: Columns | None = None,
        *,
        index: Columns | None = None,
        variable_name: str | None = None,
        value_name: str | None = None,
    ) -> Self:
        """From wide to long: for each column of `on`, the `index` with its name and its values.

        Args:
            on: The columns to stack, as names or selectors; by default, all but `index`. Their
                values take a common type.
            index: The columns that are repeated beside each.
            variable_name: The name for the column of names; by default "variable".
            value_name: The name for the column of values; by default "value".

        Examples:
            >>> sales = pl.DataFrame({"shop": ["east", "west"], "jan": [3, 5], "feb": [4, 6]})
            >>> sales.unpivot(index="shop", variable_name="month", value_name="amount")
            shape: (4, 3)
            ┌──────┬───────┬────────┐
            │ shop ┆ month ┆ amount │
            │ ---  ┆ ---   ┆ ---    │
            │ str  ┆ str   ┆ i64    │
            ╞══════╪═══════╪════════╡
            │ east ┆ jan   ┆ 3      │
            │ west ┆ jan   ┆ 5      │
            │ east ┆ feb   ┆ 4      │
            │ west ┆ feb   ┆ 6      │
            └──────┴───────┴────────┘
        """
        keywords = {
            "on": None if on is None else parse_column_set(on),
            "index": None if index is None else parse_column_set(index),
            "variable_name": variable_name,
            "value_name": value_name,
        }
        return self._unpivot(keywords)

    def _unpivot(self, keywords: dict[str, Any]) -> Self:
        return self._from_plan(self._query().unpivot(keywords))

    def match_to_schema(
        self,
        schema: Mapping[str, Any],
        *,
        missing_columns: _Policy | Expr = "raise",
        missing_struct_fields: _Policy = "raise",
        extra_columns: Literal["ignore", "raise"] = "raise",
        extra_struct_fields: _Policy = "raise",
        integer_cast: _Policy = "forbid",
        float_cast: _Policy = "forbid",
    ) -> Self:
        """The columns of `schema`, in its order. Only the keywords allow any difference.

        What is missing may be "insert"ed as nulls, or a column as an expression; what is extra may
        be "ignore"d; and numbers may be "upcast".
        """
        check_choice("extra_columns", extra_columns, ("ignore", "raise"))

        def rules(name: str) -> dict[str, object]:
            def allows(policy: Any, allowing: str, refusing: str = "raise") -> Any:
                choice = policy.get(name, refusing) if isinstance(policy, Mapping) else policy
                if isinstance(choice, Expr) and policy is missing_columns:
                    return choice._node
                check_choice("the policy", choice, (allowing, refusing))
                return choice == allowing

            inserted = allows(missing_columns, "insert")
            return {
                "if_missing": _core.literal(None) if inserted is True else inserted or None,
                "insert_fields": allows(missing_struct_fields, "insert"),
                "ignore_fields": allows(extra_struct_fields, "ignore"),
                "upcast_integers": allows(integer_cast, "upcast", "forbid"),
                "upcast_floats": allows(float_cast, "upcast", "forbid"),
            }

        wanted = Schema(schema)
        each = {name: rules(name) for name in wanted}
        return self._from_plan(
            self._query().match_to_schema(wanted, each, extra_columns != "raise")
        )


def pivot_keywords(
    index: Columns | None,
    values: Columns | None,
    aggregate_function: PivotAggregation | Expr | None,
    column_naming: str,
    **others: object,
) -> dict[str, object]:
    """The options of either frame's `pivot`, for the engine."""
    check_choice("column_naming", column_naming, ("auto", "combine"))
    if isinstance(aggregate_function, str):
        check_choice("aggregate_function", aggregate_function, get_args(PivotAggregation))
        aggregate_function = call(aggregate_function, _core.column(""))
    return {
        "index": None if index is None else parse_column_set(index),
        "values": None if values is None else parse_column_set(values),
        "aggregate": None if aggregate_function is None else aggregate_function._node,
        "combine_names": column_naming == "combine",
        **others,
    }
