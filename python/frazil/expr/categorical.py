"""The `cat` namespace."""

from __future__ import annotations

from typing import TYPE_CHECKING

from frazil._keywords import check_type
from frazil.datatypes import IntoDataType, parse_dtype
from frazil.expr.base import ExprBase, IntoExpr, Namespace

if TYPE_CHECKING:
    from frazil.expr.expr import Expr


def _text(keyword: str, value: IntoExpr) -> IntoExpr:
    return value if isinstance(value, ExprBase) else check_type(keyword, value, str)


class ExprCatNameSpace(Namespace):
    """Methods for the labels and codes of Categorical and Enum values."""

    _prefix = "cat"

    def len_bytes(self) -> Expr:
        """The label's length in bytes."""
        return self._call("len_bytes")

    def len_chars(self) -> Expr:
        """The label's length in code points."""
        return self._call("len_chars")

    def starts_with(self, prefix: IntoExpr) -> Expr:
        """Whether the label starts with `prefix`."""
        return self._call("starts_with", _text("prefix", prefix))

    def ends_with(self, suffix: IntoExpr) -> Expr:
        """Whether the label ends with `suffix`."""
        return self._call("ends_with", _text("suffix", suffix))

    def slice(self, offset: IntoExpr, length: IntoExpr = None) -> Expr:
        """Up to `length` characters of the label from `offset`, as a string."""
        return self._call("slice", offset, length)

    def physical(self) -> Expr:
        """The code."""
        return self._call("physical")

    def to(self, dtype: IntoDataType, *, strict: bool = True) -> Expr:
        """The categories of `dtype` that these integers are the codes of."""
        return self._call("to", dtype=parse_dtype(dtype), strict=strict)
