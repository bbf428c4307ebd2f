"""Keys, passwords and tokens are in no error, plan, profile or pickle."""

import base64
import copy
import io
import pickle
import traceback

import fsspec
import pytest

import frazil as pl
from frazil.storage.secrets import completed, redacted

pytestmark = pytest.mark.once

SECRET = "dummy-secret"
BASIC = base64.b64encode(f"ann:{SECRET}".encode()).decode()
# What a URL has before its host and after its path, the storage options, and those for a stored plan.
WAYS = {
    "header": ("", "", {"headers": {"Authorization": f"Bearer {SECRET}"}}, None),
    "cookie": ("", "", {"client_kwargs": {"cookies": {"id": SECRET}}}, None),
    "params": ("", "", {"params": {"key": SECRET, "page": 1}}, {"params": {"key": SECRET}}),
    "token": ("", f"?format=csv&token={SECRET}", None, {"params": {"token": SECRET}}),
    "odd name": ("", f"?t={SECRET}", None, {"params": {"t": SECRET}}),
    "password": (f"ann:{SECRET}@", "", None, {"username": "ann", "password": SECRET}),
}


def all_of(error):
    """What a log or a debugger would show."""
    text = "".join(traceback.format_exception(error)).replace("SECRET", "")
    while error is not None:
        text += repr(error) + repr(vars(error))
        error = error.__cause__ or error.__context__
    return text


def has_secret(text):
    return SECRET in str(text) or BASIC in str(text)


@pytest.fixture(params=WAYS)
def guarded(request, web):
    """A URL that needs a secret, its options, and those for a stored plan."""
    user, query, options, later = WAYS[request.param]
    web.refuse = lambda sent: not has_secret((sent.path, sent.headers.items())) and 403
    return web.url.replace("//", f"//{user}") + f"/a.csv{query}", options, later or options


def test_plans_and_profiles(guarded):
    url, options, _ = guarded
    query = pl.scan_csv(url, storage_options=options, include_file_paths="path")
    result, profile = query.profile()
    assert result["n"].item() == copy.deepcopy(query).collect()["n"].item() == 1
    shown = query.explain(), repr(query), profile.rows(), result.rows()
    assert not has_secret((shown, query.serialize(), pickle.dumps(query)))


def test_the_path_of_a_workbook(web):
    pl.DataFrame({"n": [1]}).write_excel(file := io.BytesIO())
    web.content = file.getvalue()
    rows = pl.read_excel(f"{web.url}/a.xlsx?token={SECRET}", include_file_paths="path").rows()
    assert rows == [(1, f"{web.url}/a.xlsx?token=***")]


def test_a_stored_plan_runs_once_it_is_given_them(guarded):
    url, options, later = guarded
    stored = pl.scan_csv(url, storage_options=options).serialize()
    with pytest.raises(PermissionError):
        pl.LazyFrame.deserialize(stored, allow_functions=True).collect()
    again = pl.LazyFrame.deserialize(stored, allow_functions=True, storage_options=later)
    assert again.collect().item() == 1 and not has_secret(again.serialize())


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("sftp://ann:a/b@c@host/x@1", "sftp://ann:***@host/x@1"),
        ("https://token@host:8/a?sig=x&n=1&a-bare-token", "https://***@host:8/a?sig=***&n=1&***"),
        ("zip://a.csv::https://u:p@host/a?key=1", "zip://a.csv::https://***@host/a?key=***"),
        ("az://box/a?sv=2024-01-01&sig=x", "az://box/a?sv=2024-01-01&sig=***"),
        ("https://host/a#access_token=x&n=1", "https://host/a#access_token=***&n=1"),
        ("https://host/a?format=csv#token=x", "https://host/a?format=csv#token=***"),
        ("https://host/a#a-bare-token", "https://host/a#***"),
        ("az://box/a#sig=x", "az://box/a#sig=***"),
        ("sftp://ann:two words@host/x", "sftp://ann:***@host/x"),
        ("sftp://ann:p@ss/word@host/x", "sftp://ann:***@***/***@host/x"),
        ("sftp://ann:p@a.org/bob@b.org/x", "sftp://ann:***@a.org/bob@b.org/x"),
        ("sftp://ann:p@host/to=bob@b.org/x", "sftp://ann:***@host/to=bob@b.org/x"),
        ("HTTPS://token@host/a?a-bare-token", "HTTPS://***@host/a?***"),
        *((url, url) for url in ("https://host/a#top", "s3://bucket/report#2024-final.csv")),
        *((url, url) for url in ("abfs://box@shop/a?.csv", "http://[::1]:8/a@1", "http://h:8/a@1")),
    ],
)
def test_what_is_hidden_of_a_url(url, shown):
    assert redacted(url) == shown == redacted(shown)


def test_a_password_is_not_put_before_a_host_that_is_in_doubt():
    shown = redacted("sftp://ann:p@nas/bob@example.com/a.csv")
    assert completed(shown, {"password": "p"}) == (shown, {"password": "p"})


def test_a_stored_plan_runs_without_its_fragment(web):
    web.content = b"n\n1\n"
    scan = pl.scan_csv(f"{web.url}/a.csv#access_token={SECRET}")
    assert SECRET not in scan.explain() and not has_secret(stored := scan.serialize())
    assert pl.LazyFrame.deserialize(stored, allow_functions=True).collect().item() == 1


def test_an_endpoint_is_stored_without_its_fragment():
    options = {"endpoint_url": f"http://127.0.0.1:1/#token={SECRET}"}
    assert pl._core.public_options(options) == {"endpoint_url": "http://127.0.0.1:1/"}


def test_a_url_without_secrets_is_stored_whole(web):
    path = "/export?format=csv&gid=1234567890&from=2024-01-01"
    assert pickle.loads(pickle.dumps(pl.scan_csv(web.url + path))).collect().item() == 1
    assert web.requests[-1].path == path


@pytest.mark.parametrize("fault", [404, 503, "on reading", "no server", "damaged", "upload"])
def test_errors(web, guarded, fault):
    url, options, _ = guarded
    options = (options or {}) | {"retry_init_backoff_ms": 1}
    web.refuse = lambda sent: {404: 404, 503: 503, "on reading": sent.command == "GET" and 500}.get(
        fault
    )
    if fault == "no server":
        web.shutdown(), web.server_close()
    with pytest.raises((OSError, pl.exceptions.ComputeError)) as caught:
        if fault == "upload":
            pl.DataFrame({"n": [1]}).write_csv(url, storage_options=options)
        pl.read_parquet(url, storage_options=options)
    assert not has_secret(all_of(caught.value))
    assert not isinstance(fault, int) or str(fault) in str(caught.value)


def test_another_file_systems_errors_and_options():
    class Vault(fsspec.AbstractFileSystem):
        protocol = "vault"

        def info(self, path, **_):
            raise RuntimeError(f"refused {self.storage_options}")

    fsspec.register_implementation("vault", Vault, clobber=True)
    options = {"account_name": "shop", "anything": SECRET, "nested": {"sas": [SECRET]}}
    query = pl.scan_csv("vault://a.csv", storage_options=options)
    with pytest.raises(OSError, match="refused.*shop") as caught:
        query.collect()
    assert not has_secret((all_of(caught.value), query.serialize()))
    assert b"shop" in query.serialize()


@pytest.mark.parametrize("keywords", [{}, {"with_column_names": lambda names: names}])
def test_the_keys_of_s3(web, s3_options, keywords):
    web.refuse = lambda sent: "=given/" not in sent.headers["Authorization"] and 403
    keys = {"AWS_ACCESS_KEY_ID": "given", "secret_access_key": SECRET, "token": SECRET}
    options = keys | {"endpoint_url": web.url, "aws_region": "eu-west-2"}
    query = pl.scan_csv("s3://data/a.csv", storage_options=options, **keywords)
    assert not has_secret((query.explain(), query.serialize(), pickle.dumps(query)))
    with pytest.raises(OSError, match="ACCESS_DENIED"):
        pickle.loads(pickle.dumps(query)).collect()
    keys |= {"password": "for another scan", "headers": {}}
    again = pl.LazyFrame.deserialize(query.serialize(), allow_functions=True, storage_options=keys)
    assert again.collect().item() == 1
    assert "/eu-west-2/" in web.requests[-1].headers["Authorization"]


def test_passwords_in_the_urls_of_s3():
    options = {"proxy_url": f"http://ann:{SECRET}@127.0.0.1:1"}
    assert not has_secret(pl.scan_csv("s3://data/a", storage_options=options).serialize())
    query = pl.scan_csv(f"s3://key:{SECRET}/x@data/a")
    for use in (query.serialize, query.explain):
        with pytest.raises(ValueError, match="storage_options") as caught:
            use()
        assert not has_secret(caught.value)


def test_a_sink_that_waits_for_a_cluster():
    sink = pl.LazyFrame({"n": [1]}).sink_csv(
        "s3://data/a", storage_options={"aws_secret_access_key": SECRET}, engine="ray", lazy=True
    )
    assert not has_secret(sink.serialize())
