"""What the `serialize` and `deserialize` methods share."""

from __future__ import annotations

import base64
import functools
import importlib
import io
import json
import os
import pickle
from typing import IO, Any, Literal, TypeAlias, get_args

from frazil import _core
from frazil._extras import require
from frazil._keywords import check_choice
from frazil.exceptions import ComputeError
from frazil.storage import secrets
from frazil.storage.files import open_path, publishing

Format: TypeAlias = Literal["binary", "json"]
File: TypeAlias = str | os.PathLike[str] | IO[Any]

# The JSON format is an object with this version and the binary format.
_JSON_VERSION = 1


def dump_function(function: object) -> bytes:
    """For the engine, which meets a user's function in a plan."""
    if isinstance(function, _core.Plugin):
        return pickle.dumps(function)
    saved: bytes = require("cloudpickle", "cloudpickle").dumps(function)
    return saved


class ByValue:
    """Stands for a user's function in a pickle, which could hold no lambda by itself."""

    def __init__(self, function: object) -> None:
        self._function = function

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (dump_function(self._function),)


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


def new_instance(class_name: str, arguments: tuple[Any, ...] | None) -> Any:
    """For pickles that are made under `frazil.install`, where classes go by Polars' names."""
    module, _, name = class_name.partition(":")
    kind = getattr(importlib.import_module(module), name)
    return kind.__new__(kind) if arguments is None else kind(*arguments)


def write(data: bytes, file: File | None, format: Format) -> Any:
    """Write to the file, or without one return the bytes or the JSON text."""
    check_choice("format", format, get_args(Format))
    if format == "json":
        text = json.dumps({"frazil": _JSON_VERSION, "base64": base64.b64encode(data).decode()})
        if file is None:
            return text
        if isinstance(file, io.TextIOBase):
            file.write(text)
            return None
        data = text.encode()
    if file is None:
        return data
    with publishing(file) as opened:
        opened.write(data)
    return None


def read(source: File | bytes, format: Format) -> bytes:
    """The binary form, from bytes or a file in this format."""
    check_choice("format", format, get_args(Format))
    data: Any
    if isinstance(source, (str, os.PathLike)):
        with open_path(os.fspath(source)) as file:
            data = file.read()
    else:
        data = source.read() if hasattr(source, "read") else source
    if format == "json" and isinstance(data, (str, bytes, bytearray)):
        return _from_json(data)
    if not isinstance(data, (bytes, bytearray, memoryview)):
        raise TypeError(f"expected bytes, a path or a binary file, not {type(source).__name__!r}")
    return bytes(data)


def _from_json(text: str | bytes | bytearray) -> bytes:
    try:
        stored = json.loads(text)
        if stored["frazil"] > _JSON_VERSION:
            raise ComputeError(
                f"a newer frazil serialised this, in version {stored['frazil']} of the JSON format"
            )
        return base64.b64decode(stored["base64"], validate=True)
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise ComputeError("this is not JSON that frazil serialised") from error
