"""One job for each library that is built on Polars: python jobs.py NAME [MODULE].

A job prints its result as JSON. It gets `polars`, which may be frazil under the switch, or else
the named module. A job's docstring is its line in the table that compare.py prints.
"""

import datetime as dt
import importlib
import json
import random
import sqlite3
import subprocess
import sys
from pathlib import Path

pl = importlib.import_module(sys.argv[2] if __name__ == "__main__" and sys.argv[2:] else "polars")

JOBS = {}


def job(distribution):
    return lambda function: JOBS.setdefault(distribution, function)


def trips(count=200):
    draw = random.Random(7)
    km = [round(draw.uniform(0.5, 30), 1) for _ in range(count)]
    return pl.DataFrame(
        {
            "id": range(count),
            "day": [dt.date(2031, 3, 1) + dt.timedelta(draw.randrange(20)) for _ in km],
            "depot": [draw.choice(["harbour", "airport", "old town"]) for _ in km],
            "km": km,
            "fare": [round(3 + 1.4 * one + draw.gauss(0, 2), 2) for one in km],
            "tip": [draw.choice([None, 0, 1, 2, 5]) for _ in km],
        }
    )


def daily():
    return trips().group_by("day", "depot").agg(pl.sum("fare").round(2)).sort("day", "depot")


def shown(frame):
    """A frame's types and rows. It must be of the module's own class."""
    assert isinstance(frame, pl.DataFrame), type(frame)
    return [str(frame.schema), frame.rows()]


@job("pandera")
def pandera_job():
    """Coerces and validates a frame, and lists the failures of a bad one"""
    import pandera.polars as pa

    class Trip(pa.DataFrameModel):
        id: int = pa.Field(unique=True)
        depot: str = pa.Field(isin=["harbour", "airport", "old town"])
        km: float = pa.Field(gt=0, le=30, coerce=True)
        tip: int = pa.Field(nullable=True, ge=0)

    good = Trip.validate(trips().cast({"km": pl.String}))
    try:
        Trip.validate(trips().with_columns(pl.col("km") * 1.02), lazy=True)
    except pa.errors.SchemaErrors as errors:
        return shown(good), shown(errors.failure_cases.select("column", "check", "index"))


@job("patito")
def patito_job():
    """Derives, fills and validates a model's columns"""
    import patito as pt

    class Trip(pt.Model):
        id: int = pt.Field(unique=True)
        km: float = pt.Field(gt=0)
        tip: int = 0
        miles: float = pt.Field(derived_from=(pl.col("km") / 1.609).round(2))

    rows = Trip.DataFrame(trips()).derive().fill_null(strategy="defaults").drop().cast().validate()
    try:
        Trip.validate(pl.concat([rows.as_polars()] * 2))
    except pt.DataFrameValidationError as error:
        return shown(rows), rows.get(pl.col("id") == 3).model_dump(), error.errors()


@job("dataframely")
def dataframely_job():
    """Splits rows by a schema's rules, and validates through its plugin"""
    import dataframely as dy

    class Trip(dy.Schema):
        id = dy.Int64(primary_key=True)
        depot = dy.String(regex="^[a-z]+$")
        km = dy.Float64(max=25)
        fare = dy.Float64()

        @dy.rule()
        def pays_its_way(cls):
            return pl.col("fare") > pl.col("km") + 2

    good, failures = Trip.filter(trips(), cast=True)
    return shown(Trip.validate(good.lazy()).lazy().collect()), failures.counts()


@job("pointblank")
def pointblank_job():
    """Runs a plan of checks, and extracts the failing rows"""
    import pointblank as pb

    checks = (
        pb.Validate(trips())
        .col_vals_between("km", 1, 28)
        .col_vals_not_null("tip")
        .col_vals_regex("depot", "^[a-z]+$")
        .rows_distinct("id")
        .interrogate()
    )
    return checks.n_failed(), shown(checks.get_data_extracts(1, frame=True))


@job("plotly")
def plotly_job():
    """Draws lines, a histogram and facets"""
    import plotly.express as px

    figures = [
        px.line(daily(), x="day", y="fare", color="depot"),
        px.histogram(trips(), x="km", color="depot"),
        px.scatter(trips(), x="km", y="fare", facet_col="depot", hover_data=["id"]),
    ]
    return [json.loads(figure.to_json())["data"] for figure in figures]


@job("altair")
def altair_job():
    """Makes a chart over dates"""
    import altair as alt

    chart = alt.Chart(daily()).mark_line().encode(x="day", y="fare", color="depot").to_dict()
    return chart["encoding"], list(chart["datasets"].values())


@job("hvplot")
def hvplot_job():
    """Renders lines from a lazy query"""
    import holoviews
    import hvplot.polars  # noqa: F401

    plot = daily().lazy().hvplot.line(x="day", y="fare", by="depot")
    lines = holoviews.render(plot).renderers
    return [list(line.data_source.data["fare"]) for line in lines]


@job("great-tables")
def great_tables_job():
    """Formats and styles a table by selectors and expressions"""
    from great_tables import GT, loc, style

    return (
        GT(daily().head(9), groupname_col="depot", id="fares")
        .fmt_currency(pl.selectors.float())
        .fmt_date("day", date_style="day_m_year")
        .tab_style(style.text(weight="bold"), loc.body("fare", rows=pl.col("fare") > 80))
        .as_raw_html()
    )


@job("scikit-learn")
def scikit_learn_job():
    """Scales and encodes with `set_output`"""
    from sklearn.compose import make_column_transformer
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    steps = (StandardScaler(), ["km", "fare"]), (OneHotEncoder(sparse_output=False), ["depot"])
    features = make_column_transformer(*steps).set_output(transform="polars").fit_transform(trips())
    return shown(features.select(pl.all().round(9)))


@job("xgboost-cpu")
def xgboost_job():
    """Fits and predicts, with a categorical column"""
    from xgboost import XGBRegressor

    depots = pl.Enum(["airport", "harbour", "old town"])
    features = trips().select("km", "tip", pl.col("depot").cast(depots))
    model = XGBRegressor(n_estimators=5, n_jobs=1, enable_categorical=True)
    model.fit(features, trips()["fare"])
    return model.predict(features).tolist(), list(model.feature_names_in_)


@job("lightgbm")
def lightgbm_job():
    """Fits and predicts"""
    from lightgbm import LGBMRegressor

    features = trips().select("km", "tip")
    model = LGBMRegressor(n_estimators=5, n_jobs=1, verbose=-1).fit(features, trips()["fare"])
    return model.predict(features).tolist(), model.feature_name_


@job("streamlit")
def streamlit_job():
    """Caches a frame, and shows it in an app"""
    from streamlit.testing.v1 import AppTest

    def app(rows):
        import polars as pl
        import streamlit as st

        @st.cache_data
        def dearest(rows):
            return rows.top_k(5, by="fare").sort("fare")

        st.dataframe(dearest(rows))
        st.table(dearest(rows).lazy().select(pl.sum("fare").round(2)))
        st.text(type(st.data_editor(dearest(rows))) is pl.DataFrame)

    run = AppTest.from_function(app, args=(daily(),), default_timeout=60).run()
    assert not run.exception, run.exception
    return run.dataframe[0].value.to_dict(), run.table[0].value.to_dict(), run.text[0].value


@job("marimo")
def marimo_job():
    """Shows a table, selects in it, and runs a SQL cell"""
    import marimo as mo

    table = mo.ui.table(daily(), initial_selection=[1, 2])
    frame = mo.sql("SELECT range AS n, range * 1.5::DOUBLE AS x FROM range(3)", output=False)
    return shown(table.value), shown(frame), "harbour" in mo.as_html(daily()).text


@job("duckdb")
def duckdb_job():
    """Queries frames by name, and returns them with `.pl()`"""
    import duckdb

    rides, queried = trips(), trips().lazy()  # noqa: F841
    totals = duckdb.sql("SELECT depot, max(km) AS km FROM rides GROUP BY ALL ORDER BY ALL").pl()
    long = duckdb.sql("SELECT id, day FROM queried WHERE km > 28 ORDER BY id").pl(lazy=True)
    return shown(totals), shown(long.filter(pl.col("id") > 50).select("day").collect())


@job("ibis-framework")
def ibis_job():
    """Runs a query on its Polars backend, and from DuckDB `to_polars`"""
    import ibis

    def totals(table):
        long = table.filter(table.km > 5).mutate(name=table.depot.upper())
        return long.group_by("name").agg(n=long.count(), km=long.km.max()).order_by("name")

    own = ibis.polars.connect({"trips": trips()}).table("trips")
    return shown(totals(own).to_polars()), shown(totals(ibis.memtable(trips())).to_polars())


@job("dlt")
def dlt_job():
    """Loads frames into DuckDB"""
    import dlt

    @dlt.resource(name="trips", write_disposition="merge", primary_key="id")
    def parts():
        yield from (trips().head(120), trips().lazy().tail(100))

    pipeline = dlt.pipeline("rides", pipelines_dir="pipelines", destination="duckdb")
    pipeline.run(parts())
    with pipeline.sql_client() as client:
        return client.execute_sql("SELECT id, day, depot, km, tip FROM trips ORDER BY id")


@job("connectorx")
def connectorx_job():
    """Reads a SQLite query as a frame"""
    import connectorx

    with sqlite3.connect("trips.db") as connection:
        connection.execute("CREATE TABLE trips (id INTEGER, depot TEXT, km REAL)")
        rows = trips().select("id", "depot", "km").rows()
        connection.executemany("INSERT INTO trips VALUES (?, ?, ?)", rows)
    uri = f"sqlite://{Path('trips.db').resolve()}"
    return shown(connectorx.read_sql(uri, "SELECT * FROM trips", return_type="polars"))


@job("joblib")
def joblib_job():
    """Sends frames to worker processes and back"""
    from joblib import Parallel, delayed

    def longest(rows):
        import polars as own

        assert isinstance(rows, own.DataFrame)
        return rows.select(own.first("depot"), own.max("km"))

    parts = Parallel(2)(delayed(longest)(rows) for rows in trips().partition_by("depot"))
    return shown(pl.concat(parts))


@job("pytest-xdist")
def xdist_job():
    """Runs tests in two workers, which get the parent's library"""
    Path("test_rows.py").write_text(
        "import polars as pl, pytest\n"
        "@pytest.mark.parametrize('n', range(4))\n"
        "def test_sum(n):\n"
        f"    assert hasattr(pl, 'install') is {hasattr(pl, 'install')}\n"
        "    assert pl.Series([n, 1]).sum() == n + 1\n"
    )
    command = [sys.executable, "-m", "pytest", "-q", "-n", "2", "test_rows.py"]
    return subprocess.run(command, check=True, capture_output=True).stdout.count(b"4 passed")


@job("polars-hash")
def hash_job():
    """Hashes text, and encodes places as geohashes"""
    import polars_hash as plh

    place = pl.struct(longitude=pl.col("km"), latitude=pl.col("fare"))
    digests = plh.col("depot").chash.sha2_256(), plh.col("depot").nchash.wyhash().alias("quick")
    return shown(
        trips().with_columns(at=place).select(*digests, plh.col("at").geohash.from_coords(6))
    )


@job("polars-xdt")
def xdt_job():
    """Formats dates in another language, and moves between zones by row"""
    import polars_xdt as xdt

    zone = (
        pl.when(pl.col("id") % 2 == 0).then(pl.lit("Asia/Tokyo")).otherwise(pl.lit("Europe/Oslo"))
    )
    rows = trips().with_columns(zone=zone, at=pl.col("day").cast(pl.Datetime("us", "UTC")))
    return shown(
        rows.select(
            xdt.format_localized("day", "%A %d %B", "fr_FR"),
            xdt.to_local_datetime("at", pl.col("zone")),
        )
    )


@job("polars-h3")
def h3_job():
    """Counts rows by cell, and finds each cell's neighbours"""
    import polars_h3 as h3

    cells = trips().group_by(cell=h3.latlng_to_cell("fare", "km", 1)).len().sort("cell")
    return shown(cells.with_columns(near=h3.grid_disk("cell", 1).list.sort()))


@job("polars-ds")
def ds_job():
    """Fits a regression in each group, and tests a difference of means"""
    import polars_ds as pds

    slope = pds.lin_reg("km", target="fare", add_bias=True).list.eval(pl.element().round(8))
    fits = trips().group_by("depot").agg(slope).sort("depot")
    test = trips().select(t=pds.ttest_ind("km", "fare")).unnest("t")
    return shown(fits), shown(test.select(pl.all().round(8)))


@job("polars-distance")
def distance_job():
    """Measures distances between texts and between vectors"""
    import polars_distance as pld

    rows = trips().with_columns(next=pl.col("depot").shift(), at=pl.concat_arr("km", "fare"))
    return shown(
        rows.select(
            pld.col("depot").dist_str.levenshtein("next"),
            pld.col("at").dist_arr.euclidean(pl.col("at").reverse()),
        )
    )


if __name__ == "__main__":
    result = JOBS[sys.argv[1]]()
    assert result
    print(json.dumps(result, default=str, sort_keys=True))
