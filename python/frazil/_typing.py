"""The names that code written for Polars uses in its annotations."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any, Literal, TypeAlias, TypeVar

from frazil import DataFrame, Expr, LazyFrame, Series
from frazil._keywords import SizeUnit as SizeUnit
from frazil.combine import ConcatMethod as ConcatMethod
from frazil.config import Alignment as Alignment
from frazil.dataframe.construction import Orientation as Orientation
from frazil.dataframe.construction import SchemaDefinition as SchemaDefinition
from frazil.datatypes import IntegerType, TemporalType
from frazil.datatypes import PolarsDataType as PolarsDataType
from frazil.datatypes.scalar import TimeUnit as TimeUnit
from frazil.frame.joins import JoinStrategy as JoinStrategy
from frazil.frame.joins import JoinValidation as JoinValidation
from frazil.frame.joins import MaintainOrderJoin as MaintainOrderJoin
from frazil.frame.reshape import PivotAggregation
from frazil.frame.rows import UniqueKeepStrategy as UniqueKeepStrategy
from frazil.frame.statistics import QuantileMethod as QuantileMethod
from frazil.lazyframe.engine import EngineType as EngineType
from frazil.selectors import Selector

FrameType = TypeVar("FrameType", DataFrame, LazyFrame)
PolarsType = TypeVar("PolarsType", DataFrame, LazyFrame, Series, Expr)
FrameInitTypes: TypeAlias = Any

PolarsIntegerType: TypeAlias = IntegerType | type[IntegerType]
PolarsTemporalType: TypeAlias = TemporalType | type[TemporalType]
PythonDataType: TypeAlias = type
OneOrMoreDataTypes: TypeAlias = PolarsDataType | Iterable[PolarsDataType]
SchemaDict: TypeAlias = Mapping[str, PolarsDataType]

NumericLiteral: TypeAlias = int | float | Decimal
TemporalLiteral: TypeAlias = dt.date | dt.time | dt.datetime | dt.timedelta
NonNestedLiteral: TypeAlias = NumericLiteral | TemporalLiteral | str | bool | bytes
PythonLiteral: TypeAlias = NonNestedLiteral | list[Any]
IntoExprColumn: TypeAlias = Expr | Series | str
IntoExpr: TypeAlias = PythonLiteral | IntoExprColumn | None

SelectorType: TypeAlias = Selector
ColumnNameOrSelector: TypeAlias = str | Selector
BooleanMask: TypeAlias = Sequence[bool] | Series
SingleIndexSelector: TypeAlias = int
SingleNameSelector: TypeAlias = str
SingleColSelector: TypeAlias = int | str
MultiIndexSelector: TypeAlias = slice | range | Sequence[int] | Series
MultiNameSelector: TypeAlias = slice | Sequence[str] | Series
MultiColSelector: TypeAlias = MultiIndexSelector | MultiNameSelector | BooleanMask

PivotAgg: TypeAlias = PivotAggregation
Ambiguous = Literal["earliest", "latest", "raise", "null"]
AsofJoinStrategy = Literal["backward", "forward", "nearest"]
AvroCompression = Literal["uncompressed", "snappy", "deflate"]
CategoricalOrdering = Literal["physical", "lexical"]
ClosedInterval = Literal["left", "right", "both", "none"]
ComparisonOperator = Literal["eq", "neq", "gt", "lt", "gt_eq", "lt_eq"]
CorrelationMethod = Literal["pearson", "spearman"]
CsvEncoding = Literal["utf8", "utf8-lossy"]
CsvQuoteStyle = Literal["necessary", "always", "non_numeric", "never"]
DbWriteMode = Literal["replace", "append", "fail"]
Endianness = Literal["little", "big"]
EpochTimeUnit = Literal["ns", "us", "ms", "s", "d"]
ExplainFormat = Literal["plain", "tree"]
FillNullStrategy = Literal["forward", "backward", "min", "max", "mean", "zero", "one"]
FloatFmt = Literal["full", "mixed"]
IndexOrder = Literal["c", "fortran"]
InterpolationMethod = Literal["linear", "nearest"]
IpcCompression = Literal["uncompressed", "lz4", "zstd"]
Label = Literal["left", "right", "datapoint"]
ListToStructWidthStrategy = Literal["first_non_null", "max_width"]
MapElementsStrategy = Literal["thread_local", "threading"]
NonExistent = Literal["raise", "null"]
NullBehavior = Literal["ignore", "drop"]
ParallelStrategy = Literal["auto", "columns", "row_groups", "prefiltered", "none"]
ParquetCompression = Literal["lz4", "uncompressed", "snappy", "gzip", "brotli", "zstd"]
RankMethod = Literal["average", "min", "max", "dense", "ordinal", "random"]
Roll = Literal["raise", "forward", "backward"]
RoundMode = Literal["half_to_even", "half_away_from_zero", "to_zero"]
SearchSortedSide = Literal["any", "left", "right"]
SerializationFormat = Literal["binary", "json"]
StartBy = Literal[
    "window", "datapoint", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday",
    "sunday",
]  # fmt: skip
TransferEncoding = Literal["hex", "base64"]
UnicodeForm = Literal["NFC", "NFKC", "NFD", "NFKD"]
UnstackDirection = Literal["vertical", "horizontal"]
WindowMappingStrategy = Literal["group_to_rows", "join", "explode"]
