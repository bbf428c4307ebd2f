"""Facts about this installation."""

from __future__ import annotations

import os

from frazil import _core
from frazil.datatypes import DataType, UInt32

__all__ = ["adbc_driver_path", "build_info", "get_index_type", "show_versions"]


def adbc_driver_path() -> str:
    """The ADBC driver's shared library, for any language's driver manager.

    Examples:
        >>> from adbc_driver_manager import dbapi
        >>> with dbapi.connect(driver=pl.adbc_driver_path(), autocommit=True) as connection:
        ...     with connection.cursor() as cursor:
        ...         _ = cursor.execute("SELECT ? * 12 AS months", (3,))
        ...         cursor.fetchall()
        [(36,)]
    """
    return os.path.join(os.path.dirname(_core.__file__), "libadbc_driver_frazil.so")


def get_index_type() -> DataType:
    """The type of row numbers and counts."""
    return UInt32()


def build_info() -> dict[str, str]:
    """The version of the engine."""
    return {"version": _core.__version__}


def show_versions() -> None:
    """Print the versions of frazil, the platform and the optional libraries, for a bug report."""
    import platform
    from importlib import metadata

    versions = {
        "frazil": _core.__version__,
        "Platform": platform.platform(),
        "Python": platform.python_version(),
    }
    for library in ("numpy", "pandas", "pyarrow"):
        found = next(iter(metadata.distributions(name=library)), None)
        versions[library] = found.version if found else "<not installed>"
    for name, version in versions.items():
        print(f"{name + ':':<10}{version}")
