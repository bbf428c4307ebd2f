"""Starts another interpreter that has this frazil."""

import os
import subprocess
import sys
from pathlib import Path

import frazil


def python(*arguments, folder=None):
    environment = os.environ | {"PYTHONPATH": str(Path(frazil.__file__).parent.parent)}
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
