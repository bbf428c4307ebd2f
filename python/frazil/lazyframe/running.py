"""The keywords that limit and watch one run of a query."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from frazil import _core
from frazil._keywords import check_count

Progress: TypeAlias = bool | Callable[[float], object] | None

_core.set_package_folder(os.path.dirname(os.path.dirname(__file__)) + os.sep)


class Run(NamedTuple):
    """How the engine is to run a query."""

    optimize: bool
    memory_limit: int | str | None
    n_threads: int | None
    timeout: float | None
    progress: Progress


def how_to_run(
    optimize: bool,
    memory_limit: int | str | None,
    n_threads: int | None,
    timeout: float | None,
    progress: Progress,
) -> Run | bool:
    """Check the keywords. Where none is given, `optimize` alone says it all."""
    if memory_limit is None and n_threads is None and timeout is None and progress is None:
        return optimize
    if not (progress is None or isinstance(progress, bool) or callable(progress)):
        raise TypeError(f"`progress` must be True, False or a function, not {progress!r}")
    threads = None if n_threads is None else check_count("n_threads", n_threads)
    seconds = None if timeout is None else float(timeout)
    return Run(optimize, memory_limit, threads, seconds, progress)


def write_progress(text: str, is_forced: bool) -> None:
    """Show the bar in a notebook or a terminal; if it was asked for, anywhere."""
    in_notebook = type(sys.stdout).__module__.startswith("ipykernel.")
    # A notebook paints what goes to standard error as a fault.
    stream = sys.stdout if in_notebook else sys.stderr
    if stream is None or sys.stdout is None:
        return
    if is_forced or in_notebook or (sys.stdout.isatty() and stream.isatty()):
        stream.write(text)
        stream.flush()
