"""The methods for extension types."""

from __future__ import annotations

from typing import TYPE_CHECKING

from frazil.datatypes import PolarsDataType
from frazil.expr.base import Namespace

if TYPE_CHECKING:
    from frazil.expr.expr import Expr


class ExprExtensionNameSpace(Namespace):
    """The methods behind `.ext`."""

    _prefix = "ext"

    def to(self, dtype: PolarsDataType) -> Expr:
        """The values as an extension type, whose storage type they must have."""
        return self._call("to", dtype=dtype)

    def storage(self) -> Expr:
        """The values of an extension type as its storage type. Any others stay as they are."""
        return self._call("storage")
