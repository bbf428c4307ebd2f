"""The numbers by which the engine knows the classes of types."""

from frazil.datatypes import scalar
from frazil.datatypes.base import DataType
from frazil.datatypes.categorical import Categorical, Enum
from frazil.datatypes.extension import BaseExtension
from frazil.datatypes.nested import Array, List, Map, Struct

# In the order of the engine's `class_of`.
CLASSES_BY_ID: tuple[type[DataType], ...] = (
    *(scalar.Null, scalar.Boolean),
    *(scalar.Int8, scalar.Int16, scalar.Int32, scalar.Int64, scalar.Int128),
    *(scalar.UInt8, scalar.UInt16, scalar.UInt32, scalar.UInt64, scalar.UInt128),
    *(scalar.Float16, scalar.Float32, scalar.Float64, scalar.Decimal, scalar.String, scalar.Binary),
    *(scalar.Date, scalar.Time, scalar.Datetime, scalar.Duration),
    *(Categorical, Enum, List, Array, Struct, Map, scalar.Object, BaseExtension),
)
for _type_id, _class in enumerate(CLASSES_BY_ID):
    _class._type_id = _type_id
# One instance of each type that has no parameters, for the engine to hand out.
PLAIN_TYPES_BY_ID = tuple(c() if c.__init__ is object.__init__ else None for c in CLASSES_BY_ID)
