"""`python -m frazil`, and what `import frazil` and missing extras do."""

import sys
import tomllib
from pathlib import Path

import pytest
from interpreters import python

import frazil as pl


def test_unchanged_polars_script(tmp_path):
    (tmp_path / "helper.py").write_text(
        "from polars import DataFrame\nrows = DataFrame({'a': [1, 2]})"
    )
    (tmp_path / "script.py").write_text(
        "import sys, helper, polars as pl, polars.selectors as cs\n"
        "from polars.testing import assert_frame_equal\n"
        "from polars.exceptions import ColumnNotFoundError\n"
        "assert_frame_equal(helper.rows, pl.DataFrame({'a': [1, 2]}))\n"
        "print(__name__, sys.argv[1:], pl.DataFrame.__module__, helper.rows.select(cs.numeric().sum()).item())\n"
        "try: helper.rows.select('b')\n"
        "except ColumnNotFoundError: sys.exit(7)\n"
    )
    for done in (
        python("-m", "frazil", str(tmp_path / "script.py"), "-x"),
        python("-m", "frazil", "-m", "script", "-x", folder=tmp_path),
    ):
        assert (done.returncode, done.stdout) == (
            7,
            "__main__ ['-x'] polars.dataframe.frame 3\n",
        ), done.stderr
    assert "no script" in python("-m", "frazil", "missing.py").stderr


def test_import_loads_no_other_package():
    code = (
        "import sys; before = set(sys.modules); import frazil\n"
        "print({name.split('.')[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    assert python("-c", code).stdout == "{'frazil'}\n"


FRAME = pl.DataFrame({"a": [1]})


@pytest.mark.parametrize(
    ("module", "extra", "use"),
    [
        ("altair", "plot", lambda: FRAME.plot),
        ("great_tables", "style", lambda: FRAME.style),
        ("fastexcel", "excel", lambda: pl.read_excel(b"")),
        ("xlsxwriter", "excel", lambda: FRAME.write_excel("unwritten")),
        ("fastavro", "avro", lambda: pl.read_avro(b"")),
        ("deltalake", "deltalake", lambda: pl.scan_delta("unread")),
        ("pyiceberg", "iceberg", lambda: pl.scan_iceberg("unread")),
        ("sqlalchemy", "sqlalchemy", lambda: FRAME.write_database("t", "sqlite://")),
        (
            "adbc_driver_sqlite.dbapi",
            "adbc",
            lambda: FRAME.write_database("t", "sqlite://", engine="adbc"),
        ),
        ("fsspec", "fsspec", lambda: pl.read_csv("memory://a.csv")),
        ("torch", "torch", FRAME.to_torch),
        ("jax", "jax", FRAME.to_jax),
    ],
)
def test_missing_library_names_its_extra(monkeypatch, module, extra, use):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ModuleNotFoundError, match=rf"frazil\[{extra}\]"):
        use()
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert extra in project["optional-dependencies"]
