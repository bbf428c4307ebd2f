"""Types and keys that first show late in a text file."""

import gzip
import json
from datetime import date, datetime

import pytest

import frazil as pl
from frazil.exceptions import ComputeError

# A sample never reaches this row of a compressed file, nor of a JSON array.
LATE = 20_010


def csv_with(usual, late, rows=LATE, separator=","):
    lines = [f"k{separator}v"] + [f"1{separator}{usual}"] * rows + [f"2{separator}{late}"]
    return "\n".join(lines).encode()


@pytest.mark.parametrize("read", [pl.read_csv, lambda text: pl.scan_csv(text).collect()])
@pytest.mark.parametrize("rows", [150, 5000])
def test_csv_value_within_the_sample_decides_the_type(read, rows):
    assert read(csv_with(7, 2.5, rows))["v"].tail(2).to_list() == [7.0, 2.5]


@pytest.mark.once
@pytest.mark.parametrize(
    ("usual", "late", "expected"),
    [
        (7, 2.5, [7.0, 2.5]),
        (7, "x", ["7", "x"]),
        (7, "007", ["7", "007"]),
        (7, "-01", ["7", "-01"]),
        (7, "+44", ["7", "+44"]),
        (7, 2**70, [7, 2**70]),
        (0.5, "01.5", ["0.5", "01.5"]),
        (0.5, 2**53 + 1, ["0.5", str(2**53 + 1)]),
        ("2024-01-02 03:04", "2024-01-02 03:04Z", ["2024-01-02 03:04", "2024-01-02 03:04Z"]),
    ],
)
def test_csv_value_past_the_sample_widens_a_read_and_stops_a_scan(usual, late, expected):
    packed = gzip.compress(csv_with(usual, late))
    assert pl.read_csv(packed, try_parse_dates=True)["v"].tail(2).to_list() == expected
    with pytest.raises(ComputeError, match=f"line {LATE + 2}.*infer_schema_length=None") as caught:
        pl.scan_csv(packed, try_parse_dates=True).collect()
    assert caught.type is ComputeError
    lenient = pl.scan_csv(packed, try_parse_dates=True, ignore_errors=True)
    assert lenient.tail(2).collect()["v"].to_list() == expected


@pytest.mark.once
def test_read_waits_for_the_first_value_and_for_the_proof_of_a_spelling():
    def last_two(usual, late, separator=",", **keywords):
        packed = gzip.compress(csv_with(usual, late, separator=separator))
        return pl.read_csv(packed, **keywords)["v"].tail(2).to_list()

    assert last_two("", 5) == [None, 5]
    assert last_two("1,234", "0,5", ";") == [1.234, 0.5]
    assert last_two("1.234", "2.500,5", ";") == [1234.0, 2500.5]
    days = [date(2024, 1, 2), date(2024, 12, 31)]
    assert last_two("01/02/2024", "12/31/2024", try_parse_dates=True) == days
    assert last_two("01/02/2024", "12/31/2024", schema_overrides={"v": pl.Date}) == days


@pytest.mark.once
@pytest.mark.parametrize("share", [0.5, 1])
def test_scan_samples_the_middle_and_the_end(share):
    values = [1] * 300_000
    end = int(share * len(values))
    count = 1 if share == 1 else 10_000
    values[end - count : end] = [1.5] * count
    for scan, header, line in [(pl.scan_csv, "v\n", "%s\n"), (pl.scan_ndjson, "", '{"v":%s}\n')]:
        text = header + "".join(line % value for value in values)
        assert scan(text.encode()).collect()["v"].sum() == sum(values)


@pytest.mark.once
def test_sample_is_not_misled_by_lines_within_quotes():
    text = "n,note\n" + ('1,"' + "a,b\n" * 10 + '"\n') * 21_000 + '2,"' + "c,d\n" * 200_000 + '"\n'
    assert pl.scan_csv(text.encode()).collect_schema() == {"n": pl.Int64, "note": pl.String}


def test_sample_reaches_every_file():
    assert pl.scan_csv([b"v\n1\n"] * 30 + [b"v\n0.5\n"]).collect()["v"].sum() == 30.5
    logs = [b'{"a":1}\n' * 120] * 3 + [b'{"a":1,"b":"x"}\n']
    assert pl.scan_ndjson(logs).collect()["b"].count() == 1


def test_given_length_is_obeyed():
    with pytest.raises(ComputeError, match="line 152.*`2.5`"):
        pl.read_csv(csv_with(7, 2.5, 150), infer_schema_length=100)
    with pytest.raises(ComputeError, match="line 152.*`007`"):
        pl.read_csv(csv_with(7, "007", 150), infer_schema_length=100)
    lenient = pl.read_csv(csv_with(7, 2.5, 150), infer_schema_length=100, ignore_errors=True)
    assert lenient["v"].tail(2).to_list() == [7, None]
    with pytest.raises(ComputeError, match="line 101.*`0.5`"):
        pl.read_ndjson(b'{"v":1}\n' * 100 + b'{"v":0.5}', infer_schema_length=100)


@pytest.mark.once
@pytest.mark.parametrize(
    ("usual", "late", "expected"),
    [
        ({"v": 1}, {"v": 2.5}, {"v": 2.5}),
        ({"v": 1}, {"v": True}, {"v": "true"}),
        ({"v": 0.5}, {"v": 2**53 + 1}, {"v": str(2**53 + 1)}),
        ({"v": None}, {"v": {"type": "X"}}, {"v": {"type": "X"}}),
        ({"v": []}, {"v": [1]}, {"v": [1]}),
        ({"v": 1}, {"w": 2}, {"v": None, "w": 2}),
        ({"v": {"a": 1}}, {"v": {"b": 2}}, {"v": {"a": None, "b": 2}}),
    ],
)
def test_json_value_past_the_sample_widens_a_read_and_stops_a_scan(usual, late, expected):
    records = [json.dumps(usual)] * LATE + [json.dumps(late)]
    packed = gzip.compress("\n".join(records).encode())
    assert pl.read_ndjson(packed).row(-1, named=True) == expected
    assert pl.read_json(f"[{','.join(records)}]".encode()).row(-1, named=True) == expected
    with pytest.raises(ComputeError, match=f"line {LATE + 1}.*infer_schema_length=None"):
        pl.scan_ndjson(packed).collect()
    for lenient in ({"ignore_errors": True}, {"on_bad_lines": "skip"}):
        assert pl.scan_ndjson(packed, **lenient).collect().row(-1, named=True) == expected


def test_keys_keep_their_order_when_blocks_are_inferred_side_by_side(run_child):
    code = """
        lines = b"".join(b'{"k%d":1}\\n' % (n // 100) for n in range(25_000))
        frame = pl.scan_ndjson(lines, infer_schema_length=None).collect_schema()
        print(frame.names() == [f"k{n}" for n in range(250)])
    """
    assert run_child(code, FRAZIL_BATCH_ROWS="16") == "True"


@pytest.mark.once
@pytest.mark.parametrize("keys", [1002, 10_100, 60_000])
def test_objects_whose_keys_are_data_are_a_map(keys):
    lines = b"".join(b'{"seen":[{"user%d":{"n":1}}]}\n' % n for n in range(keys))
    frame = pl.read_ndjson(lines + b'{"seen":[{"last":{"n":0.5}}]}')
    assert frame.schema["seen"] == pl.List(pl.Map(pl.String, pl.Struct({"n": pl.Float64})))
    assert frame["seen"].to_list()[-2:] == [[{f"user{keys - 1}": {"n": 1}}], [{"last": {"n": 0.5}}]]


@pytest.mark.once
def test_objects_with_many_fixed_keys_stay_structs_and_records_never_become_maps():
    wide = json.dumps({"s": {f"k{n}": n for n in range(3000)}}).encode()
    assert len(pl.read_ndjson(wide).schema["s"].fields) == 3000
    with pytest.raises(ComputeError, match="limit of 10000"):
        pl.read_ndjson(b"".join(b'{"user%d":1}\n' % n for n in range(10_100)))


@pytest.mark.once
def test_pipe_is_widened_without_a_second_reading(run_child):
    code = """
        import gzip, os
        readable, writable = os.pipe()
        os.write(writable, gzip.compress(b"a\\n" + b"1\\n" * 30_000 + b"0.5\\n"))
        os.close(writable)
        print(pl.read_csv(f"/dev/fd/{readable}")["a"].sum())
    """
    assert run_child(code) == "30000.5"


def test_decimals_of_a_second_are_kept():
    frame = pl.read_csv(b"t\n2020-01-02 03:04:05.123456789", try_parse_dates=True)
    assert frame["t"].dt.nanosecond().item() == 123456789
    frame = pl.read_csv(b"t\n2020-01-02 03:04:05.123456000", try_parse_dates=True)
    assert frame["t"].dtype == pl.Datetime("us")
    assert frame.item() == datetime(2020, 1, 2, 3, 4, 5, 123456)
