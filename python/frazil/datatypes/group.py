"""Sets of data types, to test a type against or to select columns by."""

from __future__ import annotations

from frazil.datatypes.base import DataType, PolarsDataType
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
    """A set in which a class stands for its type with any parameters."""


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
