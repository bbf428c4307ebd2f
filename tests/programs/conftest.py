"""The programs as `cmake --install` leaves them."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("FRAZIL_BUILD_FOLDER", Path(__file__).parents[2] / "build/dev"))


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    cmake = Path(sys.executable).with_name("cmake")
    subprocess.run([cmake, "--install", BUILD, "--prefix", folder], check=True, capture_output=True)
    return folder


@pytest.fixture
def program(prefix, tmp_path, monkeypatch):
    """The command's path. Its working folder and its home are the test's own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("COLUMNS", "LINES", "NO_COLOR", "XDG_STATE_HOME"):
        monkeypatch.delenv(name, raising=False)
    return str(prefix / "bin/frazil")


@pytest.fixture
def frazil(program):
    """Runs it through pipes. Returns its output, or its message if it is expected to fail."""

    def run(*arguments, stdin=b"", status=0, text=True):
        stdin = stdin.encode() if isinstance(stdin, str) else stdin
        # Libraries set COLUMNS and LINES behind the back of `os.environ`.
        done = subprocess.run(
            [program, *arguments], env=os.environ, input=stdin, capture_output=True, timeout=120
        )
        assert done.returncode == status, done.stderr.decode()
        if status == 2:
            assert done.stdout == b""
            return done.stderr.decode()
        assert done.stderr == b""
        return done.stdout.decode() if text else done.stdout

    return run
