"""The values that keywords choose from."""

from typing import Literal

from frazil.datatypes.scalar import TimeUnit as TimeUnit

QuantileMethod = Literal["nearest", "lower", "higher", "midpoint", "linear", "equiprobable"]
SearchSide = Literal["any", "left", "right"]
RankMethod = Literal["average", "min", "max", "dense", "ordinal", "random"]
NullBehavior = Literal["ignore", "drop"]
InterpolationMethod = Literal["linear", "nearest"]
ClosedInterval = Literal["both", "left", "right", "none"]
UnicodeForm = Literal["NFC", "NFKC", "NFD", "NFKD"]
TransferEncoding = Literal["hex", "base64"]
EpochUnit = Literal["ns", "us", "ms", "s", "d"]
NonExistent = Literal["raise", "null"]
Roll = Literal["raise", "forward", "backward"]
Endianness = Literal["little", "big"]
CorrelationMethod = Literal["pearson", "spearman"]
RoundMode = Literal["half_to_even", "half_away_from_zero", "to_zero"]
FillNullStrategy = Literal["forward", "backward", "min", "max", "mean", "zero", "one"]
WindowMappingStrategy = Literal["group_to_rows", "join", "explode"]
Ambiguous = Literal["raise", "earliest", "latest", "null"]
DateUnit = Literal[
    "year",
    "quarter",
    "month",
    "week",
    "day",
    "hour",
    "minute",
    "second",
    "millisecond",
    "microsecond",
    "nanosecond",
]

# A `week_mask`, from Monday.
WEEKDAYS = (True, True, True, True, True, False, False)
