"""Everyday work on five million events: sorts, windows, text, dates and lists."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bench.jobs import Job

ROWS = 5_000_000


def generate(scale: float) -> Iterator[tuple[str, pa.Table]]:
    """The tables, seeded. Users and words are skewed, and some amounts are null."""
    rows = int(ROWS * scale)
    random = np.random.default_rng(2)
    letters = random.integers(97, 123, (5000, 9), dtype=np.uint8)
    words = pa.array([bytes(row[: 3 + i % 7]).decode() for i, row in enumerate(letters)])

    def skewed(most: int, count: int = rows) -> np.ndarray:
        return (random.random(count) ** 3 * most).astype(np.int64)

    def word() -> pa.Array:
        return words.take(skewed(len(words)))

    def times(count: int) -> pa.Array:
        steps = random.integers(1, 2 * 365 * 86_400_000_000 // count, count)
        return pa.array(1_700_000_000_000_000 + steps.cumsum(), pa.timestamp("us"))

    time, user = times(rows), skewed(max(rows // 10, 1))
    number = pa.array(user).cast(pa.string())
    lengths = np.concatenate([[0], random.integers(0, 6, rows).cumsum()]).astype(np.int32)
    seconds = pc.floor_temporal(time, unit="second").cast(pa.timestamp("s"))
    events = {
        "id": np.arange(rows),
        "time": time,
        "stamp": seconds.cast(pa.string()),
        "user": user,
        "kind": words.take(skewed(12)),
        "symbol": words.take(skewed(500)),
        "amount": pa.array(random.lognormal(3, 1, rows), mask=random.random(rows) < 0.02),
        "price": random.random(rows) * 1000,
        "url": pc.binary_join_element_wise("https:/", word(), word(), number, word(), "/"),
        "scores": pa.ListArray.from_arrays(lengths, random.integers(0, 100, lengths[-1])),
    }
    yield "events", pa.table(events)
    count = max(rows // 2, 1)
    quotes = {"symbol": words.take(skewed(500, count)), "bid": random.random(count)}
    yield "quotes", pa.table({"time": times(count)} | quotes)


def _column(value: Any, sql: str | None) -> Job:
    """One new column, beside the ids."""
    return Job(
        lambda pl, db: db.events.select("id", result=value(pl.col)),
        sql and f"select id, {sql} as result from events",
    )


def _sort(columns: str, keys: str) -> Job:
    return Job(
        lambda pl, db: db.events.select(columns.split(", ")).sort(keys.split(", ")),
        f"select {columns} from events order by {keys}",
        is_ordered=True,
    )


def _pivot(pl: Any, db: Any) -> Any:
    days = db.events.select("user", "price", day=pl.col("time").dt.weekday())
    return days.pivot("day", list(range(1, 8)), index="user", aggregate_function="max")


def _hourly(pl: Any, db: Any) -> Any:
    windows = db.events.group_by_dynamic("time", every="1h")
    return windows.agg(pl.col("price").mean(), pl.col("amount").max(), pl.len())


_LAST_50 = "over (rows 49 preceding)"
JOBS = {
    "sort-float": _sort("price, id", "price"),
    "sort-two-keys": _sort("user, time, price", "user, time"),
    "sort-text": _sort("url", "url"),
    "top-k": Job(
        lambda pl, db: db.events.drop("scores").top_k(100, by="price"),
        "select * exclude (scores) from events order by price desc limit 100",
    ),
    "unique": Job(
        lambda pl, db: db.events.select("user", "kind").unique(),
        "select distinct user, kind from events",
    ),
    "n-unique": Job(
        lambda pl, db: db.events.select(pl.col("user", "url").n_unique()),
        'select count(distinct user) "user", count(distinct url) url from events',
    ),
    "n-unique-by": Job(
        lambda pl, db: db.events.group_by("symbol").agg(pl.col("user").n_unique()),
        'select symbol, count(distinct user) "user" from events group by symbol',
    ),
    "quantile": Job(
        lambda pl, db: db.events.select(pl.col("amount").quantile(0.9, "linear")),
        "select quantile_cont(amount, 0.9) amount from events",
    ),
    "filter": Job(
        lambda pl, db: db.events.filter(pl.col("price") > 700, pl.col("user") % 3 > 0).drop(
            "scores"
        ),
        "select * exclude (scores) from events where price > 700 and user % 3 > 0",
    ),
    "arithmetic": _column(
        lambda c: (c("price") * 1.2 - c("amount")).abs().sqrt() + c("user"),
        "sqrt(abs(price * 1.2 - amount)) + user",
    ),
    "over-mean": _column(
        lambda c: c("price") / c("price").mean().over("user"),
        "price / avg(price) over (partition by user)",
    ),
    "over-rank": _column(
        lambda c: c("price").rank("min").over("user"),
        "rank() over (partition by user order by price)",
    ),
    "over-shift": _column(
        lambda c: c("price").diff().over("symbol"),
        "price - lag(price) over (partition by symbol order by id)",
    ),
    "cum-sum": _column(
        lambda c: c("price").cum_sum(), "sum(price) over (rows unbounded preceding)"
    ),
    "rolling-mean": _column(
        lambda c: c("price").rolling_mean(50, min_samples=1), f"avg(price) {_LAST_50}"
    ),
    "rolling-max": _column(
        lambda c: c("price").rolling_max(50, min_samples=1), f"max(price) {_LAST_50}"
    ),
    "rolling-by": _column(
        lambda c: c("price").rolling_sum_by("time", "1h", closed="both"),
        "sum(price) over (order by time range interval 1 hour preceding)",
    ),
    "hourly": Job(
        _hourly,
        "select date_trunc('hour', time) as time, avg(price) price, max(amount) amount,"
        " count(*) len from events group by 1 order by 1",
        is_ordered=True,
    ),
    "as-of": Job(
        lambda pl, db: db.events.select("time", "symbol").join_asof(
            db.quotes, on="time", by="symbol"
        ),
        "select e.time, e.symbol, bid from events e asof left join quotes q"
        " on e.symbol = q.symbol and e.time >= q.time",
    ),
    "contains": _column(lambda c: c("url").str.contains("ab", literal=True), "contains(url, 'ab')"),
    "uppercase": _column(lambda c: c("url").str.to_uppercase(), "upper(url)"),
    "split": _column(lambda c: c("url").str.split("/").list.get(3), "string_split(url, '/')[4]"),
    "concat": _column(lambda c: c("kind") + "-" + c("symbol"), "kind || '-' || symbol"),
    "regex-match": _column(
        lambda c: c("url").str.contains(r"/[a-f]+/\d*7/"), r"regexp_matches(url, '/[a-f]+/\d*7/')"
    ),
    "regex-extract": _column(
        lambda c: c("url").str.extract(r"/(\d+)/"), r"regexp_extract(url, '/(\d+)/', 1)"
    ),
    "regex-replace": _column(
        lambda c: c("url").str.replace_all(r"\d+", "N"), r"regexp_replace(url, '\d+', 'N', 'g')"
    ),
    "parse-dates": _column(
        lambda c: c("stamp").str.to_datetime("%Y-%m-%d %H:%M:%S"),
        "strptime(stamp, '%Y-%m-%d %H:%M:%S')",
    ),
    "truncate": _column(lambda c: c("time").dt.truncate("1mo"), "date_trunc('month', time)"),
    "explode": Job(
        lambda pl, db: db.events.select("id", "scores").explode("scores"),
        "select id, unnest(scores) scores from events",
    ),
    "list-sum": _column(lambda c: c("scores").list.sum(), "coalesce(list_sum(scores), 0)"),
    "to-lists": Job(
        lambda pl, db: db.events.group_by("user").agg("id"),
        "select user, list(id order by id) id from events group by user",
    ),
    "pivot": Job(
        _pivot,
        "pivot (select user, price, isodow(time) d from events)"
        " on d in (1, 2, 3, 4, 5, 6, 7) using max(price) group by user",
    ),
}
