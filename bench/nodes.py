"""Several Ray nodes on this machine, for benchmarks and tests."""

import contextlib
import importlib
import os
import tempfile
from collections.abc import Iterator
from typing import Any

from frazil.cluster.connection import starting_privately


@contextlib.contextmanager
def local_nodes(count: int, memory: int, store: int) -> Iterator[Any]:
    """A connected cluster of one-core nodes, each with those bytes for tasks and for objects."""
    # Apart from the usual folder, where other programs would find this cluster.
    with tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as folder:
        os.environ["RAY_TMPDIR"] = folder
        with starting_privately() as ray:
            cluster = importlib.import_module("ray.cluster_utils").Cluster()
            for _ in range(count):
                cluster.add_node(
                    num_cpus=1, memory=memory, object_store_memory=store, include_dashboard=False
                )
            ray.init(cluster.address, logging_level="error", log_to_driver=False)
        try:
            yield cluster
        finally:
            ray.shutdown()
            cluster.shutdown()
            del os.environ["RAY_TMPDIR"]
