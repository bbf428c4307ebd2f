"""Types that depend on a frame's schema."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from frazil import _core
from frazil.datatypes import DataType, IntoDataType, parse_dtype
from frazil.expr import selection
from frazil.expr.base import call
from frazil.schema import empty_frame

if TYPE_CHECKING:
    from frazil.expr.expr import Expr


class DataTypeExpr:
    """A type that is known once an expression is given a frame."""

    def __init__(self, example: Callable[[_core.Node | None], _core.Node]) -> None:
        # Makes an expression of this type, from the expression whose method it is used in.
        self._of = example

    def _then(self, function: str, **options: object) -> DataTypeExpr:
        return DataTypeExpr(lambda owner: _core.call(function, [self._of(owner)], options))

    def _call(self, function: str, **options: object) -> Expr:
        return call(function, self._of(None), **options)

    def __eq__(self, other: object) -> Expr:  # type: ignore[override]
        if isinstance(other, DataTypeExpr):
            return call("dtype.eq", self._of(None), other._of(None))
        same = selection.select_types([other])
        return self._call("dtype.matches", selector=same)

    def __ne__(self, other: object) -> Expr:  # type: ignore[override]
        return ~(self == other)

    def collect_dtype(self, context: Any) -> DataType:
        """The type, for a frame or a schema."""
        frame = (context if hasattr(context, "lazy") else empty_frame(context)).lazy()
        dtype: DataType = frame.select(self._call("dtype.of")).collect_schema().dtypes()[0]
        return dtype

    def inner_dtype(self) -> DataTypeExpr:
        """The type of the elements of a list or array."""
        return self._then("dtype.inner")

    def wrap_in_list(self) -> DataTypeExpr:
        """A List of this type."""
        return self._then("dtype.wrap_in_list")

    def wrap_in_array(self, *, width: int) -> DataTypeExpr:
        """An Array of this type."""
        return self._then("dtype.wrap_in_array", width=width)

    def to_signed_integer(self) -> DataTypeExpr:
        """The signed integer type of the same width."""
        return self._then("dtype.to_signed")

    def to_unsigned_integer(self) -> DataTypeExpr:
        """The unsigned integer type of the same width."""
        return self._then("dtype.to_unsigned")

    def display(self) -> Expr:
        """The type's short name."""
        return self._call("dtype.display")

    def matches(self, selector: Expr) -> Expr:
        """Whether `selector` picks columns of this type."""
        return self._call("dtype.matches", selector=selector._node)

    def default_value(
        self, n: int = 1, *, numeric_to_one: bool = False, num_list_values: int = 0
    ) -> Expr:
        """`n` plain values of this type, such as zero or the empty string."""
        value = self._call(
            "dtype.default_value", numeric_to_one=numeric_to_one, num_list_values=num_list_values
        )
        return value if n == 1 else value._call("repeat", n)

    @property
    def arr(self) -> ArrayTypeMethods:
        """The methods for an Array type."""
        return ArrayTypeMethods(self)

    @property
    def list(self) -> ListTypeMethods:
        """The methods for a List type."""
        return ListTypeMethods(self)

    @property
    def struct(self) -> StructTypeMethods:
        """The methods for a Struct type."""
        return StructTypeMethods(self)


class ListTypeMethods:
    def __init__(self, dtype: DataTypeExpr) -> None:
        self._dtype = dtype

    def inner_dtype(self) -> DataTypeExpr:
        """The type of the elements."""
        return self._dtype.inner_dtype()


class ArrayTypeMethods(ListTypeMethods):
    def shape(self) -> Expr:
        """The width at each level, one in each row."""
        return self._dtype._call("dtype.shape")

    def width(self) -> Expr:
        """The number of elements."""
        return self.shape().first()


class StructTypeMethods:
    def __init__(self, dtype: DataTypeExpr) -> None:
        self._dtype = dtype

    def field_dtype(self, field_name: str) -> DataTypeExpr:
        """The type of a field."""
        return self._dtype._then("struct.field", name=field_name)

    def field_names(self) -> Expr:
        """The names of the fields, one in each row."""
        return self._dtype._call("dtype.field_names")

    def __getitem__(self, item: str | int) -> DataTypeExpr:
        return (
            self.field_dtype(item)
            if isinstance(item, str)
            else self._dtype._then("struct.field", index=item)
        )


def as_type_expr(dtype: IntoDataType | DataTypeExpr) -> DataTypeExpr:
    """Any type as an expression for it."""
    if isinstance(dtype, DataTypeExpr):
        return dtype
    return DataTypeExpr(lambda _: _core.literal(None, parse_dtype(dtype)))


def bound_of(dtype: Any, *, greatest: bool) -> Expr:
    """The greatest or the least value of a type."""
    if dtype.is_temporal():
        last_nanosecond = 86_400 * 10**9 - 1
        return call("cast", last_nanosecond * greatest, dtype=dtype)
    if dtype.is_decimal():
        if not isinstance(dtype, DataType):
            raise TypeError("the bounds of a Decimal depend on its precision and scale")
        digits = "9" * (dtype.precision - dtype.scale) + "." + "9" * dtype.scale  # type: ignore[attr-defined]
        return call("cast", f"{'' if greatest else '-'}0{digits}".rstrip("."), dtype=dtype)
    return call("upper_bound" if greatest else "lower_bound", _core.literal(None, dtype))
