"""The statistics and partition values of a Delta data file, as the log spells them."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from frazil import datatypes as dt
from frazil.interop import exact
from frazil.io.lakes import delta_schema
from frazil.io.lakes.data_files import decoded_bound, shortened_upper_bound
from frazil.io.lakes.fitting import leaf_types
from frazil.io.lakes.target import NewFile
from frazil.series import Series

NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"

_LONGEST_TEXT = 64
_DEFAULT_INDEXED_COLUMNS = 32
_EPOCH = datetime(1970, 1, 1)


class Statistics:
    """For the files of one schema, which has only the columns that they hold."""

    def __init__(self, stored: Any, is_mapped: bool, configuration: Mapping[str, str]) -> None:
        types = leaf_types(dt.Struct(delta_schema.frame_schema(stored)))
        leaves = list(enumerate(delta_schema.leaves_of(stored, is_mapped)))
        if listed := configuration.get("delta.dataSkippingStatsColumns"):
            names = [f"{name.strip().replace('`', '').lower()}." for name in listed.split(",")]
            leaves = [
                (position, leaf)
                for position, leaf in leaves
                if f"{'.'.join(leaf.path or ()).lower()}.".startswith(tuple(names))
            ]
        else:
            setting = configuration.get("delta.dataSkippingNumIndexedCols")
            count = _DEFAULT_INDEXED_COLUMNS if setting is None else int(setting)
            leaves = leaves if count < 0 else leaves[:count]
        self._leaves = [
            (n, leaf.physical_path, types[n]) for n, leaf in leaves if leaf.physical_path
        ]

    def of(self, file: NewFile) -> str:
        """As JSON."""
        tree: dict[str, Any] = {"numRecords": str(file.rows)}
        tree |= {"minValues": {}, "maxValues": {}, "nullCount": {}}
        for position, path, dtype in self._leaves:
            leaf = file.leaves[position]
            _put(tree["nullCount"], path, str(leaf.nulls))
            if leaf.bounds is not None and (bounds := _spelled_bounds(leaf.bounds, dtype)):
                _put(tree["minValues"], path, bounds[0])
                _put(tree["maxValues"], path, bounds[1])
        return _joined(tree)


def _put(tree: dict[str, Any], path: tuple[str, ...], text: str) -> None:
    for name in path[:-1]:
        tree = tree.setdefault(name, {})
    tree[path[-1]] = text


def _joined(tree: dict[str, Any] | str) -> str:
    """The values are JSON already, since `json` cannot write a Decimal's digits as a number."""
    if isinstance(tree, str):
        return tree
    return "{" + ",".join(f"{json.dumps(key)}:{_joined(each)}" for key, each in tree.items()) + "}"


def _spelled_bounds(stored: tuple[bytes, bytes], dtype: Any) -> tuple[str, str] | None:
    lower, upper = (decoded_bound(bound, dtype) for bound in stored)
    if dtype == dt.Decimal:
        return f"{lower:f}", f"{upper:f}"
    if dtype == dt.String:
        lower, upper = lower[:_LONGEST_TEXT], shortened_upper_bound(upper, _LONGEST_TEXT)
    elif dtype.is_temporal():
        lower, upper = _time_text(lower, dtype), _time_text(upper, dtype)
    elif dtype == dt.Binary or not (math.isfinite(lower) and math.isfinite(upper)):
        return None
    return None if None in (lower, upper) else (json.dumps(lower), json.dumps(upper))


def _time_text(number: int, dtype: Any) -> str | None:
    """None outside the years 1 to 9999, which readers spell in different ways."""
    try:
        if dtype == dt.Date:
            return (_EPOCH + timedelta(days=number)).date().isoformat()
        moment = _EPOCH + timedelta(microseconds=number)
    except OverflowError:
        return None
    return moment.isoformat("T", "microseconds") + ("Z" if dtype.time_zone else "")


def partition_text(key: Series) -> str | None:
    """For its one value."""

    def refuse(cure: str) -> None:
        exact.refuse_any(key, "a Delta partition", cure)

    if key.has_nulls():
        return None
    text: str | None
    if key.dtype.is_temporal():
        if (text := _time_text(key.to_physical()[0], key.dtype)) is None:
            refuse("it takes the years 1 to 9999")
        return text.replace("T", " ") if text and not text.endswith("Z") else text
    if (text := key.cast(dt.String, strict=False)[0]) is None:
        refuse("it takes only bytes that are UTF-8")
    if text in ("", NULL_PARTITION):
        refuse("it would be read as null, so replace it")
    # Java reads no other spelling, and Rust reads this one too.
    return text.replace("inf", "Infinity") if text and key.dtype.is_float() else text
