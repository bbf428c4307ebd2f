"""Charts, through Altair. Each method returns an `altair.Chart`, to show, save or refine."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from frazil._extras import require

if TYPE_CHECKING:
    from frazil.dataframe import DataFrame
    from frazil.series import Series


def _chart(frame: DataFrame) -> Any:
    altair = require("altair", "plot")
    require("pyarrow", "plot")
    return altair.Chart(frame.to_arrow())


def _drawn(chart: Any, mark: str, /, **channels: Any) -> Any:
    given = {name: value for name, value in channels.items() if value is not None}
    # The marks that are made of several others have no tooltip of their own.
    options = {} if mark in ("boxplot", "errorband", "errorbar") else {"tooltip": True}
    return getattr(chart, f"mark_{mark}")(**options).encode(**given).interactive()


def _check_mark(name: str) -> None:
    if name.startswith("_") or not hasattr(require("altair", "plot").Chart, f"mark_{name}"):
        raise AttributeError(f"Altair has no mark {name!r}")


class DataFramePlot:
    """`DataFrame.plot`. Keywords are Altair's channels, and any of its marks is a method."""

    def __init__(self, frame: DataFrame) -> None:
        self._chart = _chart(frame)

    def bar(self, x: Any = None, y: Any = None, color: Any = None, /, **kwargs: Any) -> Any:
        """A bar chart."""
        return _drawn(self._chart, "bar", **{"x": x, "y": y, "color": color} | kwargs)

    def line(
        self, x: Any = None, y: Any = None, color: Any = None, order: Any = None, /, **kwargs: Any
    ) -> Any:
        """A line chart."""
        channels = {"x": x, "y": y, "color": color, "order": order}
        return _drawn(self._chart, "line", **channels | kwargs)

    def point(
        self, x: Any = None, y: Any = None, color: Any = None, size: Any = None, /, **kwargs: Any
    ) -> Any:
        """A scatter plot."""
        channels = {"x": x, "y": y, "color": color, "size": size}
        return _drawn(self._chart, "point", **channels | kwargs)

    scatter = point

    def __getattr__(self, mark: str) -> Callable[..., Any]:
        _check_mark(mark)
        return functools.partial(_drawn, self._chart, mark)


class SeriesPlot:
    """`Series.plot`. Keywords are Altair's channels, and any of its marks plots by position."""

    def __init__(self, series: Series) -> None:
        self._name = series.name or "value"
        self._frame = series.to_frame(self._name)
        self._title: dict[str, str] = {}
        # Altair would take these for a type or an aggregate, and Vega for a path into the row.
        if re.search(r"""[.:()[\]\\'"]""", self._name):
            self._name, self._title = "value", {"title": self._name}
            self._frame = self._frame.with_columns(value=series)
        self._altair = require("altair", "plot")

    def hist(self, /, **kwargs: Any) -> Any:
        """A histogram."""
        bins = self._altair.X(f"{self._name}:Q", bin=True, **self._title)
        return _drawn(_chart(self._frame), "bar", **{"x": bins, "y": "count()"} | kwargs)

    def kde(self, /, **kwargs: Any) -> Any:
        """An estimate of the values' density."""
        self._check_name("density")
        chart = _chart(self._frame).transform_density(self._name, as_=[self._name, "density"])
        values = self._altair.X(self._name, **self._title)
        return _drawn(chart, "area", **{"x": values, "y": "density:Q"} | kwargs)

    def line(self, /, **kwargs: Any) -> Any:
        """A line through the values, by their positions."""
        return self._by_position("line", **kwargs)

    def __getattr__(self, mark: str) -> Callable[..., Any]:
        _check_mark(mark)
        return functools.partial(self._by_position, mark)

    def _by_position(self, mark: str, /, **kwargs: Any) -> Any:
        self._check_name("index")
        chart = _chart(self._frame.with_row_index())
        values = self._altair.Y(self._name, **self._title)
        return _drawn(chart, mark, **{"x": "index", "y": values} | kwargs)

    def _check_name(self, axis: str) -> None:
        if self._name == axis:
            raise ValueError(f"this chart names its other axis {axis!r}; rename the Series")
