"""Each job in the DataFrame API and in SQL, over the tables `events` and `accounts`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Job:
    """`query` takes the module and the two LazyFrames."""

    query: Callable[[Any, Any, Any], Any]
    sql: str
    is_ordered: bool = False


def _shared(pl: Any, events: Any, accounts: Any) -> Any:
    totals = events.group_by("account").agg(total=pl.col("amount").sum())
    following = totals.select(pl.col("account") - 1021, following="total")
    return totals.join(following, on="account")


def _as_of(pl: Any, events: Any, accounts: Any) -> Any:
    notes = events.select("id", "visit", earlier="note")
    return events.join_asof(notes, on="id", by="visit", allow_exact_matches=False)


JOBS = {
    "inner join": Job(
        lambda pl, events, accounts: events.join(accounts, on="account"),
        "from events join accounts using (account)",
    ),
    "ordered left join": Job(
        lambda pl, events, accounts: events.join(
            accounts, on="account", how="left", maintain_order="left"
        ),
        "from events left join accounts using (account) order by id",
        is_ordered=True,
    ),
    "full join": Job(
        lambda pl, events, accounts: events.join(accounts, on="account", how="full", coalesce=True),
        "from events full join accounts using (account)",
    ),
    "one huge key": Job(
        lambda pl, events, accounts: events.select(
            "note", tier=pl.when(pl.col("id") < 2).then(0).otherwise(pl.col("id"))
        ).join(accounts.select("tier", "owner"), on="tier"),
        "select note, tier, owner from events join accounts"
        " on tier = case when id < 2 then 0 else id end",
    ),
    "many groups": Job(
        lambda pl, events, accounts: events.group_by("note").agg(
            pl.col("amount").sum(), pl.col("id").max()
        ),
        "select note, sum(amount) as amount, max(id) as id from events group by note",
    ),
    "ordered groups": Job(
        lambda pl, events, accounts: events.group_by("account", maintain_order=True).agg(
            pl.col("id").min(), pl.col("amount").sum()
        ),
        "select account, min(id) as id, sum(amount) as amount from events group by account"
        " order by 2",
        is_ordered=True,
    ),
    "median, n_unique": Job(
        lambda pl, events, accounts: events.group_by("visit").agg(
            pl.col("amount").median(), pl.col("note").n_unique().cast(pl.Int64)
        ),
        "select visit, median(amount) as amount, count(distinct note) as note from events"
        " group by visit",
    ),
    "lists": Job(
        lambda pl, events, accounts: events.group_by("visit").agg("id", "note"),
        "select visit, list(id order by id) as id, list(note order by id) as note from events"
        " group by visit",
    ),
    "unique": Job(
        lambda pl, events, accounts: events.select("account", "note").unique(),
        "select distinct account, note from events",
    ),
    "sort": Job(
        lambda pl, events, accounts: events.sort("amount", "id"),
        "from events order by amount, id",
        is_ordered=True,
    ),
    "over": Job(
        lambda pl, events, accounts: events.with_columns(
            middle=pl.col("amount").median().over("visit")
        ),
        "select *, median(amount) over (partition by visit) as middle from events",
    ),
    "windowed rank": Job(
        lambda pl, events, accounts: events.with_columns(
            place=pl.col("amount").rank("min").over("visit").cast(pl.Int64)
        ),
        "select *, rank() over (partition by visit order by amount) as place from events",
    ),
    "as-of join": Job(
        _as_of,
        "select a.*, b.note as earlier from events a asof left join events b"
        " on a.visit = b.visit and a.id > b.id",
    ),
    "shared plan": Job(
        _shared,
        "with totals as materialized (select account, sum(amount) as total from events group by 1)"
        " select a.account, a.total, b.total as following from totals a join totals b"
        " on a.account = b.account - 1021",
    ),
}
