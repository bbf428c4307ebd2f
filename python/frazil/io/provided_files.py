"""A partitioned write without a folder, whose provider gives each part a path or a file."""

import os
import shutil
import tempfile
from collections.abc import Callable
from typing import Any

from frazil.io.targets import FileProviderArgs, PartitionBy, SinkedPathsCallbackArgs
from frazil.storage.files import publishing


def write(sink: Callable[[dict[str, Any]], object], keywords: dict[str, Any]) -> None:
    """The parts wait in a temporary folder, so that a query that fails has written to no target."""
    partitions: PartitionBy = keywords["path"]
    targets: dict[str, Any] = {}

    def provide(part: FileProviderArgs) -> str:
        assert partitions._provider is not None
        name = str(len(targets))
        targets[name] = partitions._provider(part)
        return name

    def hand_over(written: SinkedPathsCallbackArgs) -> None:
        paths = []
        for part in written.paths:
            target = targets[os.path.basename(part.path)]
            with open(part.path, "rb") as rows, publishing(target, storage_options) as file:
                shutil.copyfileobj(rows, file)
            if not hasattr(target, "write"):
                paths.append(part._replace(path=os.fspath(target)))
        if callback := keywords.get("sinked_paths_callback"):
            callback(SinkedPathsCallbackArgs(paths))

    storage_options = keywords.get("storage_options")
    with tempfile.TemporaryDirectory() as folder:
        own = {"path": partitions._within(folder, provide), "sinked_paths_callback": hand_over}
        sink(keywords | own | {"lazy": False, "storage_options": None})
