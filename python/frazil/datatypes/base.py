"""What all data types share. A class stands for its type with any parameters."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from types import MethodType
from typing import Any, ClassVar, Generic, TypeAlias, TypeVar

_Value = TypeVar("_Value")


class DataTypeClass(type):
    """The class of the data type classes, which print as their bare names."""

    def __repr__(cls) -> str:
        return cls.__name__


class _OfTypeOrClass:
    """A method of both a type and its class."""

    def __init__(self, method: Callable[..., Any]) -> None:
        self._method = method

    def __get__(self, instance: Any, owner: Any) -> Callable[..., Any]:
        return MethodType(self._method, owner if instance is None else instance)


class parameter(Generic[_Value]):
    """A property that the class lacks, since libraries tell a type from its class by that."""

    def __init__(self, method: Callable[[Any], _Value]) -> None:
        self._method = method
        self.__doc__ = method.__doc__

    def __get__(self, instance: Any, owner: type) -> _Value:
        if instance is None:
            raise AttributeError(f"the class {owner.__name__} has no {self._method.__name__!r}")
        return self._method(instance)


class DataType(metaclass=DataTypeClass):
    """The type of a column."""

    _type_id: ClassVar[int | None] = None
    _family: ClassVar[str] = ""
    # "module.name", so that the module is imported only when it is asked for.
    _python_type: ClassVar[str] = "builtins.object"

    def _parameters(self) -> tuple[Any, ...]:
        return ()

    def _parts(self) -> list[PolarsDataType]:
        """The types directly within a nested one."""
        return []

    def __eq__(self, other: object) -> bool:
        if isinstance(other, DataTypeClass):
            return type(self) is other
        return type(other) is type(self) and self._parameters() == other._parameters()

    def __hash__(self) -> int:
        # A type equals its class, so their hashes must agree.
        return hash(type(self))

    def __repr__(self) -> str:
        return type(self).__name__

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._parameters()

    @classmethod
    def base_type(cls) -> type[DataType]:
        """The type without its parameters."""
        return cls

    @_OfTypeOrClass
    def to_dtype_expr(self) -> Any:
        """This type, as an expression for a type."""
        from frazil.expr.data_type import as_type_expr  # noqa: PLC0415

        return as_type_expr(self)

    @_OfTypeOrClass
    def is_(self, other: PolarsDataType) -> bool:
        """Whether both are the same type, where a bare class matches no parameters."""
        return self == other and repr(self) == repr(other)

    @classmethod
    def is_numeric(cls) -> bool:
        """Whether this is an integer, float or Decimal type."""
        return cls._family in ("signed", "unsigned", "float", "decimal")

    @classmethod
    def is_integer(cls) -> bool:
        """Whether this is an integer type."""
        return cls._family in ("signed", "unsigned")

    @classmethod
    def is_signed_integer(cls) -> bool:
        """Whether this is a signed integer type."""
        return cls._family == "signed"

    @classmethod
    def is_unsigned_integer(cls) -> bool:
        """Whether this is an unsigned integer type."""
        return cls._family == "unsigned"

    @classmethod
    def is_float(cls) -> bool:
        """Whether this is a floating-point type."""
        return cls._family == "float"

    @classmethod
    def is_decimal(cls) -> bool:
        """Whether this is Decimal."""
        return cls._family == "decimal"

    @classmethod
    def is_temporal(cls) -> bool:
        """Whether this is Date, Time, Datetime or Duration."""
        return cls._family == "temporal"

    @classmethod
    def is_nested(cls) -> bool:
        """Whether this is List, Array, Struct or Map."""
        return cls._family == "nested"

    @classmethod
    def is_object(cls) -> bool:
        """Whether this is Object."""
        return cls._family == "object"

    @classmethod
    def is_extension(cls) -> bool:
        """Whether this is an extension type."""
        return cls._family == "extension"

    @classmethod
    def to_python(cls) -> type:
        """The Python type of the values."""
        module, name = cls._python_type.split(".")
        python_type: type = getattr(importlib.import_module(module), name)
        return python_type

    @classmethod
    def from_python(cls, py_type: Any) -> PolarsDataType:
        """The data type for a Python type or annotation, such as `int` or `list[str]`."""
        from frazil.datatypes.nested import parse_dtype  # noqa: PLC0415

        return parse_dtype(py_type)


class BoundedType(DataType):
    """The base of the types that have a least and a greatest value."""

    @_OfTypeOrClass
    def max(self) -> Any:
        """An expression for the greatest value."""
        from frazil.expr.data_type import bound_of  # noqa: PLC0415

        return bound_of(self, greatest=True)

    @_OfTypeOrClass
    def min(self) -> Any:
        """An expression for the least value."""
        from frazil.expr.data_type import bound_of  # noqa: PLC0415

        return bound_of(self, greatest=False)


PolarsDataType: TypeAlias = DataType | type[DataType]
# Also Python's types and annotations, which no static type describes.
IntoDataType: TypeAlias = Any
