"""The `frazil` command, through pipes."""

import datetime
import gzip
import io
import json
import os
import signal
import subprocess
import threading
import time
import unicodedata
from pathlib import Path

import pytest

import frazil as pl

pytestmark = pytest.mark.once

SALES = "id,shop,amount\n1,east,10.5\n2,west,\n3,east,4.0\n"


@pytest.fixture(autouse=True)
def _sales(program):
    Path("sales.csv").write_text(SALES)


def width(line):
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in line)


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def test_every_output_format(frazil):
    rows = pl.read_csv("sales.csv").to_dicts()
    assert frazil("sales.csv") == SALES
    assert json.loads(frazil("sales.csv", "--format", "json")) == rows
    assert records(frazil("--format", "ndjson", "sales.csv")) == rows
    assert frazil("sales.csv", "--format=markdown").splitlines()[:4] == [
        "| id | shop | amount |",
        "| ---: | --- | ---: |",
        "| 1 | east | 10.5 |",
        "| 2 | west |  |",
    ]
    assert frazil("sales.csv", "--format", "table").splitlines() == [
        "┌─────┬──────┬────────┐",
        "│  id │ shop │ amount │",
        "│ i64 │ str  │    f64 │",
        "├─────┼──────┼────────┤",
        "│   1 │ east │   10.5 │",
        "│   2 │ west │   null │",
        "│   3 │ east │    4.0 │",
        "└─────┴──────┴────────┘",
        "3 rows · 3 columns · csv, 46 bytes",
    ]


def test_no_rows_in_every_format(frazil):
    def none(name):
        return frazil("-c", "FROM 'sales.csv' WHERE id > 9", "-f", name)

    assert none("csv") == "id,shop,amount\n"
    assert none("json") == "[]\n"
    assert none("ndjson") == ""
    assert none("markdown").count("\n") == 2
    assert "0 rows" in none("table")


def test_types_that_text_formats_lack(frazil):
    pl.DataFrame(
        {
            "list": [[1, None], None],
            "struct": [{"raw": b"\x00\xff", "text": 'a"b'}, None],
            "bytes": [b"hi", None],
            "span": [datetime.timedelta(seconds=90), None],
        }
    ).write_parquet("odd.parquet")
    assert pl.read_csv(io.StringIO(frazil("odd.parquet")), infer_schema=False).rows() == [
        ("[1,null]", '{"raw":"00ff","text":"a\\"b"}', "6869", "PT1M30S"),
        (None, None, None, None),
    ]
    assert records(frazil("odd.parquet", "-f", "ndjson"))[0]["struct"]["raw"] == "00ff"


def test_markdown_cells_stay_text(frazil):
    query = "SELECT E'a|b\\n<img src=x> [c](d) *e* snake_case' AS \"x|y\""
    assert frazil("-c", query, "-f", "markdown").splitlines()[::2] == [
        r"| x\|y |",
        r"| a\|b\\n\<img src=x\> \[c\](d) \*e\* snake_case |",
    ]


@pytest.mark.parametrize("columns", [12, 30, 61, 200])
def test_a_preview_fits_the_width(frazil, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    data = {"名前": ["東京都千代田区丸の内一丁目" * 3, "é"], "nested": [[{"a": 1}] * 9, []]}
    pl.DataFrame(data | {f"c{i}": [i, 10**12] for i in range(300)}).write_parquet("wide.parquet")
    lines = frazil("wide.parquet", "-f", "table").splitlines()
    assert len({width(line) for line in lines if line[0] in "┌│├└"}) == 1
    assert max(map(width, lines)) <= columns
    assert "302 columns" in "\n".join(lines)


def test_a_preview_reads_only_what_it_shows(frazil):
    os.mkdir("parts")
    for number in range(250):
        pl.DataFrame({"x": range(100)}).write_parquet(f"parts/{number:03}.parquet")
    Path("parts/249.parquet").write_bytes(b"x" * os.path.getsize("parts/000.parquet"))
    footer = frazil("parts", "-f", "table", "-n", "3").splitlines()[-1]
    assert footer.startswith("about 25,000 rows (3 shown) · 1 column · parquet")
    assert footer.endswith("in 250 files")
    assert "\n1,000 rows (20 shown)" in frazil("parts/00*.parquet", "-f", "table")


def test_a_long_table_shows_both_ends(frazil):
    lines = frazil("-c", "FROM range(100000)", "-f", "table", "-n", "4").splitlines()
    assert [line.strip("│ ") for line in lines[4:9]] == ["0", "1", "…", "99998", "99999"]
    assert lines[-1] == "100,000 rows (4 shown) · 1 column"


def test_statements_on_standard_input(frazil):
    script = """
        -- A comment; and no statement.
        CREATE TABLE t AS
          SELECT 'a;b' AS text;  INSERT INTO t VALUES ($$;$$);
        .format ndjson
        FROM t /* ; */"""
    assert records(frazil(stdin=script)) == [{"text": "a;b"}, {"text": ";"}]
    assert frazil("-c", "CREATE VIEW v AS SELECT 1 AS a", "-c", "FROM v") == "a\n1\n"


def test_a_script_stops_at_its_first_error(frazil):
    message = frazil(stdin="SELECT shp FROM 'sales.csv';\nCOPY (SELECT 1) TO 'x.csv';", status=2)
    assert "shp" in message and "shop" in message
    assert not os.path.exists("x.csv")
    assert "not closed" in frazil(stdin="SELECT 'a;", status=2)


@pytest.mark.parametrize("how", ["csv", "gzip", "ndjson", "json", "parquet", "ipc", "ipc_stream"])
def test_a_pipe_is_a_table(frazil, how):
    data = io.BytesIO()
    getattr(pl.read_csv("sales.csv"), f"write_{how.replace('gzip', 'csv')}")(data)
    piped = gzip.compress(data.getvalue()) if how == "gzip" else data.getvalue()
    query = "SELECT sum(a.id) AS s FROM stdin a JOIN stdin b USING (shop)"
    assert frazil("-c", query, stdin=piped) == "s\n10\n"
    assert frazil("-", stdin=piped) == SALES


def test_a_pipe_streams(program):
    """Rows come out, and a limit ends the query, while the writer is still there."""
    query = "SELECT x FROM stdin WHERE x % 30000 = 0 LIMIT 3"
    with subprocess.Popen(
        [program, "-c", query], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as running:
        watchdog = threading.Timer(60, running.kill)
        watchdog.start()
        running.stdin.write(b"x\n" + b"".join(b"%d\n" % i for i in range(59_000)))
        running.stdin.flush()
        assert [running.stdout.readline() for _ in range(3)] == [b"x\n", b"0\n", b"30000\n"]
        running.stdin.write(b"60000\n")
        running.stdin.flush()
        assert running.stdout.read() == b"60000\n"
        assert running.wait() == 0
        watchdog.cancel()


@pytest.mark.parametrize("name", ["csv", "ndjson", "markdown"])
def test_a_closed_pipe_ends_it_quietly(program, name):
    command = [program, "-c", "FROM range(100000000000)", "-f", name]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as running:
        assert running.stdout.readline()
        running.stdout.close()
        assert running.wait(60) == 0
        assert running.stderr.read() == b""


def test_a_full_disk_is_an_error(program):
    with open("/dev/full", "wb") as full:
        done = subprocess.run([program, "sales.csv"], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 2 and b"No space left" in done.stderr


def test_a_signal_leaves_no_partial_file(program):
    command = [program, "convert", "-", "out.parquet"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as running:
        running.stdin.write(b"x\n" + b"1\n" * 2_000_000)
        running.stdin.flush()
        time.sleep(0.1)
        running.send_signal(signal.SIGINT)
        assert running.wait(60) == -signal.SIGINT
    assert os.listdir() == ["sales.csv"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.csv"], "No such file"),
        (["none/*.csv"], "no file was found"),
        (["sales.csv", "--format", "xml"], "xml"),
        (["sales.csv", "--threads", "-1"], "negative"),
        (["sales.csv", "--memory-limit", "much"], "much"),
        (["sales.csv", "-o", "seperator=;"], "no option `seperator`"),
        (["sales.csv", "-o", "has_header=perhaps"], "true or false"),
        (["sales.csv", "--columns", "shp"], "shop"),
        (["sales.csv", "-c", "SELECT 1"], "excludes"),
        (["stats"], "required"),
        (["convert", "sales.csv"], "an input and an output"),
        (["convert", "sales.csv", "out.xlsx"], "'.xlsx'"),
        (["convert", "sales.csv", "out.csv.xz"], "'xz'"),
        (["diff", "sales.csv"], "two paths"),
        (["diff", "sales.csv", "sales.csv", "--on", "shop"], 'shop="east"'),
        (["sample", "sales.csv", "--fraction", "2"], "from 0 to 1"),
        (["-c", ".rows none"], ".rows COUNT"),
    ],
)
def test_errors_name_their_cause(frazil, arguments, cause):
    message = frazil(*arguments, status=2)
    assert cause in message and ".cpp" not in message
    assert os.listdir() == ["sales.csv"]


def test_a_message_has_no_control_characters(frazil):
    Path("bad.csv").write_text("x\n\x1b[2J\n")
    message = frazil("bad.csv", "-o", "schema_overrides=x:INTEGER", status=2)
    assert "\x1b" not in message and "[2J" in message


@pytest.mark.parametrize("command", ["", "schema", "stats", "freq", "sample", "convert", "diff"])
def test_help_has_examples(frazil, command):
    text = frazil(*command.split(), "--help")
    assert f"  frazil {command}" in text.partition("Example")[2]
    assert "--memory-limit" in text and "--threads" in text and "--format" in text


def test_options_for_reading(frazil):
    Path("odd.txt").write_text("1::NA\n2::2024-02-29\n")
    options = ["separator=::", "has_header=False", "null_values=NA", "new_columns=n,day"]
    options += ["schema_overrides=n:DECIMAL(4, 1),day:DATE"]
    arguments = [word for option in options for word in ("-o", option)]
    assert frazil(*arguments, "odd.txt") == "n,day\n1.0,\n2.0,2024-02-29\n"


def test_schema_shows_the_dialect_or_the_row_groups(frazil):
    def facts(path):
        return {
            row["name"]: row["value"] for row in records(frazil("schema", path, "-f", "ndjson"))
        }

    Path("a.csv.gz").write_bytes(gzip.compress("id;price\n1;2,5\n".encode("utf-16")))
    expected = {"price": "Float64", "separator": '";"', "encoding": "utf-16", "compression": "gzip"}
    assert facts("a.csv.gz").items() >= expected.items()
    pl.DataFrame({"x": range(250)}).write_parquet("a.parquet", row_group_size=100)
    found = facts("a.parquet")
    assert (found["x"], found["rows"], found["row groups"]) == ("Int64", "250", "3")
    assert found["row group 2"].startswith("50 rows") and found["row group 2"].endswith("zstd")


def test_stats_freq_and_sample(frazil):
    assert frazil("stats", "sales.csv") == pl.read_csv("sales.csv").summary().write_csv()
    assert frazil("freq", "sales.csv", "--columns", "shop,amount", "-n", "2").splitlines() == [
        "column,value,count,percent",
        "shop,east,2,66.67",
        "shop,west,1,33.33",
        "amount,4.0,1,33.33",
        "amount,10.5,1,33.33",
    ]
    drawn = pl.scan_csv("sales.csv").sample(2, seed=5).collect()
    assert frazil("sample", "sales.csv", "-n", "2", "--seed", "5") == drawn.write_csv()
    assert frazil("sample", "sales.csv", "--fraction", "1") == SALES


@pytest.mark.parametrize("columns", [20, 44, 80])
def test_stats_leaves_nothing_out_of_a_narrow_table(frazil, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    text = frazil("stats", "sales.csv", "-f", "table")
    assert all(name in text for name in pl.DataFrame().summary().columns[1:])
    assert max(map(width, text.splitlines())) <= columns


EXTENSIONS = "parquet csv tsv csv.gz csv.zst json json.gz ndjson jsonl.zst arrow arrows feather"


@pytest.mark.parametrize("extension", EXTENSIONS.split())
def test_convert_there_and_back(frazil, extension):
    assert frazil("convert", "sales.csv", f"new/it's.{extension}") == ""
    assert frazil("convert", f"new/it's.{extension}", "-") == SALES
    assert Path(f"new/it's.{extension}").read_bytes().startswith(b"\x1f\x8b") == ("gz" in extension)


@pytest.mark.parametrize("to", ["parquet", "csv"])
def test_convert_to_partitions(frazil, to):
    arguments = ["--partition-by", "shop", "--to", to, "--compression", "gzip"]
    frazil("convert", "sales.csv", "out", *arguments)
    assert sorted(os.listdir("out")) == ["shop=east", "shop=west"]
    assert frazil("diff", "sales.csv", "out") == "change,column,left,right\n"
    frazil("convert", "sales.csv", "out", *arguments, "--mode", "append")
    assert frazil("-c", "SELECT count(*) AS n FROM 'out'") == "n\n6\n"


def test_convert_to_a_pipe(frazil):
    piped = frazil("convert", "sales.csv", "-", "--to", "parquet", text=False)
    assert pl.read_parquet(piped).write_csv() == SALES


def test_commands_widen_a_type_that_changes_late(frazil):
    text = "x\n" + "1\n" * 100_000 + "late\n"
    Path("late.csv.gz").write_bytes(gzip.compress(text.encode()))
    frazil("convert", "late.csv.gz", "late.parquet")
    assert pl.read_parquet("late.parquet").write_csv() == text
    assert frazil("freq", "late.csv.gz").splitlines()[2] == "x,late,1,0.0"
    assert frazil("diff", "late.csv.gz", "late.parquet") == "change,column,left,right\n"


def test_diff(frazil):
    Path("new.csv").write_text("id,shop,amount,vat\n3,east,4.5,1\n1,east,10.5,2\n4,north,1.0,3\n")
    found = frazil("diff", "sales.csv", "new.csv", "--on", "id", "-f", "ndjson", status=1)
    assert [tuple(row.values()) for row in records(found)] == [
        ("column added", None, "vat", None, "Int64"),
        ("removed", 2, None, '{"shop":"west","amount":null}', None),
        ("changed", 3, "amount", "4.0", "4.5"),
        ("added", 4, None, None, '{"shop":"north","amount":1.0,"vat":3}'),
    ]
    assert frazil("diff", "sales.csv", "sales.csv", "--on", "id,shop").count("\n") == 1


def test_diff_of_files_larger_than_the_limit(frazil):
    old = pl.select(id=pl.int_range(1_500_000)).with_columns(text=pl.format("some text {}", "id"))
    old.write_parquet("old.parquet")
    changed = pl.when(pl.col("id") == 7).then(pl.lit("new")).otherwise("text").alias("text")
    old.reverse().with_columns(changed).write_parquet("new.parquet")
    arguments = ["--on", "id", "--memory-limit", "48MB", "--threads", "2"]
    found = frazil("diff", "old.parquet", "new.parquet", *arguments, status=1)
    assert found.splitlines()[1:] == ["changed,7,text,some text 7,new"]


def test_an_object_store(frazil, bucket):
    folder = f"s3://{bucket.name}/sales"
    frazil("convert", "sales.csv", folder, "--partition-by", "shop")
    assert "3 rows" in frazil(folder, "-f", "table")
    assert frazil("diff", "sales.csv", folder, "--on", "id").count("\n") == 1
