"""python -m bench memory-loads: runs each of loads.py in a new process."""

import argparse
import importlib
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench.memory.load_inputs import prepare
from bench.memory.sweep import SLACK
from bench.memory.watched import watch

_LOADS = "bench.memory.loads"


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the suite's options to its parser."""
    parser.add_argument("--only", default="", help="a part of the loads' names")
    parser.add_argument("--data", type=Path, default=Path(__file__).parent.parent / "data")
    parser.set_defaults(run=_run)


def _ready(name: str, inputs: Path) -> Callable[[], None]:
    load, limit = importlib.import_module(_LOADS).LOADS[name]
    importlib.import_module("frazil").Config.set_memory_limit(limit)

    def check() -> None:
        if not load(inputs):
            raise AssertionError("the outcome is not the expected one")

    return check


def _run(arguments: argparse.Namespace) -> bool:
    inputs = prepare(arguments.data)
    faults = 0
    print(f"{'':<30}{'seconds':>8}{'peak / limit':>14}")
    for name, (_, limit) in importlib.import_module(_LOADS).LOADS.items():
        if arguments.only not in name:
            continue
        outcome = watch(partial(_ready, name, inputs), "spawn")
        peak = outcome.peak / limit
        fault = outcome.message or outcome.error or ("passed the limit" if peak > SLACK else "")
        print(f"{name:<30}{outcome.seconds:>8.2f}{peak:>14.2f}  {fault}", flush=True)
        faults += bool(fault)
    return faults == 0
