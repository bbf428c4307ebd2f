"""Reaching a table that is to be written: its latest version, its files' store, and its keys."""

from __future__ import annotations

import copy
import os
import shutil
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cached_property
from typing import Any

from frazil._extras import require
from frazil.io.lakes import store_options
from frazil.io.lakes.delta_opening import root_of, with_keys
from frazil.io.lakes.delta_snapshot import DeltaSnapshot
from frazil.io.lakes.iceberg_reading import with_options
from frazil.storage.credentials import Place, hidden_in_errors
from frazil.storage.files import StorageOptions, for_engine
from frazil.storage.secrets import redacted


class DeltaPlace:
    """Where a Delta table is or will be. `url` is for deltalake, and `root` for the engine."""

    def __init__(self, target: Any, storage_options: StorageOptions, provider: Any) -> None:
        self._deltalake = require("deltalake", "deltalake")
        self._options, self._provider = dict(storage_options or {}), provider
        self._given_keys: dict[str, Any] = {}
        if isinstance(target, self._deltalake.DeltaTable):
            self._options = (target._storage_options or {}) | self._options
            target = target.table_uri
        self.url: str = os.path.expanduser(target)
        self.root = root_of(self.url)

    def hiding_secrets(self) -> AbstractContextManager[None]:
        """From any error within."""
        return hidden_in_errors(self.url, self._options, self._given_keys)

    def library_options(self) -> dict[str, Any] | None:
        """For deltalake."""
        options = with_keys(Place(self.url, self._options), self._provider).options
        self._given_keys.update(options)
        return options or None

    @cached_property
    def engine_options(self) -> dict[str, str]:
        """For the engine."""
        return for_engine(store_options.from_deltalake(self._options), self._provider)

    def is_within_reach(self) -> bool:
        """Whether the engine can write there, and need not leave that to deltalake."""
        return store_options.engine_writes(self.root, store_options.from_deltalake(self._options))

    def snapshot_of(self, table: Any) -> DeltaSnapshot:
        """For a `DeltaTable` from `open`."""
        return DeltaSnapshot.of(table, self._options, self._provider, is_pinned=False)

    def open_existing(self, version: int | None = None) -> Any:
        """A `DeltaTable` of our own, by default at the latest version."""
        return self._deltalake.DeltaTable(self.url, version, self.library_options())

    def open(self) -> Any:
        """As `open_existing`, or None if there is no table."""
        try:
            return self.open_existing()
        except self._deltalake.exceptions.TableNotFoundError:
            return None

    def with_fresh_keys(self, table: Any) -> Any:
        """The same version. A provider's keys may have run out since the table was opened."""
        return self.open_existing(table.version()) if callable(self._provider) else table


def reloaded(table: Any, storage_options: StorageOptions) -> Any:
    """A copy of a PyIceberg table as it is now. It reaches its files with these options too."""
    if isinstance(table, require("pyiceberg.table", "iceberg").StaticTable):
        raise ValueError("an Iceberg table is changed through its catalog, not by a metadata file")
    latest = copy.copy(table).refresh()
    kept = with_options(latest, {**table.io.properties, **latest.io.properties})
    return with_options(kept, storage_options)


class _LibraryFile:
    """A host's file system of one file, which the engine writes locally and a library sends."""

    def __init__(self, open_output: Callable[[], Any]) -> None:
        self._open_output = open_output

    def at(self, _url: str) -> _LibraryFile:
        return self

    def create(self, _make_folders: bool) -> Any:
        from frazil.storage.urls import _Upload

        def send(local_path: str) -> None:
            with open(local_path, "rb") as source, self._open_output() as output:
                shutil.copyfileobj(source, output)

        return _Upload("data.parquet", send)


def through_library(url: str, open_output: Callable[[], Any]) -> object:
    """The engine's location for a file that only the table's library can reach."""
    return redacted(url), _LibraryFile(open_output)
