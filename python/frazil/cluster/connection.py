"""Finding or starting a cluster, and what its nodes can take."""

from __future__ import annotations

import contextlib
import os
import sys
import threading
from collections.abc import Iterator
from typing import Any, NamedTuple

from frazil._extras import require

# Fewer, wider tasks exchange fewer pieces and build fewer copies of a broadcast table.
_MOST_THREADS = 8

_connecting = threading.Lock()
# The job and cluster that each address led to, since Ray keeps only its own spelling.
_connected_as: dict[str | None, tuple[str, str]] = {}


class Capacity(NamedTuple):
    """How the cluster is shared out."""

    threads: int  # For each task.
    slots: int  # The tasks that can run at once.


def connect(address: str | None) -> Any:
    """The module `ray`, connected."""
    is_new = address is None and "RAY_ADDRESS" not in os.environ and not _may_be_running()
    with _connecting:
        if is_new and not ("ray" in sys.modules and sys.modules["ray"].is_initialized()):
            with starting_privately() as ray:
                ray.init("local", include_dashboard=False, logging_level="warning")
        ray = require("ray", "ray")
        if not ray.is_initialized():
            ray.init(address or "auto", logging_level="warning")
            _connected_as[address] = ray.get_runtime_context().get_job_id(), _where(ray)
        elif not _is_connected_to(ray, address):
            raise ValueError(
                f"Ray is connected to {_where(ray)}, not {address}; "
                "leave `address` out, or call ray.shutdown() first"
            )
    return ray


def _where(ray: Any) -> str:
    return str(ray.get_runtime_context().gcs_address)


def _is_connected_to(ray: Any, address: str | None) -> bool:
    if address is None or address in ("auto", _where(ray)):
        return True
    if _connected_as.get(address) == (ray.get_runtime_context().get_job_id(), _where(ray)):
        return True
    if "://" in address:
        # Ray's client does not tell which address it was given.
        return bool(require("ray.util.client", "ray").ray.is_connected())
    services = require("ray._private.services", "ray")
    return ":" in address and services.canonicalize_bootstrap_address(address) == _where(ray)


@contextlib.contextmanager
def starting_privately() -> Iterator[Any]:
    """Gives `ray`. Nodes that start meanwhile keep to loopback, and contact nobody."""
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    require("ray._private.ray_constants", "ray").ENABLE_RAY_CLUSTER = False
    # With the dashboard off, its process serves only usage statistics, and asks the clouds'
    # metadata addresses where it runs even when those are off. No setting leaves it out.
    node = require("ray._private.node", "ray").Node
    start, node.start_api_server = node.start_api_server, lambda *_, **__: None
    try:
        yield sys.modules["ray"]
    finally:
        node.start_api_server = start


def _may_be_running() -> bool:
    """Whether `ray start` has left the note by which `ray.init` finds its cluster."""
    root = os.environ.get("RAY_TMPDIR") or os.environ.get("TMPDIR") or "/tmp"
    return os.path.exists(os.path.join(root, "ray", "ray_current_cluster"))


def capacity(ray: Any, threads: int | None) -> Capacity:
    """By default a task takes up to a whole node, and half the cluster."""
    cores = [int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"]]
    # A cluster that scales on demand may have no worker yet.
    cores = [count for count in cores if count > 0] or [threads or 1]
    if threads is None:
        threads = max(1, min(_MOST_THREADS, min(cores), sum(cores) // 2))
    elif not 0 < threads <= max(cores):
        raise ValueError(f"`n_threads` must be from 1 to {max(cores)}, the largest node's CPUs")
    return Capacity(threads, sum(count // threads for count in cores))


def memory_share(ray: Any, threads: int) -> int:
    """The bytes of this node that go with that many of its CPUs. Ray's object store is apart."""
    here = ray.get_runtime_context().get_node_id()
    resources = next(node["Resources"] for node in ray.nodes() if node["NodeID"] == here)
    return int(resources["memory"] * threads / resources["CPU"])
