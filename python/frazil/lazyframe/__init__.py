"""Queries that have not run yet."""

from frazil.engines import InMemoryEngine, RayEngine, StreamingEngine
from frazil.lazyframe.frame import LazyFrame
from frazil.lazyframe.group_by import LazyGroupBy
from frazil.lazyframe.options import QueryOptFlags

__all__ = [
    "InMemoryEngine",
    "LazyFrame",
    "LazyGroupBy",
    "QueryOptFlags",
    "RayEngine",
    "StreamingEngine",
]
