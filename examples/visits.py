"""Groups nested click events into visits: python examples/visits.py FOLDER.

examples/cpp/visits.cpp does the same with the file that this writes.
"""

import json
import random
import sys
from datetime import datetime, timedelta
from pathlib import Path

import frazil as pl


def write_uploads(path: Path) -> None:
    """Each line is what one device uploaded: a user, and a list of events."""
    rng = random.Random(0)
    with path.open("w") as file:
        for _ in range(2000):
            time, events = datetime(2025, 5, 1) + timedelta(minutes=rng.randrange(10_000)), []
            for _ in range(rng.randrange(6)):
                time += timedelta(seconds=rng.randrange(1, 600))
                page = {"path": rng.choice(["/", "/shoes", "/cart", "/paid"])}
                events.append({"time": time.isoformat(), "page": page})
            user = {"id": rng.randrange(200), "country": rng.choice(["NO", "SE", None])}
            print(json.dumps({"user": user, "events": events}), file=file)


uploads = Path(sys.argv[1], "uploads.ndjson")
write_uploads(uploads)

clicks = (
    pl.scan_ndjson(uploads)
    .explode("events")
    .select(
        user=pl.col("user").struct.field("id"),
        time=pl.col("events").struct.field("time").str.to_datetime(),
        path=pl.col("events").struct.field("page").struct.field("path"),
    )
    .sort("user", "time")
)
starts_visit = (pl.col("time").diff().dt.total_minutes() >= 30).fill_null(True)
visits = (
    clicks.with_columns(visit=starts_visit.cum_sum().over("user"))
    .group_by("user", "visit")
    .agg(pages=pl.col("path"))
)
by_landing = visits.group_by(landing=pl.col("pages").list.first()).agg(
    visits=pl.len(),
    clicks=pl.col("pages").list.len().sum(),
    paid=pl.col("pages").list.contains("/paid").sum(),
)
print(by_landing.sort("landing").collect())
