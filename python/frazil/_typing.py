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
from frazil.engines import EngineType as EngineType
from frazil.expr.choices import Ambiguous as Ambiguous
from frazil.expr.choices import ClosedInterval as ClosedInterval
from frazil.expr.choices import CorrelationMethod as CorrelationMethod
from frazil.expr.choices import Endianness as Endianness
from frazil.expr.choices import EpochUnit, SearchSide
from frazil.expr.choices import FillNullStrategy as FillNullStrategy
from frazil.expr.choices import InterpolationMethod as InterpolationMethod
from frazil.expr.choices import NonExistent as NonExistent
from frazil.expr.choices import NullBehavior as NullBehavior
from frazil.expr.choices import QuantileMethod as QuantileMethod
from frazil.expr.choices import RankMethod as RankMethod
from frazil.expr.choices import Roll as Roll
from frazil.expr.choices import RoundMode as RoundMode
from frazil.expr.choices import TransferEncoding as TransferEncoding
from frazil.expr.choices import UnicodeForm as UnicodeForm
from frazil.expr.choices import WindowMappingStrategy as WindowMappingStrategy
from frazil.frame.joins import JoinStrategy as JoinStrategy
from frazil.frame.joins import JoinValidation as JoinValidation
from frazil.frame.joins import MaintainOrderJoin as MaintainOrderJoin
from frazil.frame.ordered import AsofJoinStrategy as AsofJoinStrategy
from frazil.frame.ordered import Label as Label
from frazil.frame.ordered import StartBy as StartBy
from frazil.frame.reshape import PivotAggregation
from frazil.frame.rows import UniqueKeepStrategy as UniqueKeepStrategy
from frazil.frame.writers import IpcCompression as IpcCompression
from frazil.frame.writers import QuoteStyle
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

EpochTimeUnit: TypeAlias = EpochUnit
SearchSortedSide: TypeAlias = SearchSide
CsvQuoteStyle: TypeAlias = QuoteStyle
PivotAgg: TypeAlias = PivotAggregation
AvroCompression = Literal["uncompressed", "snappy", "deflate"]
CategoricalOrdering = Literal["physical", "lexical"]
ComparisonOperator = Literal["eq", "neq", "gt", "lt", "gt_eq", "lt_eq"]
CsvEncoding = Literal["utf8", "utf8-lossy"]
DbWriteMode = Literal["replace", "append", "fail"]
ExplainFormat = Literal["plain", "tree"]
FloatFmt = Literal["full", "mixed"]
IndexOrder = Literal["c", "fortran"]
ListToStructWidthStrategy = Literal["first_non_null", "max_width"]
MapElementsStrategy = Literal["thread_local", "threading"]
ParallelStrategy = Literal["auto", "columns", "row_groups", "prefiltered", "none"]
ParquetCompression = Literal["lz4", "uncompressed", "snappy", "gzip", "brotli", "zstd"]
SerializationFormat = Literal["binary", "json"]
UnstackDirection = Literal["vertical", "horizontal"]
