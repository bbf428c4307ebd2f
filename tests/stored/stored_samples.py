"""What a release stores for the tests of later versions.

With that release installed, `python stored_samples.py frazil-VERSION.zip` writes the archive. It
holds each sample's bytes, what that release computed from them, and the files that they read.
"""

import json
import os
import pickle
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from datetime import date
from pathlib import Path

import frazil as pl

c = pl.col
TOKEN = "stored-token"


def rows():
    return pl.DataFrame(
        {
            "k": ["a", "b", "a"],
            "n": [3, 1, None],
            "day": [date(2024, 3, day) for day in (1, 2, 9)],
            "list": [[1, 2], [], None],
        }
    )


def describe(thing):
    """As text that does not depend on how frames are printed."""
    if isinstance(thing, pl.Expr):
        thing = rows().select(thing)
    if isinstance(thing, pl.PartitionBy):
        rows().lazy().sink_parquet(thing)
        return repr(sorted(os.listdir("sunk")))
    if isinstance(thing, pl.Series):
        thing = thing.to_frame()
    if not isinstance(thing, (pl.DataFrame, pl.LazyFrame)):
        return repr(thing)
    frame = thing.lazy().collect()
    return repr((dict(frame.schema), frame.rows()))


def write_files():
    flat = rows().drop("list")
    for night in ("night/1", "night/2"):
        flat.write_parquet("lake", partition_by="k", mode="append", commit_id=night)
    flat.write_ipc("a.ipc")
    flat.cast({"n": pl.Int8}).drop("day").write_ipc("b.ipc")
    flat.write_ndjson("a.ndjson")
    flat.write_json("a.json")
    text = "title\nk;n;day\n# note\n'é;';1,5;2024-03-01\nb;-;2024-03-02;more\n"
    Path("a.csv").write_bytes(text.encode("latin-1"))
    Path("plain.csv").write_text("a,b\n1,x\n2,\nthree,z\n")
    with closing(sqlite3.connect("shop.db")) as database:
        database.executescript("CREATE TABLE t (n INTEGER); INSERT INTO t VALUES (1), (2)")


def scans():
    casts = pl.ScanCastOptions(integer_cast="upcast")
    return {
        "parquet": pl.scan_parquet(
            "lake", hive_schema={"k": pl.String}, n_rows=5, row_index_name="i", use_statistics=False
        ),
        "parquet_casts": pl.scan_parquet(
            ["lake/k=b/*"], schema={"n": pl.Int128}, extra_columns="ignore", cast_options=casts
        ),
        "ipc": pl.scan_ipc("*.ipc", schema_mode="merge", include_file_paths="path"),
        "csv": pl.scan_csv(
            "a.csv",
            separator=";",
            quote_char="'",
            comment_prefix="#",
            skip_lines=1,
            encoding="latin-1",
            null_values={"n": "-"},
            decimal_comma=True,
            try_parse_dates=True,
            truncate_ragged_lines=True,
        ),
        "csv_plain": pl.scan_csv("plain.csv"),
        "csv_types": pl.scan_csv(
            "plain.csv", new_columns=["x", "y"], schema_overrides={"x": pl.Int8}, ignore_errors=True
        ),
        "csv_bytes": pl.scan_csv(b"1|2\n", has_header=False, separator="|", infer_schema=False),
        "ndjson": pl.scan_ndjson("a.ndjson", schema_overrides={"day": pl.Date}),
        "ndjson_schema": pl.scan_ndjson("a.ndjson", schema={"n": pl.Float32}, on_bad_lines="skip"),
        "lines": pl.scan_lines("plain.csv", name="text"),
        "json": pl.scan_json("a.json"),
        "any_format": pl.scan("a.ipc"),
        "csv_marks": pl.scan_csv(b'a||b\n"x\\"y"||2\n', separator="||", escape_char="\\"),
        "sql_file": pl.sql("SELECT b, count(*) FROM 'plain.csv' GROUP BY ALL ORDER BY ALL"),
    }


def steps():
    frame = rows().lazy()
    dated = frame.select("day", "n")
    return {
        "group_by": frame.group_by("k", maintain_order=True).agg(c("n").sum(), pl.len()),
        "join": frame.join(frame, on="k", how="left", suffix="_2").sort("day", "day_2"),
        "join_asof": dated.join_asof(dated.head(1), on="day", tolerance="2d"),
        "join_where": dated.join_where(dated, c("n") < c("n_right")),
        "reshape": frame.explode("list", empty_as_null=True).rename({"k": "key"}).drop("day"),
        "order": frame.sort("n", nulls_last=True).unique("k", keep="last", maintain_order=True),
        "slices": pl.concat([frame, frame.top_k(1, by="n")]).slice(1, 3).with_row_index(),
        "windows": dated.group_by_dynamic("day", every="1w").agg(c("n").max()),
        "rolling": dated.rolling("day", period="2d").agg(c("n").min()),
        "sql": frame.sql("SELECT k, n, sum(n) OVER (ORDER BY day) FROM self ORDER BY day"),
        "sample": frame.sample(fraction=1.0, seed=1).sort("day"),
        "unnest": frame.select(s=pl.struct(pl.struct("k"), "n")).unnest("s", recursive=True),
        "unpivot": frame.filter(c("n") > 0).unpivot("n", index="k"),
    }


def expressions():
    return {
        "arithmetic": ((c("n") + 1) * 2.5 // 2).cast(pl.Int16).alias("x"),
        "when": pl.when(c("n").is_in([1, 2])).then(pl.lit("low")).otherwise(c("k")),
        "over": c("n").fill_null(0).cum_sum().over("k"),
        "text": c("k").str.replace_all(r"(?i)[A-C]", "<$0>").str.pad_start(5, "."),
        "time": c("day").dt.offset_by("1mo").dt.strftime("%d.%m.%Y").str.to_date("%d.%m.%Y"),
        "lists": c("list").list.eval(pl.element() * 2).list.sum(),
        "sql": pl.sql_expr("coalesce(n, 0) || upper(k)"),
        "structs": pl.struct("k", "n").struct.rename_fields(["x", "y"]),
        "selectors": (pl.selectors.numeric() | pl.selectors.by_name("k")).name.suffix("_x"),
    }


def with_functions():
    """Their code runs only on the version of Python that stored it."""
    schema = {"n": pl.Int64}
    return {
        "map_elements": rows().lazy().select(c("k").map_elements(lambda k: f"<{k}>", pl.String)),
        "map_batches": rows().lazy().map_batches(lambda frame: frame.head(1)),
        "defer": pl.defer(lambda: pl.DataFrame({"n": [1]}), schema=schema),
        "source": pl.io.plugins.register_io_source(
            lambda *_: [pl.DataFrame({"n": [1]})], schema=schema
        ),
        "column_names": pl.scan_csv("plain.csv", with_column_names=lambda names: names[::-1]),
        "fsspec": pl.scan_csv("memory://stored/plain.csv", storage_options={"token": TOKEN}),
        "database": pl.scan_database("t", "sqlite:///shop.db").filter(c("n") > 1),
    }


def not_run_here():
    """These need a server or a cluster, which the tests bring."""
    keys = {"aws_access_key_id": "stored", "aws_secret_access_key": TOKEN}
    target = pl.PartitionBy("sunk", key="k", mode="append", commit_id="once")
    return {
        "s3": pl.scan_csv("s3://data/a.csv", storage_options=keys),
        "sink": rows().lazy().sink_parquet(target, compression="snappy", engine="ray", lazy=True),
    }


def fill_memory():
    import fsspec

    fsspec.filesystem("memory").pipe("/stored/plain.csv", Path("plain.csv").read_bytes())


def store():
    from sample_columns import TYPES, sample

    write_files()
    fill_memory()
    every_type = pl.DataFrame([sample(pl, source, source) for source in TYPES])
    samples = {f"query/{name}": query for name, query in (scans() | steps()).items()}
    samples |= {f"functions/{name}": query for name, query in with_functions().items()}
    samples |= {f"expression/{name}": each for name, each in expressions().items()}
    samples |= {"frame/types": every_type, "frame/empty": every_type.clear()}
    samples |= {f"other/series_{at}": series[1:] for at, series in enumerate(every_type)}
    samples |= {"other/schema": every_type.schema, "other/classes": [pl.Int8, pl.List]}
    samples["other/target"] = pl.PartitionBy("sunk", key={"day_of_month": c("day").dt.day()})
    expected = {name: describe(thing) for name, thing in samples.items()}
    shutil.rmtree("sunk")
    samples |= {f"later/{name}": query for name, query in not_run_here().items()}
    for name, thing in samples.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(f"{name}.pickle").write_bytes(pickle.dumps(thing))
        if not name.startswith("other/"):
            (thing.meta if isinstance(thing, pl.Expr) else thing).serialize(f"{name}.plan")
        if name.startswith(("query/", "expression/")):
            text = (thing.meta if isinstance(thing, pl.Expr) else thing).serialize(format="json")
            Path(f"{name}.json").write_text(text)
    index = {"python": sys.version_info[:2], "expected": expected}
    Path("index.json").write_text(json.dumps(index, indent=1))


if __name__ == "__main__":
    archive = os.path.abspath(sys.argv[1]).removesuffix(".zip")
    sys.path.append(str(Path(__file__).resolve().parent.parent))
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        store()
        shutil.make_archive(archive, "zip")
