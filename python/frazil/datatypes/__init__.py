"""The types of columns."""

from frazil.datatypes import group as group
from frazil.datatypes.base import DataType, DataTypeClass, IntoDataType, PolarsDataType
from frazil.datatypes.categorical import Categorical, Categories, Enum
from frazil.datatypes.extension import (
    BaseExtension,
    Extension,
    get_extension_type,
    register_extension_type,
    unregister_extension_type,
)
from frazil.datatypes.ids import CLASSES_BY_ID as CLASSES_BY_ID
from frazil.datatypes.ids import PLAIN_TYPES_BY_ID as PLAIN_TYPES_BY_ID
from frazil.datatypes.nested import Array, Field, List, Map, NestedType, Struct, parse_dtype
from frazil.datatypes.nested import try_parse_into_dtype as try_parse_into_dtype
from frazil.datatypes.parse import dtype_short_repr_to_dtype as dtype_short_repr_to_dtype
from frazil.datatypes.parse import is_polars_dtype as is_polars_dtype
from frazil.datatypes.parse import unpack_dtypes as unpack_dtypes
from frazil.datatypes.scalar import (
    Binary,
    Boolean,
    Date,
    Datetime,
    Decimal,
    Duration,
    Float16,
    Float32,
    Float64,
    FloatType,
    Int8,
    Int16,
    Int32,
    Int64,
    Int128,
    IntegerType,
    Null,
    NumericType,
    Object,
    SignedIntegerType,
    String,
    TemporalType,
    Time,
    UInt8,
    UInt16,
    UInt32,
    UInt64,
    UInt128,
    Unknown,
    UnsignedIntegerType,
    Utf8,
)

parse_into_dtype = parse_dtype
DTYPE_TEMPORAL_UNITS = frozenset({"ms", "us", "ns"})
N_INFER_DEFAULT = 100

__all__ = [
    "Array", "Binary", "Boolean", "Categorical", "Categories", "DataType", "DataTypeClass", "Date",
    "Datetime", "Decimal", "Duration", "Enum", "Field", "Float16", "Float32", "Float64",
    "FloatType", "Int8", "Int16", "Int32", "Int64", "Int128", "IntegerType", "IntoDataType", "List",
    "Map", "NestedType", "Null", "NumericType", "Object", "PolarsDataType", "SignedIntegerType",
    "String", "Struct", "TemporalType", "Time", "UInt8", "UInt16", "UInt32", "UInt64", "UInt128",
    "Unknown", "UnsignedIntegerType", "Utf8", "parse_dtype", "BaseExtension", "Extension",
    "get_extension_type", "register_extension_type", "unregister_extension_type",
]  # fmt: skip
