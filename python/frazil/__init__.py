"""A lazy, streaming DataFrame engine with Polars' API: `import frazil as pl`."""

# Type checkers take only `*` and `name as name` for exports.
import sys as _sys
import typing as _typing

from frazil import _address_space, _module_paths, _old_spellings, _time_zones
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
from frazil.io import *
from frazil.io import ON_FIRST_USE as _ON_FIRST_USE
from frazil.lazyframe import InMemoryEngine as InMemoryEngine
from frazil.lazyframe import LazyFrame as LazyFrame
from frazil.lazyframe import QueryOptFlags as QueryOptFlags
from frazil.lazyframe import RayEngine as RayEngine
from frazil.lazyframe import StreamingEngine as StreamingEngine
from frazil.printed import from_repr as from_repr
from frazil.schema import Schema as Schema
from frazil.series import Series as Series
from frazil.sql_context import *

if _typing.TYPE_CHECKING:
    from frazil import plugins as plugins
    from frazil.io.avro import read_avro as read_avro
    from frazil.io.database import read_database as read_database
    from frazil.io.database import read_database_uri as read_database_uri
    from frazil.io.database import scan_database as scan_database
    from frazil.io.excel_reading import read_excel as read_excel
    from frazil.io.excel_reading import read_ods as read_ods
    from frazil.io.lakes.delta_reading import read_delta as read_delta
    from frazil.io.lakes.delta_reading import scan_delta as scan_delta
    from frazil.io.lakes.iceberg_reading import scan_iceberg as scan_iceberg
    from frazil.io.lakes.maintenance import compact_delta as compact_delta
    from frazil.io.lakes.maintenance import compact_iceberg as compact_iceberg
    from frazil.io.lakes.maintenance import delete_delta as delete_delta
    from frazil.io.lakes.maintenance import delete_iceberg as delete_iceberg
    from frazil.io.pyarrow_dataset import scan_pyarrow_dataset as scan_pyarrow_dataset


def install() -> None:
    """Make `import polars` give frazil, from now on, in this process and in those that it starts.

    Libraries and compiled plugins that are built on Polars then run on frazil. Call it before
    anything imports the real Polars, or else it raises RuntimeError.

    Examples:
        >>> import subprocess, sys
        >>> script = '''
        ... import frazil
        ... frazil.install()
        ... import polars
        ... print(polars.DataFrame is frazil.DataFrame)
        ... '''
        >>> subprocess.check_output([sys.executable, "-c", script], text=True).strip()
        'True'
    """
    from frazil import switch

    switch.turn_on()


def load_ipython_extension(shell: object) -> None:
    """`%load_ext frazil` calls `install`.

    Args:
        shell: The IPython shell, which is not used.

    Examples:
        >>> import subprocess, sys
        >>> script = '''
        ... import frazil
        ... frazil.load_ipython_extension(None)  # IPython calls this for `%load_ext frazil`.
        ... import polars
        ... print(polars.DataFrame is frazil.DataFrame)
        ... '''
        >>> subprocess.check_output([sys.executable, "-c", script], text=True).strip()
        'True'
    """
    install()


def __narwhals_namespace__(version: _typing.Any) -> _typing.Any:
    """For libraries that ask Narwhals for another frame of this package."""
    from frazil.interop.narwhals.namespace import Namespace

    return Namespace(version)


def __dir__() -> _typing.Sequence[str]:
    return sorted([*globals(), *_ON_FIRST_USE])


_module_paths.install()
_time_zones.install()
_old_spellings.install(_sys.modules[__name__])
