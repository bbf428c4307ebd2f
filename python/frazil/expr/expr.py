"""The expression class."""

from __future__ import annotations

import builtins
import html
from collections.abc import Callable, Collection
from typing import Concatenate, ParamSpec, TypeVar

from frazil import _core, serial
from frazil._keywords import check_type
from frazil.datatypes import PolarsDataType
from frazil.expr import selection
from frazil.expr.aggregation import Aggregations
from frazil.expr.array import ExprArrayNameSpace
from frazil.expr.base import ExprBase
from frazil.expr.binary import ExprBinaryNameSpace
from frazil.expr.binning import Binning
from frazil.expr.categorical import ExprCatNameSpace
from frazil.expr.datetime import ExprDateTimeNameSpace
from frazil.expr.extension import ExprExtensionNameSpace
from frazil.expr.list import ExprListNameSpace
from frazil.expr.map import ExprMapNameSpace
from frazil.expr.math import Math
from frazil.expr.meta import ExprMetaNameSpace
from frazil.expr.name import ExprNameNameSpace
from frazil.expr.operators import Operators
from frazil.expr.rolling import Rolling
from frazil.expr.rows import Rows
from frazil.expr.string import ExprStringNameSpace
from frazil.expr.struct import ExprStructNameSpace
from frazil.expr.user_functions import UserFunctions
from frazil.expr.values import Values
from frazil.expr.window import Windows

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


class Expr(Operators, Values, Math, Aggregations, Rows, Windows, Rolling, Binning, UserFunctions):
    """A recipe for a column. It is checked and run only when a frame is given it."""

    def __str__(self) -> builtins.str:
        return str(self._node)

    def __repr__(self) -> builtins.str:
        return f"<Expr [{str(self._node)!r}] at 0x{id(self):X}>"

    @classmethod
    def deserialize(
        cls,
        source: serial.File | bytes,
        *,
        format: serial.Format = "binary",
        allow_functions: bool = False,
    ) -> Expr:
        """From `meta.serialize`. One with a Python function can run any code as it loads."""
        data = serial.read(source, format)
        return cls._from_node(_core.deserialize_expression(data, bool(allow_functions)))

    def _repr_html_(self) -> builtins.str:
        return html.escape(str(self._node), quote=False)

    def __copy__(self) -> Expr:
        return self

    def __deepcopy__(self, memo: object) -> Expr:
        return self

    def alias(self, name: builtins.str) -> Expr:
        """Name the result.

        Without it, a result has the name of its first input, and so replaces that column in
        `with_columns`.

        Args:
            name: The name of the resulting column.

        Examples:
            >>> orders = pl.DataFrame({"price": [4, 10], "units": [3, 2]})
            >>> orders.with_columns((pl.col("price") * pl.col("units")).alias("total")).to_dicts()
            [{'price': 4, 'units': 3, 'total': 12}, {'price': 10, 'units': 2, 'total': 20}]
        """
        check_type("name", name, str)
        return self._call("alias", name=name)

    def exclude(
        self,
        columns: builtins.str | PolarsDataType | Collection[builtins.str | PolarsDataType],
        *more_columns: builtins.str | PolarsDataType,
    ) -> Expr:
        """Leave columns out of a selection of several, by name, pattern or type."""
        excluded: _core.Node = selection.select(columns, *more_columns)
        return self._from_node(selection.combine("difference", self._node, excluded))

    def pipe(
        self,
        function: Callable[Concatenate[Expr, _Parameters], _Result],
        *args: _Parameters.args,
        **kwargs: _Parameters.kwargs,
    ) -> _Result:
        """`function(self, *args, **kwargs)`, for use within a chain of methods."""
        return function(self, *args, **kwargs)

    @property
    def arr(self) -> ExprArrayNameSpace:
        """The methods for arrays."""
        return ExprArrayNameSpace(self)

    @property
    def bin(self) -> ExprBinaryNameSpace:
        """The methods for byte strings."""
        return ExprBinaryNameSpace(self)

    @property
    def cat(self) -> ExprCatNameSpace:
        """The methods for categories."""
        return ExprCatNameSpace(self)

    @property
    def ext(self) -> ExprExtensionNameSpace:
        """The methods for extension types."""
        return ExprExtensionNameSpace(self)

    @property
    def list(self) -> ExprListNameSpace:
        """The methods for lists."""
        return ExprListNameSpace(self)

    @property
    def map(self) -> ExprMapNameSpace:
        """The methods for maps."""
        return ExprMapNameSpace(self)

    @property
    def meta(self) -> ExprMetaNameSpace:
        """The methods that describe the expression itself."""
        return ExprMetaNameSpace(self)

    @property
    def struct(self) -> ExprStructNameSpace:
        """The methods for structs."""
        return ExprStructNameSpace(self)

    @property
    def dt(self) -> ExprDateTimeNameSpace:
        """The methods for dates, times and durations."""
        return ExprDateTimeNameSpace(self)

    @property
    def name(self) -> ExprNameNameSpace:
        """The methods that change the result's name."""
        return ExprNameNameSpace(self)

    @property
    def str(self) -> ExprStringNameSpace:
        """The methods for strings."""
        return ExprStringNameSpace(self)


ExprBase._expr_class = Expr
