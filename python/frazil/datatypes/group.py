"""Sets of data types, to test a type against or to select columns by."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Self

from frazil.datatypes.base import DataType, DataTypeClass, PolarsDataType
from frazil.datatypes.ids import CLASSES_BY_ID
from frazil.datatypes.nested import NestedType
from frazil.datatypes.scalar import (
    Datetime,
    Duration,
    FloatType,
    IntegerType,
    NumericType,
    SignedIntegerType,
    TemporalType,
    UnsignedIntegerType,
)


class DataTypeGroup(frozenset[PolarsDataType]):
    """A set of types. With `match_base_type`, a class stands for its type with any parameters."""

    _match_base_type: bool
    _members: list[PolarsDataType]

    def __new__(cls, items: Iterable[PolarsDataType], *, match_base_type: bool = True) -> Self:
        members = list(items)
        for member in members:
            if not isinstance(member, (DataType, DataTypeClass)):
                raise TypeError(f"a DataTypeGroup holds data types, not {member!r}")
        self = super().__new__(cls, members)
        self._match_base_type = match_base_type
        # A class equals its types, so the set itself would keep only one of them.
        self._members = members
        return self

    def __contains__(self, item: object) -> bool:
        if self._match_base_type:
            is_type = isinstance(item, DataType)
            return super().__contains__(item) or (is_type and super().__contains__(type(item)))
        return any(member.is_(item) for member in self._members)


def _family(base: type[DataType]) -> DataTypeGroup:
    return DataTypeGroup(member for member in CLASSES_BY_ID if issubclass(member, base))


SIGNED_INTEGER_DTYPES = _family(SignedIntegerType)
UNSIGNED_INTEGER_DTYPES = _family(UnsignedIntegerType)
INTEGER_DTYPES = _family(IntegerType)
FLOAT_DTYPES = _family(FloatType)
NUMERIC_DTYPES = _family(NumericType)
DATETIME_DTYPES = _family(Datetime)
DURATION_DTYPES = _family(Duration)
TEMPORAL_DTYPES = _family(TemporalType)
NESTED_DTYPES = _family(NestedType)
