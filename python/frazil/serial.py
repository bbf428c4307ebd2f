"""What the `serialize` and `deserialize` methods share."""

from __future__ import annotations

import functools
import os
from typing import IO, Any, Literal, TypeAlias

from frazil import _core
from frazil._extras import require
from frazil._keywords import check_choice, refuse_unbuilt
from frazil.storage import secrets
from frazil.storage.files import open_path, publishing

Format: TypeAlias = Literal["binary", "json"]
File: TypeAlias = str | os.PathLike[str] | IO[bytes]


def dump_function(function: object) -> bytes:
    """For the engine, which meets a user's function in a plan."""
    saved: bytes = require("cloudpickle", "cloudpickle").dumps(function)
    return saved


def remake_source(function: str, arguments: tuple[Any, ...]) -> _core.Plan:
    """For the engine, which meets a source that was made in Python: by this function of `_core`."""
    if function == "scan":
        arguments = _migrate_scan(*arguments)
    plan: _core.Plan = getattr(_core, function)(*arguments)
    return plan


def _migrate_scan(
    file_format: str, sources: list[Any], keywords: dict[str, Any]
) -> tuple[Any, ...]:
    """Plans of frazil 0.1.0 hold whole file systems and plain options, secrets and all."""
    from frazil.storage import urls

    options = keywords["storage_options"]
    if isinstance(options, secrets.EngineOptions):
        return file_format, sources, keywords

    def migrate(listing: functools.partial[Any]) -> tuple[str, Any]:
        system, url, *_ = listing.args
        given = {name: value for name, value in system.storage_options.items() if name in options}
        kind = urls.class_name(system)
        return secrets.redacted(url), urls.load_host_files(url, given, kind, None)

    sources = [migrate(item[1]) if isinstance(item, tuple) else item for item in sources]
    changed = {"source": None, "storage_options": secrets.load_engine_options(options, None)}
    return file_format, sources, keywords | changed


def check_format(method: str, format: Format) -> None:
    """Refuse all but the binary format."""
    check_choice("format", format, ("binary", "json"))
    refuse_unbuilt(method, format=format == "json")


def write(data: bytes, file: File | None) -> Any:
    """Write to the file, or without one return the bytes."""

    if file is None:
        return data
    with publishing(file) as opened:
        opened.write(data)
    return None


def read(source: File | bytes, format: Format) -> bytes:
    """The bytes themselves, or those of a file."""
    check_format("deserialize", format)
    if isinstance(source, (str, os.PathLike)):
        with open_path(os.fspath(source)) as file:
            return file.read()
    data = source.read() if hasattr(source, "read") else source
    if not isinstance(data, (bytes, bytearray, memoryview)):
        raise TypeError(f"expected bytes, a path or a binary file, not {type(source).__name__!r}")
    return bytes(data)
