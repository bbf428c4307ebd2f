"""The names and types of a frame's columns."""

from __future__ import annotations

import sys
from collections import OrderedDict
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from frazil import _core
from frazil.datatypes import DataType, Datetime, Decimal, Duration, Enum, IntoDataType, parse_dtype
from frazil.exceptions import DuplicateError
from frazil.interop.arrow import CompatLevel

if TYPE_CHECKING:
    from frazil.dataframe import DataFrame
    from frazil.lazyframe import LazyFrame


def _complete(dtype: IntoDataType) -> DataType:
    parsed = parse_dtype(dtype)
    if isinstance(parsed, DataType):
        return parsed
    if parsed.is_nested() or parsed in (Datetime, Decimal, Duration, Enum):
        raise TypeError(f"dtypes must be fully-specified, got: {parsed!r}")
    return parsed()


def empty_frame(schema: Any) -> DataFrame:
    """A frame without rows, for whatever `DataFrame` takes as a schema."""
    from frazil.dataframe import DataFrame  # noqa: PLC0415

    return DataFrame(schema=schema)


class Schema(OrderedDict[str, DataType]):
    """An ordered mapping from column names to data types."""

    def __init__(
        self,
        schema: Mapping[str, IntoDataType] | Iterable[tuple[str, IntoDataType]] | None = None,
        *,
        check_dtypes: bool = True,
    ) -> None:
        if hasattr(schema, "__arrow_c_schema__") and not isinstance(schema, Mapping):
            schema = _core.import_schema(schema.__arrow_c_schema__())  # type: ignore[union-attr]
        for item in schema.items() if isinstance(schema, Mapping) else schema or ():
            if hasattr(item, "__arrow_c_schema__"):
                import pyarrow as pa

                (item,) = Schema(pa.schema([item])).items()
            name, dtype = item
            if name in self:
                raise DuplicateError(f"the schema has more than one column named {name!r}")
            super().__setitem__(name, _complete(dtype) if check_dtypes else dtype)

    def __setitem__(self, name: str, dtype: IntoDataType) -> None:
        super().__setitem__(name, _complete(dtype))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Mapping) or list(self.items()) != list(other.items()):
            return False
        # A type equals its bare class, but a schema's types are compared with their parameters.
        return list(map(repr, self.values())) == list(map(repr, other.values()))

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __repr__(self) -> str:
        # Polars' prints as an OrderedDict, which has looked like a dict since Python 3.12.
        fields = dict(self) if sys.version_info >= (3, 12) else list(self.items())
        return f"Schema({fields!r})" if self else "Schema()"

    def __arrow_c_schema__(self) -> object:
        return _core.export_schema(self)

    def names(self) -> list[str]:
        """The names of the columns.

        Examples:
            >>> pl.Schema({"shop": pl.String, "amount": pl.Int64}).names()
            ['shop', 'amount']
        """
        return list(self)

    def dtypes(self) -> list[DataType]:
        """The types of the columns."""
        return list(self.values())

    def len(self) -> int:
        """The number of columns."""
        return len(self)

    def contains_dtype(self, dtype: DataType, *, recursive: bool) -> bool:
        """Whether a column has this type; if `recursive`, also within a nested one."""
        pending: list[Any] = self.dtypes()
        while pending:
            if (found := pending.pop()) == dtype:
                return True
            if recursive:
                pending += found._parts() if isinstance(found, DataType) else []
        return False

    def to_python(self) -> dict[str, type]:
        """The Python type of each column's values."""
        return {name: dtype.to_python() for name, dtype in self.items()}

    def to_frame(self, *, eager: bool = True) -> DataFrame | LazyFrame:
        """A frame with these columns and no rows."""
        frame = empty_frame(self)
        return frame if eager else frame.lazy()

    def to_arrow(self, *, compat_level: CompatLevel | None = None) -> Any:
        """The schema as pyarrow's, by default with the newest layouts."""
        return empty_frame(self).to_arrow(compat_level=compat_level or CompatLevel.newest()).schema
