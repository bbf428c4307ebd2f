"""The accessors whose methods on a Series differ from those on an expression."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from frazil._keywords import FIRST_ROWS
from frazil.datatypes import Datetime, Decimal, Int32, Int64, IntoDataType, Null, String
from frazil.exceptions import ComputeError, SchemaError
from frazil.expr.base import IntoExpr
from frazil.expr.choices import TimeUnit
from frazil.schema import Schema
from frazil.series.base import SeriesBase

if TYPE_CHECKING:
    from frazil.dataframe import DataFrame
    from frazil.series.series import Series

_NUMBER = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$"


class OwnMethods:
    """The root of the classes here, each named after its accessor."""

    _owner: SeriesBase


class SeriesDtMethods(OwnMethods):
    """What `Series.dt` adds."""

    def min(self) -> Any:
        """The earliest value."""
        return self._owner._select(self._owner._column().min()).to_list()[0]

    def max(self) -> Any:
        """The latest value."""
        return self._owner._select(self._owner._column().max()).to_list()[0]


class SeriesSequenceMethods(OwnMethods):
    """What `Series.list` and `Series.arr` add."""

    _methods: Any

    def sort(
        self, *, descending: bool = False, nulls_last: bool = False, multithreaded: bool = True
    ) -> Series:
        """Each row's elements in order."""
        return self._owner._select(self._methods.sort(descending=descending, nulls_last=nulls_last))


class SeriesStrMethods(OwnMethods):
    """What `Series.str` adds: types that are inferred from the values."""

    def _first_texts(self, count: int | None) -> Series:
        if self._owner.dtype not in (String, Null):
            raise SchemaError(
                f"expected String values, but {self._owner.name!r} is {self._owner.dtype}"
            )
        return self._owner._select(self._owner._column().drop_nulls()).slice(0, count)

    def json_decode(
        self,
        dtype: IntoDataType | None = None,
        *,
        infer_schema_length: int | None = FIRST_ROWS,
        strict: bool = True,
    ) -> Series:
        """Parse JSON as `dtype`, or as the type of all values, or of as many as are asked for."""
        texts = self._owner._column().str
        if dtype is not None:
            return self._owner._select(texts.json_decode(dtype, strict=strict))
        if not strict:
            raise ValueError("`strict=False` needs a `dtype`")
        from frazil.io import read_json  # noqa: PLC0415

        records = ('{"v":' + self._first_texts(infer_schema_length) + "}").str.join(",")[0]
        sample = read_json(f"[{records}]".encode(), infer_schema_length=None)
        decoded = texts._call("json_decode", dtype=sample.schema.get("v", Null), is_inferred=True)
        try:
            return self._owner._select(decoded)
        except ComputeError:
            if infer_schema_length is not FIRST_ROWS:
                raise
        return self.json_decode(infer_schema_length=None)

    def to_decimal(self, inference_length: int = FIRST_ROWS, *, scale: int | None = None) -> Series:
        """The Decimal that each string writes, or null.

        Without `scale`, it has the decimals of all values, or of the first `inference_length`.
        """
        strings = self._owner._column().str
        if scale is not None:
            return self._owner._select(strings.to_decimal(scale=scale))
        texts = self._first_texts(None if inference_length is FIRST_ROWS else inference_length)
        numbers = texts.filter(texts.str.contains(_NUMBER))
        whole = numbers.str.extract(r"^[+-]?0*(\d+)").str.len_bytes().max() or 0
        fractions = numbers.str.extract(r"\.(\d+)").str.len_bytes().cast(Int64).fill_null(0)
        exponents = numbers.str.extract(r"[eE](.+)").cast(Int32, strict=False)
        decimals = max((fractions - exponents.fill_null(0)).max() or 0, 0)
        count = len(self._owner) - self._owner._series.null_count()
        is_plain = len(texts.slice(0, inference_length)) == count and exponents.count() == 0
        precision = min(max(whole + decimals, 1), 38) if is_plain else 38
        if decimals > 38 or numbers.str.to_decimal(scale=decimals).has_nulls():
            raise ComputeError("no Decimal of 38 digits holds all these numbers: pass `scale`")
        parsed = strings.to_decimal(scale=decimals)
        return self._owner._select(parsed.cast(Decimal(precision, decimals), strict=False))

    def _zone_of(self, format: str | None, time_zone: str | None) -> str | None:
        if format is not None or time_zone is not None:
            return time_zone
        has_offset = self._first_texts(1).str.contains(r"[T ]\d.*(Z|UTC|[+-]\d\d(:?\d\d)?)$")
        return "UTC" if has_offset.any() else None

    def to_datetime(
        self,
        format: str | None = None,
        *,
        time_unit: TimeUnit | None = None,
        time_zone: str | None = None,
        strict: bool = True,
        exact: bool = True,
        cache: bool = True,
        ambiguous: IntoExpr = "raise",
    ) -> Series:
        """Parse datetimes. Without a format or a zone, in UTC if the first has an offset."""
        parsed = self._owner._column().str.to_datetime(
            format,
            time_unit=time_unit,
            time_zone=self._zone_of(format, time_zone),
            strict=strict,
            exact=exact,
            ambiguous=ambiguous,
        )
        return self._owner._select(parsed)

    def strptime(
        self,
        dtype: IntoDataType,
        format: str | None = None,
        *,
        strict: bool = True,
        exact: bool = True,
        cache: bool = True,
        ambiguous: IntoExpr = "raise",
    ) -> Series:
        """As `to_date`, `to_datetime` or `to_time`, whichever gives `dtype`."""
        if format is None and dtype == Datetime:
            given = dtype if isinstance(dtype, Datetime) else Datetime()
            dtype = Datetime(given.time_unit, self._zone_of(format, given.time_zone))
        parsed = self._owner._column().str.strptime(
            dtype, format, strict=strict, exact=exact, ambiguous=ambiguous
        )
        return self._owner._select(parsed)


class SeriesStructMethods(OwnMethods):
    """What `Series.struct` adds."""

    @property
    def fields(self) -> list[str]:
        """The names of the fields."""
        return self.schema.names()

    @property
    def schema(self) -> Schema:
        """The names and types of the fields."""
        return Schema(self._owner._series.slice(0, 0).unnest().schema())

    def unnest(self) -> DataFrame:
        """The fields as the columns of a frame."""
        from frazil.dataframe import DataFrame  # noqa: PLC0415

        return DataFrame._wrap(self._owner._series.unnest())


OWN_METHODS: dict[str, type] = {
    "arr": SeriesSequenceMethods,
    "dt": SeriesDtMethods,
    "list": SeriesSequenceMethods,
    "str": SeriesStrMethods,
    "struct": SeriesStructMethods,
}
