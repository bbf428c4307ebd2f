"""The types whose values hold other values, and `parse_dtype`, which is recursive with them."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from frazil._keywords import check_count
from frazil.datatypes.base import DataType, IntoDataType, PolarsDataType, parameter
from frazil.datatypes.parse import parse_annotation


def parse_dtype(dtype: IntoDataType) -> PolarsDataType:
    """A data type or its class as it is; else the one for `int`, `list[str]`, `date | None`...

    Args:
        dtype: A data type, or a Python type or annotation. One that has no data type raises
            TypeError.

    Examples:
        >>> pl.parse_dtype(list[str])
        List(String)
        >>> pl.parse_dtype(int | None)
        Int64
    """
    return parse_annotation(dtype, List)


def try_parse_into_dtype(input: Any) -> PolarsDataType | None:
    """As `parse_dtype`, but None for what is no type."""
    try:
        return parse_dtype(input)
    except TypeError:
        return None


class NestedType(DataType):
    """The base of List, Array, Struct and Map."""

    _family = "nested"

    def _parts(self) -> list[PolarsDataType]:
        return [part for part in self._parameters() if not isinstance(part, int)]


class List(NestedType):
    """Any number of `inner` values.

    Args:
        inner: The type of the elements.

    Examples:
        >>> marks = pl.Series("marks", [[60, 80], [], None], dtype=pl.List(pl.UInt8))
        >>> marks.dtype.inner
        UInt8
        >>> marks.list.len().to_list()
        [2, 0, None]
    """

    _python_type = "builtins.list"

    def __init__(self, inner: IntoDataType) -> None:
        self.inner = parse_dtype(inner)

    def _parameters(self) -> tuple[PolarsDataType]:
        return (self.inner,)

    def __repr__(self) -> str:
        return f"List({self.inner!r})"


class Array(NestedType):
    """A fixed number of `inner` values. A `shape` of several numbers gives arrays of arrays."""

    _python_type = "builtins.list"

    def __init__(self, inner: IntoDataType, shape: int | tuple[int, ...] | None = None) -> None:
        sizes = (shape,) if isinstance(shape, int) else shape
        if not isinstance(sizes, tuple) or not sizes:
            raise TypeError(f"the `shape` of an Array must be an int or a tuple, not {shape!r}")
        self.inner: PolarsDataType = (
            Array(inner, sizes[1:]) if len(sizes) > 1 else parse_dtype(inner)
        )
        self.size: int = check_count("shape", sizes[0])

    @parameter
    def shape(self) -> tuple[int, ...]:
        """The size of each dimension."""
        return (self.size, *self.inner.shape) if isinstance(self.inner, Array) else (self.size,)

    def _leaf(self) -> PolarsDataType:
        return self.inner._leaf() if isinstance(self.inner, Array) else self.inner

    def _parameters(self) -> tuple[PolarsDataType, int]:
        return self.inner, self.size

    def __repr__(self) -> str:
        return f"Array({self._leaf()!r}, shape={self.shape})"


class Field:
    """The name and type of one part of a Struct."""

    def __init__(self, name: str, dtype: IntoDataType) -> None:
        self.name = name
        self.dtype = parse_dtype(dtype)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Field) and (self.name, self.dtype) == (other.name, other.dtype)

    def __hash__(self) -> int:
        return hash((self.name, self.dtype))

    def __repr__(self) -> str:
        return f"Field({self.name!r}, {self.dtype!r})"


class Struct(NestedType):
    """One value for each of several named fields.

    Args:
        fields: A mapping from names to types, or a sequence of `Field`s.

    Examples:
        >>> address = pl.Struct({"city": pl.String, "floor": pl.Int8})
        >>> pl.Series([{"city": "Oslo", "floor": 3}, {"city": "Turku"}], dtype=address).to_list()
        [{'city': 'Oslo', 'floor': 3}, {'city': 'Turku', 'floor': None}]
    """

    _python_type = "builtins.dict"

    def __init__(self, fields: Sequence[Field] | Mapping[str, IntoDataType]) -> None:
        if isinstance(fields, Mapping):
            fields = [Field(name, dtype) for name, dtype in fields.items()]
        self.fields = list(fields)

    def to_schema(self) -> dict[str, PolarsDataType]:
        """The type of each field."""
        return OrderedDict(self)

    def _parameters(self) -> tuple[list[Field]]:
        return (self.fields,)

    def _parts(self) -> list[PolarsDataType]:
        return [field.dtype for field in self.fields]

    def __iter__(self) -> Iterator[tuple[str, PolarsDataType]]:
        return ((field.name, field.dtype) for field in self.fields)

    def __reversed__(self) -> Iterator[tuple[str, PolarsDataType]]:
        return reversed(list(self))

    def __repr__(self) -> str:
        return f"Struct({dict(self)!r})"


class Map(NestedType):
    """Any number of pairs of a `key` and a `value`."""

    _python_type = "builtins.dict"

    def __init__(self, key: IntoDataType, value: IntoDataType) -> None:
        self.key = parse_dtype(key)
        self.value = parse_dtype(value)

    def _parameters(self) -> tuple[Any, ...]:
        return self.key, self.value

    def __repr__(self) -> str:
        return f"Map({self.key!r}, {self.value!r})"
