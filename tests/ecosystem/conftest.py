"""Fixtures for the tests of other libraries."""

import contextlib
import glob
import os
import shutil
import socket
import sqlite3
import subprocess
import tempfile
import tomllib
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import lake_writers
import psycopg
import pytest
import sqlalchemy.orm

import frazil as pl


def pytest_collection_modifyitems(items):
    for item in items:
        if Path(__file__).parent in item.path.parents:
            item.add_marker(pytest.mark.once)


@pytest.fixture(scope="session")
def narwhals_plugin(tmp_path_factory):
    """The project's entry point, as installing its wheel would register it."""
    from narwhals import plugins

    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    folder = tmp_path_factory.mktemp("site") / "frazil-0.dist-info"
    folder.mkdir()
    (folder / "METADATA").write_text("Name: frazil\nVersion: 0\n")
    module = project["entry-points"]["narwhals.plugins"]["frazil"]
    (folder / "entry_points.txt").write_text(f"[narwhals.plugins]\nfrazil = {module}\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder.parent)
        plugins._discover_entrypoints.cache_clear()
        yield


@pytest.fixture
def sales():
    """The types that every format here can hold, each with a null."""
    return pl.DataFrame(
        {
            "id": [1, 2, 3, 4],
            "shop": ["Zürich", "a'b=c/d", None, "Oslo"],
            "amount": [1.5, None, -2.25, 1e9],
            "paid": [True, False, None, True],
            "day": [date(2024, 2, 29), None, date(1969, 12, 31), date(2025, 1, 1)],
            "at": [datetime(2024, 1, 2, 3, 4, 5, 6, UTC)] * 3 + [None],
            "price": pl.Series(
                [Decimal("1.25"), None, Decimal(-3), Decimal(0)], dtype=pl.Decimal(9, 2)
            ),
        }
    )


@pytest.fixture(scope="session")
def postgres():
    """The URI of a PostgreSQL server on loopback. It asks only "guarded" for a password."""
    found = glob.glob("/usr/lib/postgresql/*/bin/initdb") or [shutil.which("initdb")]
    if found == [None]:
        pytest.skip("PostgreSQL is not installed")
    # The server refuses to run as root, and its user cannot reach pytest's folders.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:
        if user:
            shutil.chown(folder, user)
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()

        def run(program, *arguments):
            command = [os.path.join(os.path.dirname(max(found)), program), "-D", "data", *arguments]
            # The server hangs with a sanitizer's library preloaded.
            clean = os.environ | {"LD_PRELOAD": ""}
            subprocess.run(
                command, cwd=folder, user=user, env=clean, check=True, stdout=subprocess.DEVNULL
            )

        run(
            "initdb",
            "--no-sync",
            "--auth=trust",
            "--username=test",
            "--encoding=UTF8",
            "--locale=C",
        )
        rules = Path(folder, "data/pg_hba.conf")
        rules.write_text("host all guarded 127.0.0.1/32 password\n" + rules.read_text())
        run(
            "pg_ctl", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k '' -F -c timezone=UTC", "start"
        )
        try:
            yield f"postgresql://test@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


@pytest.fixture
def server(postgres):
    """A connection to the emptied server, which commits each statement."""
    with psycopg.connect(postgres, autocommit=True) as connection:
        connection.execute("DROP SCHEMA IF EXISTS public, trial CASCADE; CREATE SCHEMA public")
        yield connection


@pytest.fixture(params=["sqlite", "postgres"])
def uri(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/test.db"
    request.getfixturevalue("server")
    return request.getfixturevalue("postgres")


@pytest.fixture(params=["dbapi", "adbc", "engine", "session"])
def connection(request, uri):
    is_sqlite, path = uri.startswith("sqlite"), uri.removeprefix("sqlite:///")
    with contextlib.ExitStack() as stack:
        if request.param == "dbapi":
            opened = sqlite3.connect(path) if is_sqlite else psycopg.connect(uri)
        elif request.param == "adbc":
            name = "sqlite" if is_sqlite else "postgresql"
            opened = pytest.importorskip(f"adbc_driver_{name}.dbapi").connect(path)
        else:
            opened = sqlalchemy.create_engine(uri)
            stack.callback(opened.dispose)
            if request.param == "session":
                opened = sqlalchemy.orm.Session(opened)
        if hasattr(opened, "close"):
            stack.callback(opened.close)
        yield opened


@pytest.fixture
def catalog(tmp_path):
    """An Iceberg catalog."""
    from pyiceberg.catalog.sql import SqlCatalog

    catalog = SqlCatalog(
        "test", uri=f"sqlite:///{tmp_path}/catalog.db", warehouse=tmp_path.as_uri()
    )
    yield catalog
    catalog.close()


@pytest.fixture
def delta(tmp_path):
    return lake_writers.Delta(tmp_path)


@pytest.fixture
def iceberg(tmp_path):
    with contextlib.closing(lake_writers.Iceberg(tmp_path)) as table:
        yield table


@pytest.fixture(params=["delta", "iceberg"])
def lake(request):
    """The place for a table of each format."""
    return request.getfixturevalue(request.param)
