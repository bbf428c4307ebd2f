"""Lets the engine use Python's `tzdata` package where the system has no time zones."""

from __future__ import annotations

import importlib.util

from frazil import _core


def install() -> None:
    """Name the package's folder to the engine, without importing it."""
    package = importlib.util.find_spec("tzdata")
    for folder in (package and package.submodule_search_locations) or ():
        _core.add_zone_folder(f"{folder}/zoneinfo")
