"""The secrets of databases, Delta and Iceberg stay out of errors, plans and pickles."""

import functools
import pickle
import traceback

import deltalake
import psycopg
import pyarrow.dataset as ds
import pyarrow.fs
import pytest

import frazil as pl
from frazil.storage import secrets
from frazil.storage.credentials import Login, hidden_in_errors
from frazil.testing import assert_frame_equal

SECRET = "dummy-s3cret"
ROWS = pl.DataFrame({"n": [1, 2]})
load = functools.partial(pl.LazyFrame.deserialize, allow_functions=True)


def shown(query):
    texts = query.explain(), repr(query), str(query.profile()[1].rows())
    return b"".join([query.serialize(), pickle.dumps(query), *map(str.encode, texts)])


def sent_to_a_task(query):
    with secrets.withholding([]):
        plan = query.serialize()
        assert SECRET.encode() not in plan
        return load(plan)


@pytest.fixture
def guarded_uri(postgres, server):
    """That of a user whom the server asks for a password."""
    ROWS.write_database("t", server)
    server.execute(f"DROP ROLE IF EXISTS guarded; CREATE ROLE guarded LOGIN PASSWORD '{SECRET}'")
    server.execute("GRANT USAGE ON SCHEMA public TO guarded; GRANT SELECT ON t TO guarded")
    return postgres.replace("test@", "guarded@")


@pytest.mark.parametrize("where", ["adbc", "sqlalchemy", "parameter", "options"])
def test_database_password_is_left_out_and_can_be_given_back(guarded_uri, where):
    if where == "options":
        options = {"connect_args": {"password": SECRET}}
        query = pl.scan_database("t", guarded_uri, driver="sqlalchemy", connect_options=options)
    elif where == "parameter":
        query = pl.scan_database("t", f"{guarded_uri}?password={SECRET}&sslmode=disable")
    else:
        query = pl.scan_database("t", guarded_uri.replace("@", f":{SECRET}@"), driver=where)
    assert SECRET.encode() not in shown(query)
    with pytest.raises(Exception, match="password"):
        load(query.serialize()).collect()
    assert_frame_equal(
        load(query.serialize(), storage_options={"password": SECRET}).collect(), ROWS
    )
    assert_frame_equal(sent_to_a_task(query).collect(), ROWS)


@pytest.mark.parametrize("engine", ["adbc", "sqlalchemy"])
@pytest.mark.parametrize(
    "uri",
    [
        f"postgresql://me:{SECRET}%zz@127.0.0.1:1/shop",
        f"postgresql://me:x@127.0.0.1:{SECRET}@127.0.0.1:1/shop",
        f"postgresql://me:{SECRET}@127.0.0.1:port/shop",
        f"postgresql://me:{SECRET}@[::1/shop",
        f"postgresql://me@127.0.0.1:1/shop?password={SECRET}%",
    ],
    ids=["escape", "at", "port", "bracket", "parameter"],
)
def test_error_of_a_mistyped_uri_shows_no_password(uri, engine):
    for use in (
        lambda: pl.read_database_uri("SELECT 1", uri, engine=engine),
        lambda: pl.scan_database("t", uri, driver=engine),
        lambda: ROWS.write_database("t", uri, engine=engine),
    ):
        with pytest.raises(Exception) as caught:
            use()
        assert SECRET not in "".join(traceback.format_exception(caught.value)) + repr(caught.value)


def test_error_keeps_its_class(guarded_uri):
    with pytest.raises(Exception, match="authentication failed") as caught:
        pl.read_database_uri("SELECT 1", guarded_uri.replace("@", ":wrong@"), engine="sqlalchemy")
    assert isinstance(caught.value.orig, psycopg.OperationalError)


@pytest.mark.parametrize("features", [{}, {"delta.enableDeletionVectors": "true"}])
def test_delta_keys_are_left_out_and_can_be_given_back(s3_options, bucket, features):
    options = s3_options | {"aws_secret_access_key": SECRET, "aws_allow_http": "true"}
    url = f"s3://{bucket.name}/t"
    ROWS.write_delta(url, storage_options=options, delta_write_options={"configuration": features})
    table = deltalake.DeltaTable(url, storage_options=options)
    queries = [pl.scan_delta(url, storage_options=options), pl.scan_delta(table)]
    ROWS.write_delta(url, mode="append", storage_options=options)
    for query in queries:
        assert SECRET.encode() not in shown(query)
        assert_frame_equal(load(query.serialize(), storage_options=options).collect(), ROWS)
        assert_frame_equal(sent_to_a_task(query).collect(), ROWS)


def test_iceberg_keys_and_catalog_are_left_out(catalog):
    catalog.properties |= {"s3.secret-access-key": SECRET, "header.X-Pass": SECRET, "odd": SECRET}
    catalog.create_namespace("n")
    written = ROWS.lazy().sink_iceberg(
        "n.t", mode="append", catalog=catalog, create_if_not_exists=True
    )
    for query in (
        pl.scan_iceberg("n.t", catalog=catalog),
        pl.scan_iceberg(written.item(), storage_options={"s3.session-token": SECRET}),
    ):
        assert SECRET.encode() not in shown(query)
        assert_frame_equal(pickle.loads(pickle.dumps(query)).collect(), ROWS)


def test_error_of_a_catalog_shows_no_password():
    options = {"uri": f"odd://me:{SECRET}@127.0.0.1:1/catalog"}
    with pytest.raises(ValueError, match="odd://me") as caught:
        pl.scan_iceberg("n.t", catalog="mine", storage_options=options)
    assert SECRET not in "".join(traceback.format_exception(caught.value))


def test_remote_pyarrow_dataset_is_not_stored(s3_options, bucket, tmp_path):
    system = pyarrow.fs.S3FileSystem(
        access_key="dummy",
        secret_key=SECRET,
        region="us-east-1",
        endpoint_override=s3_options["aws_endpoint_url"],
    )
    ds.write_dataset(ROWS.to_arrow(), f"{bucket.name}/t", format="parquet", filesystem=system)
    query = pl.scan_pyarrow_dataset(ds.dataset(f"{bucket.name}/t", filesystem=system))
    with pytest.raises(pl.exceptions.InvalidOperationError, match="may hold secrets"):
        query.serialize()
    assert_frame_equal(sent_to_a_task(query).collect(), ROWS)
    ROWS.write_parquet(tmp_path / "a.parquet")
    local = pl.scan_pyarrow_dataset(ds.dataset(tmp_path))
    assert_frame_equal(load(local.serialize()).collect(), ROWS)


@pytest.mark.parametrize(
    ("uri", "stored"),
    [
        (f"x://me:12/{SECRET}@host/db", "x://me@host/db"),
        (f"x://me:12?{SECRET}@host/db", "x://me@host/db"),
        (f"x://me:a@b/{SECRET}@host/db", "x://me@host/db"),
        (f"x://me:{SECRET}@host/db?app=me@work", "x://me@host/db?app=me@work"),
        (f"x://me:a@host/db?sslpassword=b@{SECRET}", "x://me@host/db"),
        ("x://one:1,two:2/db?user=me@work", "x://one:1,two:2/db?user=me@work"),
        ("x://host:1?user=me@work", "x://host:1?user=me@work"),
    ],
)
def test_stored_uri_keeps_its_host_and_loses_its_password(uri, stored):
    assert pickle.loads(pickle.dumps(Login(uri, None))).uri == stored


@pytest.mark.parametrize(
    "secret",
    [
        {"auth": ("me", SECRET)},
        {"http_headers": [("Authorization", f"Bearer {SECRET}")]},
        {"conninfo": f"user=me password={SECRET}"},
        {"dsn": f"PWD={SECRET};UID=me"},
    ],
)
def test_secret_within_an_option_is_left_out(secret):
    plain = {"options": "-c search_path=shop", "auth_plugin": "native", "hosts": ["a", "b"]}
    options = {"connect_args": plain | secret}
    stored = pickle.loads(pickle.dumps(Login("x://host/db", options)))
    assert stored.options == {"connect_args": plain}
    with pytest.raises(ValueError, match=r"^refused \*\*\*$"), hidden_in_errors(options):
        raise ValueError(f"refused {SECRET}")
