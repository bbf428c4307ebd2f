"""A lazy, streaming DataFrame engine with Polars' API: `import frazil as pl`."""

# Type checkers take only `*` and `name as name` for exports.
import sys as _sys

from frazil import _module_paths, _old_spellings
from frazil import api as api
from frazil import exceptions as exceptions
from frazil import selectors as selectors
from frazil._core import __version__ as __version__
from frazil._core import thread_pool_size as thread_pool_size
from frazil.about import *
from frazil.combine import *
from frazil.config import Config as Config
from frazil.convert import *
from frazil.dataframe import DataFrame as DataFrame
from frazil.datatypes import *
from frazil.expr import Expr as Expr
from frazil.expr.data_type import DataTypeExpr as DataTypeExpr
from frazil.functions import *
from frazil.interop.arrow import CompatLevel as CompatLevel
from frazil.interop.methods import from_torch as from_torch
from frazil.io import *
from frazil.lazyframe import InMemoryEngine as InMemoryEngine
from frazil.lazyframe import LazyFrame as LazyFrame
from frazil.lazyframe import QueryOptFlags as QueryOptFlags
from frazil.lazyframe import StreamingEngine as StreamingEngine
from frazil.printed import from_repr as from_repr
from frazil.schema import Schema as Schema
from frazil.series import Series as Series

_module_paths.install()
_old_spellings.install(_sys.modules[__name__])
