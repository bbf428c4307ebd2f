"""What the `serialize` and `deserialize` methods share."""

from __future__ import annotations

import os
from typing import IO, Any, Literal, TypeAlias

from frazil._extras import require
from frazil._keywords import check_choice, refuse_unbuilt

Format: TypeAlias = Literal["binary", "json"]
File: TypeAlias = str | os.PathLike[str] | IO[bytes]


def dump_function(function: object) -> bytes:
    """For the engine, which meets a user's function in a plan."""
    saved: bytes = require("cloudpickle", "cloudpickle").dumps(function)
    return saved


def check_format(method: str, format: Format) -> None:
    """Refuse all but the binary format."""
    check_choice("format", format, ("binary", "json"))
    refuse_unbuilt(method, format=format == "json")


def write(data: bytes, file: File | None) -> Any:
    """Write to the file, or without one return the bytes."""
    from frazil.io.targets import publishing

    if file is None:
        return data
    with publishing(file) as opened:
        opened.write(data)
    return None


def read(source: File | bytes, format: Format) -> bytes:
    """The bytes themselves, or those of a file."""
    check_format("deserialize", format)
    if isinstance(source, (str, os.PathLike)):
        with open(os.path.expanduser(source), "rb") as file:
            return file.read()
    data = source.read() if hasattr(source, "read") else source
    if not isinstance(data, (bytes, bytearray, memoryview)):
        raise TypeError(f"expected bytes, a path or a binary file, not {type(source).__name__!r}")
    return bytes(data)
