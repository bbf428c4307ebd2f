"""Opening a Delta table with `deltalake`, at a version and with the right keys."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import unquote, urlsplit

from frazil import _core
from frazil._extras import require
from frazil.storage import secrets
from frazil.storage.credentials import Place
from frazil.storage.files import for_engine
from frazil.storage.providers import ProviderChoice, current_keys

# A version is found by its file's time, which may be in whole seconds, and states its writer's.
_CLOCK_SKEW = timedelta(seconds=1)


def root_of(url: str) -> str:
    """The table's folder as the engine spells it: in a URL, deltalake undoes the escapes."""
    if "://" in url and not url.startswith("file:"):
        scheme, _, rest = url.rstrip("/").partition("://")
        host, slash, path = rest.partition("/")
        folder = unquote(path)
        root = f"{scheme}://{host}{slash}{folder}"
    else:
        root = os.path.abspath(unquote(urlsplit(url).path) if url.startswith("file:") else url)
        folder = os.path.realpath(root)
    if escape := re.search("%[0-9A-Fa-f]{2}", folder):
        raise ValueError(
            f"a Delta table cannot be in {secrets.redacted(folder)!r}: deltalake takes "
            f"{escape[0]!r} for an escape, and reads the log of another folder; rename it"
        )
    return root


def open_table(place: Place, version: Any, options: Mapping[str, Any]) -> Any:
    """A `DeltaTable` at a version or a time, or else the latest."""
    root_of(place.url)  # For its ValueError.
    is_number = isinstance(version, int)
    options = {**options, "version": version} if is_number else options
    deltalake = require("deltalake", "deltalake")
    table = deltalake.DeltaTable(place.url, storage_options=place.options or None, **options)
    if version is not None and not is_number:
        table.load_as_version(version)
        _check_existed(table, version)
    return table


def _check_existed(table: Any, when: datetime | str) -> None:
    """For a time before the oldest commit that the log still has, deltalake loads that commit."""
    instant = when if isinstance(when, datetime) else datetime.fromisoformat(when.upper())
    instant = instant.replace(tzinfo=instant.tzinfo or UTC)
    commit: dict[str, Any] = next(iter(table.history(1)), {})
    milliseconds = commit.get("inCommitTimestamp") or commit.get("timestamp") or 0
    made = datetime.fromtimestamp(milliseconds / 1000, UTC)
    if made > instant + _CLOCK_SKEW and not _has_version(table, table.version() - 1):
        raise ValueError(
            f"the Delta table has no version as of {instant}: its oldest is from {made}"
        )


def _has_version(table: Any, version: int) -> bool:
    try:
        return version >= 0 and bool(
            open_table(Place(table.table_uri, table._storage_options), version, {})
        )
    except require("deltalake.exceptions", "deltalake").DeltaError:
        return False


def with_keys(place: Place, provider: ProviderChoice) -> Place:
    """For deltalake, which takes a provider's keys only as options."""
    is_asked = _core.ATTACHMENT_OPTION in for_engine(place.options, provider)
    if not is_asked or _core.is_local_path(place.url):
        return place
    keys = current_keys(provider)
    others = {name: value for name, value in place.options.items() if name.lower() not in keys}
    return Place(place.url, others | keys)


def schema_of(table: Any) -> dict[str, Any]:
    """The types of a `DeltaTable`'s columns."""
    return _core.import_schema(table.schema().to_arrow().__arrow_c_schema__())


class WithheldProvider:
    """A provider, which may hold secrets. It goes to a cluster's tasks, but into no stored plan."""

    def __init__(self, provider: ProviderChoice) -> None:
        self._provider = provider

    def __reduce__(self) -> tuple[Any, ...]:
        number = secrets.withhold(self._provider)
        return (str, ("auto",)) if number is None else (secrets.withheld, (number,))
