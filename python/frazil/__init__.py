"""A lazy, streaming DataFrame engine with Polars' API: `import frazil as pl`."""

import sys as _sys

from frazil import _module_paths, _old_spellings, api, exceptions, selectors
from frazil._core import __version__, thread_pool_size
from frazil.about import build_info, get_index_type, show_versions
from frazil.combine import (
    align_frames,
    collect_all,
    collect_all_async,
    concat,
    defer,
    explain_all,
    merge_sorted,
    select,
    union,
)
from frazil.config import Config
from frazil.convert import (
    from_arrow,
    from_dataframe,
    from_dict,
    from_dicts,
    from_numpy,
    from_pandas,
    from_records,
    json_normalize,
)
from frazil.dataframe import DataFrame
from frazil.datatypes import *
from frazil.expr import Expr
from frazil.expr.data_type import DataTypeExpr
from frazil.functions import *
from frazil.interop.arrow import CompatLevel
from frazil.interop.methods import from_torch
from frazil.io import *
from frazil.lazyframe import InMemoryEngine, LazyFrame, QueryOptFlags, StreamingEngine
from frazil.printed import from_repr
from frazil.schema import Schema
from frazil.series import Series

_module_paths.install()
_old_spellings.install(_sys.modules[__name__])
