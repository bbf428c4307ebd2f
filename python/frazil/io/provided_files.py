"""A partitioned write without a folder, whose provider gives each part a path or a file."""

import os
import shutil
import tempfile
from collections.abc import Callable
from typing import Any

from frazil import _core
from frazil.exceptions import ComputeError
from frazil.io.targets import FileProviderArgs, PartitionBy, SinkedPathsCallbackArgs
from frazil.storage.files import publishing, takes_text
from frazil.storage.secrets import redacted


def _resolved(path: str | os.PathLike[str]) -> str:
    text = os.fsdecode(path)
    return os.path.realpath(_core.resolve_path(text)) if _core.is_local_path(text) else text


def _copy(part: str, target: Any, keywords: dict[str, Any], is_text: bool) -> None:
    if not hasattr(target, "write"):
        if keywords.get("mkdir") and _core.is_local_path(place := _resolved(target)):
            os.makedirs(os.path.dirname(place), exist_ok=True)
    elif is_text and takes_text(target):
        with open(part, encoding="utf-8", newline="") as text:
            shutil.copyfileobj(text, target)
        return
    access = keywords.get("storage_options"), keywords.get("credential_provider", "auto")
    with open(part, "rb") as rows, publishing(target, *access) as file:
        shutil.copyfileobj(rows, file)


def write(
    sink: Callable[[dict[str, Any]], object], keywords: dict[str, Any], is_text: bool
) -> None:
    """The parts wait in a temporary folder, so that a query that fails has written to no target."""
    partitions: PartitionBy = keywords["path"]
    targets: dict[str, Any] = {}
    taken: set[str] = set()

    def provide(part: FileProviderArgs) -> str:
        assert partitions._provider is not None
        name = str(len(targets))
        targets[name] = target = partitions._provider(part)
        if isinstance(target, (str, os.PathLike)):
            if (place := _resolved(target)) in taken:
                raise ComputeError(f"two files would have the path {redacted(place)!r}")
            if os.path.isfile(place) or not os.path.exists(place):  # A device can take many parts.
                taken.add(place)
        return name

    def hand_over(written: SinkedPathsCallbackArgs) -> None:
        paths = []
        for part in written.paths:
            target = targets[os.path.basename(part.path)]
            _copy(part.path, target, keywords, is_text)
            if not hasattr(target, "write"):
                paths.append(part._replace(path=os.fspath(target)))
        if callback := keywords.get("sinked_paths_callback"):
            callback(SinkedPathsCallbackArgs(paths))

    with tempfile.TemporaryDirectory() as folder:
        own = {"path": partitions._within(folder, provide), "sinked_paths_callback": hand_over}
        sink(keywords | own | {"lazy": False, "storage_options": None})
