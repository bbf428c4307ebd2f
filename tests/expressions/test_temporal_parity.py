"""Dates, times, durations and time zones, compared with Polars."""

import pytest
from expression_parity import assert_parity, cases

PARTS = r"""
[v.dt.year() for v in (d, t, z)] ;; [v.dt.month() for v in (d, t, z)]
[v.dt.day() for v in (d, t, z)]
d.dt.quarter() ;; d.dt.week() ;; d.dt.weekday() ;; d.dt.iso_year() ;; z.dt.ordinal_day()
d.dt.century() ;; d.dt.millennium() ;; d.dt.is_leap_year() ;; d.dt.days_in_month()
[v.dt.hour() for v in (h, t, z)] ;; z.dt.minute() ;; t.dt.second(fractional=True) ;; h.dt.second()
t.dt.millisecond() ;; t.dt.microsecond() ;; h.dt.nanosecond() ;; z.dt.date() ;; z.dt.time()
d.dt.epoch("s") ;; t.dt.epoch("d") ;; t.dt.epoch("s") ;; z.dt.timestamp("ms")
t.dt.cast_time_unit("ms")
w.dt.total_days() ;; w.dt.total_hours(fractional=True) ;; w.dt.total_seconds()
w.dt.total_nanoseconds()
z.dt.base_utc_offset() ;; z.dt.dst_offset()
"""

MOVES = r"""
[v.dt.offset_by("1mo") for v in (d, t, z)] ;; [v.dt.offset_by("-1d2h") for v in (d, t, z)]
z.dt.offset_by("1d") ;; z.dt.offset_by("1y2w") ;; d.dt.offset_by(pl.format("{}d", k))
d.dt.offset_by("5h")
[v.dt.truncate("1mo") for v in (d, t, z)] ;; [v.dt.truncate("1w") for v in (d, t, z)]
[v.dt.truncate("3d") for v in (d, t, z)] ;; z.dt.truncate("1h") ;; z.dt.truncate("7m")
t.dt.truncate("5mo")
t.dt.truncate("1q") ;; t.dt.truncate("2y") ;; t.dt.truncate("2w")
t.dt.truncate(timedelta(hours=36))
t.dt.round("1h") ;; z.dt.round("1d") ;; d.dt.round("1w")
[v.dt.month_start() for v in (d, t, z)] ;; [v.dt.month_end() for v in (d, t)]
z.dt.replace_time_zone(None) ;; z.dt.convert_time_zone("Asia/Kathmandu")
t.dt.replace_time_zone("Europe/London", ambiguous="latest") ;; z.dt.replace_time_zone("UTC")
t.dt.replace_time_zone("Europe/London", ambiguous="null") ;; d.dt.combine(h)
t.dt.combine(time(4), "ms")
(t + timedelta(days=1)).dt.replace_time_zone("Europe/London", non_existent="null", ambiguous="earliest")
d.dt.replace(day=1, year=k + 2000) ;; t.dt.replace(hour=5, microsecond=0) ;; z.dt.replace(month=1)
d.dt.is_business_day(holidays=[date(2024, 2, 29)]) ;; z.dt.add_business_days(i, roll="forward")
d.dt.add_business_days(-3, roll="backward", week_mask=[True, False] * 3 + [True])
pl.business_day_count(d, date(2024, 2, 3), holidays=[date(2024, 2, 1), date(2024, 2, 4)])
[pl.date_diff(t, datetime(2024, 1, 1), unit).alias(unit) for unit in ("year", "quarter", "week", "hour")]
t - z.dt.replace_time_zone(None) ;; d + w ;; w * 2 ;; w / 4 ;; d - d.min() ;; t > d
"""

TEXT = r"""
[v.dt.to_string() for v in (d, t, z, h, w)] ;; z.dt.to_string("iso:strict")
w.dt.to_string("polars")
z.dt.strftime("%c|%x|%r|%v|%+|%s|%f|%.f|%.3f|%6f|%Z|%z|%::z|%k|%l|%P|%%")
d.dt.strftime("%-d %_m %e %C %y %g %G %U %W %V %j %a %A %b %B %u %w") ;; h.dt.strftime("%I:%M %p")
d.dt.to_string().str.to_date() ;; t.dt.to_string().str.to_datetime()
h.dt.to_string().str.to_time()
z.dt.to_string().str.to_datetime(time_zone="Asia/Tokyo")
z.dt.strftime("%+").str.to_datetime("%+")
d.dt.strftime("%d %B %Y").str.to_date("%d %B %Y") ;; d.dt.strftime("%G%V%u").str.to_date("%G%V%u")
d.dt.strftime("%Y %j").str.to_date("%Y %j") ;; d.dt.strftime("%Y %U %a").str.to_date("%Y %U %a")
t.dt.strftime("%D %r").str.strptime(pl.Datetime("ms"), "%D %r") ;; S("86400").str.to_datetime("%s")
S("2020-01-02 03:04:05.123", "2020/01/02", "2020-1-2T3:4", "02-01-2020", "x").str.to_datetime(strict=False)
S("x", "02.01.2020", "2020-01-02", "30-02-2020").str.to_date(strict=False)
S("on 2020-01-02 at noon", "never").str.to_date("%Y-%m-%d", exact=False, strict=False)
S("2020-01").str.to_date("%Y-%m") ;; S("2020-01-02 03:04:05.123").str.to_datetime("%F %T%.3f")
S("2021-10-31 02:30").str.to_datetime(time_zone="Europe/Berlin", ambiguous="earliest")
"""

MADE = r"""
pl.date(2020, k + 1 - k // 12, u % 28 + 1) ;; pl.time(k, u % 60)
pl.datetime(2020, 1, k + 1, j.abs())
pl.datetime(2021, 10, 31, 2, time_zone="Europe/Berlin", ambiguous="latest")
pl.datetime(2020, 1, 1)
pl.duration(days=i, seconds=y) ;; pl.duration(weeks=j, nanoseconds=k)
pl.duration(hours=1, time_unit="ms")
pl.date_range(date(2024, 1, 31), date(2024, 6, 1), "1mo")
pl.date_ranges(d, d + timedelta(2), closed="right")
pl.datetime_range(date(2024, 3, 30), date(2024, 4, 1), "12h", time_zone="Europe/Berlin")
pl.datetime_range(date(2024, 3, 30), date(2024, 4, 1), time_zone="Europe/Berlin", closed="left")
pl.datetime_ranges(t, t + timedelta(hours=1), "25m") ;; pl.time_range(interval="7h")
pl.time_ranges(h)
"""

REFUSED = r"""
i.dt.year() ;; d.dt.hour() ;; d.dt.strftime("%H") ;; t.dt.strftime("%z") ;; t.dt.offset_by("1x")
d.dt.truncate("0d") ;; t.dt.truncate("1mo1d") ;; t.dt.replace_time_zone("Europe/London")
t.dt.convert_time_zone("Mars/Olympus") ;; s.str.to_date() ;; s.str.to_date("%F")
pl.date(2021, 2, 29)
S("2020-01-02 03:04:05Z").str.to_datetime() ;; d.dt.add_business_days(1) ;; pl.time(k * 9)
pl.date_range(d, d) ;; pl.date_range(d.min(), d.max(), "5h")
"""


@pytest.mark.parametrize("source", cases(PARTS))
def test_parts(source):
    assert_parity(source, "select", "empty")


@pytest.mark.parametrize("source", cases(MOVES))
def test_moves(source):
    assert_parity(source, "select", "empty")


@pytest.mark.parametrize("source", cases(TEXT))
def test_text(source):
    assert_parity(source)


@pytest.mark.parametrize("source", cases(MADE))
def test_made(source):
    assert_parity(source)


@pytest.mark.parametrize("source", cases(REFUSED))
def test_refused(source):
    assert_parity(source)
