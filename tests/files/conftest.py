"""Fixtures for the tests of files."""

import os
import subprocess
import sys
import textwrap
import warnings
from pathlib import Path

import pytest
from object_stores import Remote
from web_server import serving

import frazil
from bench.remote import server as object_server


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


@pytest.fixture
def store(monkeypatch, tmp_path):
    """An empty object store. No client may look for credentials anywhere else."""
    for name in list(os.environ):
        if name.startswith(("AWS_", "AZURE_", "GOOGLE_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("NO_GCE_CHECK", "true")
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "aws-config"))
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "aws-credentials"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with object_server.serving() as served:
        yield served


@pytest.fixture
def remote(store, request):
    """Its bucket through s3://, or through the scheme that a test gives indirectly."""
    return Remote(store, getattr(request, "param", "s3"))
