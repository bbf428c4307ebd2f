"""Scans of many files: finding them, uniting their schemas, and hive partitions."""

from datetime import date, datetime, timedelta
from decimal import Decimal

import pytest

import frazil as pl
from frazil.exceptions import ComputeError, PolarsError, SchemaError

FORMATS = ["parquet", "ipc", "csv", "ndjson"]


def write(path, file_format="parquet", **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    getattr(pl.DataFrame(columns), f"write_{file_format}")(path)


@pytest.mark.parametrize("file_format", FORMATS)
def test_folders_globs_and_lists(tmp_path, file_format):
    for n, name in enumerate(["a.x", "b.x", "deep/c.x", "_marker", ".hidden/d.x"]):
        write(tmp_path / name, file_format, n=[n])
    (tmp_path / "empty.x").touch()

    def found(source):
        frame = getattr(pl, f"scan_{file_format}")(source, include_file_paths="path").collect()
        return [(n, path.removeprefix(f"{tmp_path}/")) for n, path in frame.rows()]

    assert (
        found(tmp_path) == found(tmp_path / "**/*.x") == [(0, "a.x"), (1, "b.x"), (2, "deep/c.x")]
    )
    assert found([tmp_path / "b.x", tmp_path / "[a].x"]) == [(1, "b.x"), (0, "a.x")]
    with pytest.raises(FileNotFoundError, match="absent"):
        found(tmp_path / "absent")
    with pytest.raises(ComputeError, match="no file was found"):
        found(tmp_path / "*.y")


@pytest.mark.parametrize("file_format", FORMATS)
def test_merge_unites_columns_and_widens_types(tmp_path, file_format):
    write(tmp_path / "one", file_format, n=[1] * 100, old=["x"] * 100)
    write(tmp_path / "two", file_format, new=[True], n=[2.5])
    scan = getattr(pl, f"scan_{file_format}")
    frame = scan(tmp_path, schema_mode="merge").collect()
    assert frame.schema == {"n": pl.Float64, "old": pl.String, "new": pl.Boolean}
    assert frame.tail(2).rows() == [(1.0, "x", None), (2.5, None, True)]
    first_file = {"infer_schema_length": 100} if file_format == "ndjson" else {}
    with pytest.raises(PolarsError) as caught:
        scan(tmp_path, **first_file).collect()
    for part in ["/one'", "/two'", "column '", "schema_mode"]:
        assert part in str(caught.value)


def merged(folder, *columns):
    for number, column in enumerate(columns):
        write(folder / str(number), v=column)
    return pl.read_parquet(folder, schema_mode="merge")["v"]


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    ("fine", "coarse", "dtype"),
    [
        (datetime(2024, 1, 1, 0, 0, 0, 123456), datetime(2024, 1, 2), pl.Datetime("ms")),
        (timedelta(microseconds=5), timedelta(days=1), pl.Duration("ms")),
        ([datetime(2024, 1, 1, 0, 0, 0, 5)], [datetime(2024, 1, 2)], pl.List(pl.Datetime("ms"))),
        (Decimal("0.125"), Decimal("12345.5"), pl.Decimal(6, 1)),
        (0.5, 2**60, pl.Int64),
        (-1, 2**64 - 1, pl.UInt64),
    ],
)
def test_merge_keeps_every_value(tmp_path, fine, coarse, dtype, step):
    columns = [[fine], pl.Series([coarse], dtype=dtype)][::step]
    assert merged(tmp_path, *columns).to_list() == [fine, coarse][::step]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ([2**53 + 1], [1.0]),
        ([[{"id": 2**53 + 1}]], [[{"id": 1.0}]]),
        ([Decimal("12345678901234567.89")], [1.0]),
        ([datetime(9999, 1, 1)], pl.Series([1]).cast(pl.Datetime("ns"))),
        ([date(9999, 1, 1)], pl.Series([1]).cast(pl.Datetime("ns"))),
    ],
)
def test_merge_refuses_a_value_that_it_would_change(tmp_path, first, second):
    with pytest.raises(ComputeError, match="would change"):
        merged(tmp_path, first, second)


def test_merge_does_not_take_times_for_numbers(tmp_path):
    with pytest.raises(SchemaError, match="cannot unite"):
        merged(tmp_path, [date(2024, 1, 1)], [5])


def test_merge_reaches_into_structs(tmp_path):
    write(tmp_path / "a", s=[[{"x": 1}]])
    write(tmp_path / "b", s=[[{"y": "b", "x": 0.5}], None])
    assert pl.read_parquet(tmp_path, schema_mode="merge")["s"].to_list() == [
        [{"x": 1.0, "y": None}],
        [{"x": 0.5, "y": "b"}],
        None,
    ]


@pytest.mark.parametrize("file_format", FORMATS)
def test_file_without_values_never_decides_a_type(tmp_path, file_format):
    write(tmp_path / "a", file_format, k=[0], n=[None])
    write(tmp_path / "b", file_format, k=[1], n=[5])
    assert getattr(pl, f"scan_{file_format}")(tmp_path).collect().rows() == [(0, None), (1, 5)]


def test_header_only_files_do_not_use_up_inference():
    assert pl.read_csv([b"a,b\n"] * 12 + [b"b,a\n2,1.5\n"]).rows() == [(1.5, 2)]


def test_cast_options(tmp_path):
    write(tmp_path / "a", n=pl.Series([1], dtype=pl.Int64))
    write(tmp_path / "b", n=pl.Series([2], dtype=pl.Int8))
    casts = pl.ScanCastOptions(integer_cast="upcast")
    query = pl.scan_parquet(tmp_path, cast_options=casts)
    assert query.filter(pl.col("n") > 1).collect().rows() == [(2,)]
    with pytest.raises(SchemaError, match="Int8"):
        pl.scan_parquet([tmp_path / "b", tmp_path / "a"], cast_options=casts).collect()


@pytest.mark.parametrize("file_format", FORMATS)
def test_hive_partitions(tmp_path, file_format):
    write(tmp_path / "day=2024-03-01/city=S%C3%A3o%2FPaulo/0", file_format, n=[1])
    write(tmp_path / "day=2024-03-02/city=__HIVE_DEFAULT_PARTITION__/0", file_format, n=[2])
    query = getattr(pl, f"scan_{file_format}")(tmp_path, hive_partitioning=True)
    assert query.collect().rows() == [
        (1, date(2024, 3, 1), "São/Paulo"),
        (2, date(2024, 3, 2), None),
    ]
    assert query.filter(pl.col("city").is_null()).select("n").collect().rows() == [(2,)]


def test_hive_keywords(tmp_path):
    folder = tmp_path / "above=1"
    write(folder / "k=07/0", n=[1])
    assert pl.read_parquet(folder).rows() == [(1, 7)]
    assert pl.read_parquet(folder, hive_partitioning=True).rows() == [(1, 7)]
    assert pl.read_parquet(folder, hive_partitioning=False).rows() == [(1,)]
    assert pl.read_parquet(folder / "*/*").rows() == [(1,)]
    assert pl.read_parquet(folder, hive_schema={"k": pl.String}).row(0)[-1] == "07"
    write(folder / "other=1/0", n=[2])
    with pytest.raises(SchemaError, match="schema_mode"):
        pl.read_parquet(folder)
    assert pl.read_parquet(folder, schema_mode="merge").rows() == [(1, 7, None), (2, None, 1)]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["1.1", "1.10"], None),
        (["007", "8"], None),
        (["01", "1"], None),
        (["1", "1.0"], None),
        (["True", "true"], None),
        (["12e3", "5"], None),
        (["0.5", str(2**53 + 1)], None),
        (["01-02-2024", "03-04-2024"], None),
        (["2024-01-02", "2024-1-2"], None),
        (["00", "01", "12"], [0, 1, 12]),
        (["01-02-2024", "12-31-2024"], [date(2024, 1, 2), date(2024, 12, 31)]),
    ],
)
def test_partition_values_that_a_guess_would_merge_or_misread_stay_text(tmp_path, texts, expected):
    for n, text in enumerate(texts):
        write(tmp_path / f"v={text}/0", n=[n])
    assert pl.read_parquet(tmp_path).sort("n")["v"].to_list() == (expected or texts)


def test_partition_keys_follow_the_options_though_the_files_hold_them(tmp_path):
    write(tmp_path / "day=2031-03-03/0", day=[date(2031, 3, 3)])
    assert pl.read_parquet(tmp_path, try_parse_hive_dates=False).item() == "2031-03-03"
    with pytest.raises(pl.exceptions.SchemaFieldNotFoundError, match="'day'"):
        pl.read_parquet(tmp_path, hive_schema={"week": pl.Int8})


def test_pruned_partition_is_not_read(tmp_path, run_child):
    write(tmp_path / "k=1/0", n=[1])
    write(tmp_path / "k=2/0", n=[2])
    (tmp_path / "k=1/0").write_bytes(b"not a Parquet file")
    code = 'print(pl.scan_parquet(".").filter(pl.col("k") == 2).collect().rows())'
    assert run_child(code, FRAZIL_OPTIMIZE="1") == "[(2, 2)]"
    with pytest.raises(ComputeError, match="k=1/0"):
        pl.read_parquet(tmp_path)


@pytest.mark.parametrize("file_format", FORMATS)
def test_thousands_of_files_under_few_descriptors(run_child, file_format):
    code = f"""
        import io, pathlib, resource
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
        buffer = io.BytesIO()
        pl.DataFrame({{"n": [1, 2]}}).write_{file_format}(buffer)
        for n in range(5000):
            pathlib.Path(f"{{n}}.part").write_bytes(buffer.getvalue())
        print(pl.scan_{file_format}("*.part").select(pl.col("n").sum()).collect().item())
    """
    assert run_child(code, FRAZIL_MEMORY_LIMIT="64MB") == "15000"


@pytest.mark.parametrize(
    "predicate",
    ["k == 2", "k != 3", "(k == 2) & (n > 0) | (k < 0)", "k.cast(pl.String).str.ends_with('2')"],
)
def test_footer_of_a_pruned_partition_is_never_opened(tmp_path, run_child, predicate):
    write(tmp_path / "k=2/0", n=[2])
    write(tmp_path / "k=3/0", other=["a schema that would be refused"])
    code = f"""
        k, n = pl.col("k"), pl.col("n")
        print(pl.scan_parquet(".").filter({predicate}).head(1).collect().rows())
    """
    assert run_child(code, FRAZIL_OPTIMIZE="1") == "[(2, 2)]"
    with pytest.raises(pl.exceptions.SchemaError, match="k=3/0.*k=2/0.*schema_mode"):
        pl.read_parquet(tmp_path)


def test_null_column_in_the_first_partition_decides_no_type(tmp_path):
    for key, value in enumerate([None, None, "a", None]):
        write(tmp_path / f"k={key}/0", n=[value])
    query = pl.scan_parquet(tmp_path)
    assert query.filter(k=0).collect().schema == {"n": pl.String, "k": pl.Int64}
    assert query.slice(1, 2).collect().rows() == [(None, 1), ("a", 2)]


def test_partition_columns_without_files_or_values(tmp_path):
    types = {"schema": {"n": pl.Int8}, "hive_schema": {"k": pl.Date}}
    assert pl.read_parquet([], **types).schema == {"n": pl.Int8, "k": pl.Date}
    with pytest.raises(ComputeError, match="hive_partitioning"):
        pl.read_parquet([], hive_partitioning=False, **types)
    write(tmp_path / "k=/0", n=[1])
    write(tmp_path / "k=5/0", n=[2])
    assert pl.read_parquet(f"file:{tmp_path}").rows() == [(1, None), (2, 5)]


@pytest.mark.once
def test_schema_is_found_while_threads_call_python(run_child):
    code = """
        files = [b"a,b\\n1,2\\n"] * 200
        query = pl.scan_csv(files, with_column_names=lambda names: [n.upper() for n in names])
        print(query.unique(pl.selectors.all()).drop_nans().fill_null(0).collect().rows())
    """
    assert run_child(code) == "[(1, 2)]"


def test_reading_starts_none_of_arrows_threads(run_child):
    code = """
        import os
        pl.DataFrame({"x": [1, 2]}).write_ipc("rows")
        before = len(os.listdir("/proc/self/task"))
        pl.scan_ipc("rows").collect(n_threads=1)
        print(len(os.listdir("/proc/self/task")) - before)
    """
    assert run_child(code) == "0"
