"""Prices each trade at the quote before it, and makes bars across the end of summer time."""

import random
from datetime import UTC, datetime, timedelta

import frazil as pl

ZONE = "Europe/Oslo"
START = datetime(2025, 10, 24, 22, tzinfo=UTC)  # Local midnight; clocks go back on the 26th.


def ticks(every: timedelta, seed: int) -> pl.LazyFrame:
    """Three local days of prices for two symbols."""
    rng = random.Random(seed)
    times = pl.datetime_range(START, START + timedelta(hours=73), every, closed="left", eager=True)
    return pl.LazyFrame(
        {
            "time": times.dt.convert_time_zone(ZONE),
            "symbol": [rng.choice(["FJORD", "FJELL"]) for _ in times],
            "price": [round(100 + rng.gauss(0, 1), 2) for _ in times],
        }
    )


quotes = ticks(timedelta(seconds=5), seed=1).rename({"price": "quote"})
trades = ticks(timedelta(minutes=1), seed=2)
priced = trades.join_asof(quotes, on="time", by="symbol", tolerance="30s").with_columns(
    slippage=pl.col("price") - pl.col("quote"),
    hourly_mean=pl.col("price").rolling_mean_by("time", "1h").over("symbol"),
)


def bars(every: str) -> pl.LazyFrame:
    """A day is a local one, however many hours it has."""
    return priced.group_by_dynamic("time", every=every).agg(
        trades=pl.len(),
        unquoted=pl.col("quote").null_count(),
        slippage=pl.col("slippage").mean().round(3),
        close=pl.col("price").last(),
    )


night = (pl.col("time").dt.day() == 26) & pl.col("time").dt.hour().is_between(1, 3)
for frame in pl.collect_all([bars("1d"), bars("1h").filter(night)]):
    print(frame)
