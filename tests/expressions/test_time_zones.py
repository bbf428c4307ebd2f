"""Zones, clock changes and the reading of times. Python's zoneinfo and Polars are the oracles."""

import datetime as dt
import os
import random
import subprocess
import sys
import zoneinfo

import polars
import pyarrow as pa
import pytest

import frazil as pl
from frazil import col
from frazil.exceptions import ComputeError

ZONES = sorted(name for name in zoneinfo.available_timezones() if "/" in name)


def local(zone, *moments):
    return pl.Series(
        "at", [dt.datetime.fromisoformat(text) for text in moments]
    ).dt.replace_time_zone(zone)


def clock(times):
    return times.dt.strftime("%m-%d %H:%M").to_list()


def instants(library, zone, seconds):
    ticks = library.Series("at", seconds) * 1000
    return ticks.cast(library.Datetime("ms")).dt.convert_time_zone(zone)


@pytest.mark.parametrize(
    ("zone", "moment", "base", "saved"),
    [
        ("Europe/Istanbul", "2016-08-15 12:00", 2, 1),
        ("Europe/Istanbul", "2016-09-15 12:00", 3, 0),
        ("Europe/London", "1943-07-01 12:00", 0, 2),
        ("Australia/Lord_Howe", "2024-01-01 12:00", 10.5, 0.5),
        ("Pacific/Apia", "2011-12-31 12:00", 13, 1),
        ("US/Eastern", "2500-07-01 12:00", -5, 1),
        ("+05:30", "2024-01-01 12:00", 5.5, 0),
    ],
)
def test_the_standard_offset_and_what_is_saved(zone, moment, base, saved):
    times = local(zone, moment)
    assert times.dt.base_utc_offset().item() == dt.timedelta(hours=base)
    assert times.dt.dst_offset().item() == dt.timedelta(hours=saved)


@pytest.mark.once
def test_standard_offsets_agree_with_polars_in_every_zone():
    seconds = range(0, 1_700_000_000, 9 * 86_400 + 3_607)
    for zone in ZONES:
        try:
            theirs = instants(polars, zone, seconds).dt
        except polars.exceptions.ComputeError:  # Its database is another release.
            continue
        ours = instants(pl, zone, seconds).dt
        base, saved = (polars.Series(part) for part in (ours.base_utc_offset(), ours.dst_offset()))
        same_clocks = base + saved == theirs.base_utc_offset() + theirs.dst_offset()
        assert (base == theirs.base_utc_offset()).filter(same_clocks).all(), zone


@pytest.mark.once
def test_pythons_tzdata_serves_where_the_system_has_none(tmp_path):
    script = """if True:
        import datetime as dt, zoneinfo, frazil as pl
        zoneinfo.reset_tzpath([])
        seconds = [*range(-10**9, 4 * 10**9, 41 * 86_400 + 3_607), 2 * 10**10, 2 * 10**10 + 10**7]
        times = (pl.Series(seconds) * 1000).cast(pl.Datetime("ms"))
        for name in zoneinfo.available_timezones():
            zone, ours = zoneinfo.ZoneInfo(name), times.dt.convert_time_zone(name).dt
            expected = [dt.datetime.fromtimestamp(second, zone).utcoffset() for second in seconds]
            if (ours.base_utc_offset() + ours.dst_offset()).to_list() != expected:
                print(name)
    """
    environment = os.environ | {"TZDIR": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", script], env=environment, capture_output=True, text=True
    )
    assert (done.stdout.split(), done.stderr) == ([], "")


@pytest.mark.parametrize(
    ("given", "name"),
    [("+05:30", "+05:30"), ("-0330", "-03:30"), ("03:00", "Etc/GMT-3"), ("+00:00", "UTC")],
)
def test_a_fixed_offset_is_a_zone(given, name):
    times = pl.from_arrow(pa.array([0], pa.timestamp("ms", given)))
    assert times.dtype.time_zone == name
    assert times.item() == dt.datetime(1970, 1, 1, tzinfo=dt.UTC)
    assert pl.from_arrow(times.to_arrow()).equals(times, check_dtypes=True)


def test_pythons_fixed_offsets_name_a_zone():
    india = dt.timezone(dt.timedelta(hours=5, minutes=30))
    times = pl.Series([0]).cast(pl.Datetime("ms", india))
    assert (times.dtype.time_zone, clock(times)) == ("+05:30", ["01-01 05:30"])


def test_an_unknown_zone_is_refused_on_import():
    with pytest.raises(ComputeError, match="Mars/Olympus"):
        pl.from_arrow(pa.array([0], pa.timestamp("ms", "Mars/Olympus")))


def test_a_skipped_midnight_stays_on_its_date():
    around = local("Asia/Beirut", "2024-03-30", "2024-04-01")
    assert clock(around.dt.offset_by(pl.Series(["1d", "-1d"]))) == ["03-31 01:00"] * 2
    days = ["03-30 00:00", "03-31 01:00", "04-01 00:00"]
    assert clock(around.to_frame().upsample("at", every="1d")["at"]) == days
    assert clock(pl.datetime_range(*around, "1d", eager=True)) == days
    assert clock(local("Asia/Beirut", "2024-03-31 15:00").dt.truncate("1d")) == ["03-31 01:00"]


def test_a_skipped_day_is_left_out_of_a_range():
    around = local("Pacific/Apia", "2011-12-29", "2012-01-01")
    assert pl.datetime_range(*around, "1d", eager=True).dt.day().to_list() == [29, 31, 1]
    assert around.to_frame().upsample("at", every="1d")["at"].dt.day().to_list() == [29, 31, 1]


def test_a_day_whose_midnight_comes_twice_has_one_start():
    first = local("America/Havana", "2023-11-04 23:30")
    hours = pl.concat([first + dt.timedelta(hours=hours) for hours in (1, 2, 12)])
    assert hours.dt.truncate("1d").n_unique() == 1
    assert hours.dt.truncate("1h").n_unique() == 3


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "America/Los_Angeles"])
def test_a_date_meets_a_zoned_time_at_its_local_start(zone):
    day = dt.date(2024, 1, 1)
    times = local(zone, "2023-12-31 23:30", "2024-01-01 00:00", "2024-01-01 05:30")
    rows = times.dt.cast_time_unit("ns").to_frame().with_columns(day=day)
    for other in (day, col("day")):
        assert rows.select(col("at") >= other)["at"].to_list() == [False, True, True]
        assert rows.select(col("at") == other)["at"].to_list() == [False, True, False]
        assert rows.select(col("at") - other)["at"].dt.total_minutes().to_list() == [-30, 0, 330]
        assert clock(rows.select(col("at").clip(other))["at"])[0] == "01-01 00:00"
        assert clock(rows.select(col("at").shift().fill_null(other))["at"])[0] == "01-01 00:00"
    assert (times - day).dt.total_minutes().to_list() == [-30, 0, 330]
    assert rows.filter(col("day") <= times[2], col("at") < dt.date.max).height == 3


def test_a_zone_for_each_row_is_refused_by_name():
    rows = pl.DataFrame({"at": [dt.datetime(2024, 1, 1)], "zone": ["Asia/Tokyo"]})
    for method in (col("at").dt.replace_time_zone, col("at").dt.convert_time_zone):
        with pytest.raises(TypeError, match="time_zone"):
            rows.select(method(col("zone")))


def test_the_name_of_a_zone_is_read_or_refused():
    def read(*names, **options):
        texts = pl.Series([f"2024-11-03 01:30 {name}" for name in names])
        return texts.str.to_datetime("%F %R %Z", **options)

    times = read("EDT", "EST", "UTC", "Asia/Tokyo", "-03", time_zone="America/New_York")
    hours = ["11-03 05:30", "11-03 06:30", "11-03 01:30", "11-02 16:30", "11-03 04:30"]
    assert clock(times.dt.convert_time_zone("UTC")) == hours
    assert read("UTC", "GMT").to_list() == [dt.datetime(2024, 11, 3, 1, 30)] * 2
    with pytest.raises(ComputeError, match="needs `time_zone`"):
        read("EST", "PST", strict=False)
    with pytest.raises(ComputeError, match="'CST' does not settle"):
        read("CST", time_zone="America/New_York")


def test_a_leap_second_ends_its_day():
    texts = pl.Series(["2015-06-30 23:59:60"])
    assert texts.str.to_date("%F %T").item() == dt.date(2015, 6, 30)
    assert texts.str.to_time("%F %T").item() == dt.time.max
    assert texts.str.to_datetime().item() == dt.datetime(2015, 6, 30, 23, 59, 59, 999_999)


@pytest.mark.parametrize(("proof", "month"), [("25/12/2024", 2), ("12/25/2024", 1)])
def test_any_value_may_prove_the_order_of_day_and_month(proof, month):
    texts = pl.Series(["01/02/2024"] * 20 + [proof])
    assert texts.str.to_date().dt.month().to_list() == [month] * 20 + [12]
    assert (texts + " 10:30").str.to_datetime().dt.month()[0] == month


@pytest.mark.parametrize("strict", [True, False])
def test_dates_that_fit_both_orders_ask_for_a_format(strict):
    with pytest.raises(ComputeError, match="give a `format`"):
        pl.Series(["01/02/2024", "03/04/2024"]).str.to_date(strict=strict)
    assert pl.Series(["02/02/2024"]).str.to_date(strict=strict).item() == dt.date(2024, 2, 2)


def clock_changes(zone):
    """The instants, to within a week, at which its offset changed from 1970 to 2030."""
    weeks = instants(pl, zone, range(0, 1_900_000_000, 7 * 86_400))
    offsets = weeks.dt.base_utc_offset() + weeks.dt.dst_offset()
    return weeks.filter(offsets != offsets.shift(-1)).dt.epoch("s").to_list()


@pytest.mark.once
@pytest.mark.parametrize("part", range(4))
def test_windows_of_every_hold_each_row_exactly_once(part):
    chance = random.Random(part)
    for zone in ZONES[part::4]:
        for _ in range(3):
            every = chance.choice(["1d", "1d", "2d", "1w", "1mo", "1q", "5h", "1d12h"])
            gap = 40_000 if every[-1] in "oq" else 1_800
            first = chance.choice(clock_changes(zone) or [0]) - chance.randrange(200) * gap
            rows = instants(pl, zone, range(first, first + 600 * gap, gap)).to_frame()
            options = {
                "every": every,
                "offset": chance.choice([None, "6h", "2h30m", "-1d", "-90m", "1mo"]),
                "start_by": chance.choice(["window", "datapoint", "sunday"]),
            }
            windows = rows.group_by_dynamic("at", include_boundaries=True, **options).agg(held="at")
            assert windows["held"].explode().equals(rows["at"], check_names=False), (zone, options)
            assert windows["_upper_boundary"][:-1].equals(
                windows["_lower_boundary"][1:], check_names=False
            )
            is_inside = col("held").is_between("_lower_boundary", "_upper_boundary", "left")
            assert windows.explode("held").select(is_inside.all()).item(), (zone, options)


def test_windows_keep_their_hour_and_their_day():
    rows = local("Europe/Vienna", "2024-03-31 15:00", "2024-04-10 06:30").to_frame()
    days = rows.group_by_dynamic("at", every="1d", offset="6h").agg()
    assert clock(days["at"]) == ["03-31 06:00", "04-10 06:00"]
    rows = pl.DataFrame({"day": [dt.date(2023, 3, 5), dt.date(2023, 6, 10)]})
    months = rows.group_by_dynamic("day", every="1mo", offset="-1d").agg()
    assert months["day"].to_list() == [dt.date(2023, 2, 28), dt.date(2023, 5, 31)]


def test_monthly_windows_from_a_month_end_hold_every_day():
    days = pl.DataFrame({"day": [dt.date(2023, 1, 31) + dt.timedelta(n) for n in range(70)]})
    months = days.group_by_dynamic("day", every="1mo", start_by="datapoint", label="right").agg(
        pl.len()
    )
    assert months.rows() == [
        (dt.date(2023, 2, 28), 28),
        (dt.date(2023, 3, 31), 31),
        (dt.date(2023, 4, 30), 11),
    ]


def test_a_length_between_two_ticks_loses_no_row():
    rows = pl.Series("at", range(20)).cast(pl.Datetime("ms")).to_frame()
    assert rows.group_by_dynamic("at", every="2500us").agg(pl.len())["len"].to_list() == [2] * 10
