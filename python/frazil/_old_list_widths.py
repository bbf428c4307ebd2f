"""The old `list.to_struct`, which took the number of its fields from the data.

Only eager calls can do that. They are made to tell of their frame once this module is imported,
so that programs without the old spelling pay nothing for it.
"""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from frazil import DataFrame, Expr, Series
from frazil.exceptions import InvalidOperationError

_running: ContextVar[DataFrame | Series | None] = ContextVar("running", default=None)


def _telling(method: Callable[..., Any]) -> Callable[..., Any]:
    def run(self: DataFrame | Series, /, *args: Any, **kwargs: Any) -> Any:
        token = _running.set(self)
        try:
            return method(self, *args, **kwargs)
        finally:
            _running.reset(token)

    return run


DataFrame._step = _telling(DataFrame._step)  # type: ignore[method-assign]
Series._select = _telling(Series._select)  # type: ignore[method-assign]


def to_struct(lists: Expr, strategy: str, name_of: Callable[[int], str]) -> Expr:
    """With as many fields as the longest list has, or for "first_non_null" the first."""

    def expand(each: Expr, dtype: object) -> Expr:
        source = _running.get()
        if source is None:
            raise InvalidOperationError("in a lazy query, `list.to_struct` needs its `fields`")
        frame = source.to_frame() if isinstance(source, Series) else source
        lengths = each.list.len().drop_nulls()
        width = frame.select(lengths.max() if strategy == "max_width" else lengths.first()).item()
        return each.list.to_struct([name_of(position) for position in range(width or 0)])

    return lists.pipe_with_dtype(expand)
