"""Fixtures for the tests of files."""

import os
import subprocess
import sys
import textwrap
import warnings
from pathlib import Path

import pytest
from web_server import serving

import frazil


@pytest.fixture(autouse=True)
def _no_stray_warnings():
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        yield


@pytest.fixture
def run_child(tmp_path):
    """Runs code in a new process, in `tmp_path`, with frazil imported as `pl`."""

    def run(code, expected=0, imports=True, **environment):
        package = str(Path(frazil.__file__).parent.parent)
        settings = {"PYTHONPATH": package, "FRAZIL_BATCH_ROWS": "16384", **environment}
        done = subprocess.run(
            [sys.executable, "-c", "import frazil as pl\n" * imports + textwrap.dedent(code)],
            cwd=tmp_path,
            env=os.environ | settings,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == expected, done.stderr
        return done.stdout.strip()

    return run


@pytest.fixture
def web():
    with serving() as server:
        yield server
