"""Facts about this installation."""

from __future__ import annotations

from frazil import _core
from frazil.datatypes import DataType, UInt32

__all__ = ["build_info", "get_index_type", "show_versions"]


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
