"""Credential providers, with functions of our own and a store on loopback."""

import gc
import itertools
import json
import pickle
import re
import time
import types
import weakref

import pytest
from object_stores import STORES, noise
from test_secrets import all_of

import frazil as pl
from bench.remote.server import Answer, error
from frazil.storage.secrets import SentOptions

pytestmark = pytest.mark.once
on_stores = pytest.mark.parametrize("remote", STORES, indirect=True)

ROW = pl.DataFrame({"n": [1]})


def keys_for(remote, secret):
    if remote.scheme != "s3":
        return {"bearer_token": secret}
    return {"aws_access_key_id": "id", "aws_secret_access_key": secret, "aws_session_token": secret}


def secret_of(request):
    headers = request.headers
    return headers.get("x-amz-security-token") or headers.get("authorization", "").split(" ")[-1]


def scan(remote, key="a.parquet", **keywords):
    return remote.scan(key, storage_options=remote.place, **keywords)


@on_stores
def test_a_function_signs_scans_and_sinks_and_is_asked_once(remote):
    calls = []
    provider = lambda: (calls.append(1) or keys_for(remote, "dummy"), None)  # noqa: E731
    how = {"storage_options": remote.place, "credential_provider": provider}
    ROW.write_parquet(f"{remote.base}/a.parquet", **how)
    target = pl.PartitionBy(f"{remote.base}/t", key="n", mode="append", commit_id="x")
    later = ROW.lazy().sink_parquet(target, lazy=True, **how)
    query = scan(remote, credential_provider=provider)
    gc.collect()
    later.collect()
    assert query.collect().equals(query.collect()) and len(calls) == 3
    assert {secret_of(request) for request in remote.store.requests} == {"dummy"}


@on_stores
@pytest.mark.parametrize("tells_expiry", [True, False])
def test_credentials_are_renewed_during_a_query(remote, tells_expiry):
    for n in range(12):
        remote.put(f"t/{n:02}.parquet", rows := noise(100_000))
    numbers, issued = itertools.count(), {}

    def provider():
        issued[secret := f"token-{next(numbers)}"] = expiry = time.time() + 0.2
        return keys_for(remote, secret), expiry if tells_expiry else None

    def slowly(column):
        time.sleep(len(column) / 2e6)
        return column

    expired = error(400, "ExpiredToken") if remote.scheme == "s3" else Answer(401)
    remote.store.intercept = lambda request: time.time() > issued[secret_of(request)] and expired
    query = scan(remote, "t/", credential_provider=provider)
    query = query.with_columns(pl.col("id").map_batches(slowly, pl.Int64, is_elementwise=True))
    assert query.max().collect(memory_limit="40MB", n_threads=1).equals(rows.max())
    assert 1 < len(issued) < 40


def test_keys_that_stay_refused_are_an_error_without_them(remote):
    echo = Answer(403, b"<Error><Code>InvalidToken</Code><Message>dummy-secret</Message></Error>")
    remote.store.intercept = lambda _: echo
    keys = keys_for(remote, "dummy-" + "secret")
    query = scan(remote, credential_provider=lambda: (keys, None))
    with pytest.raises(PermissionError, match="InvalidToken") as caught:
        query.collect()
    assert "dummy-secret" not in all_of(caught.value) and len(remote.store.requests) == 1


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        ({"aws_access_key_id": "dummy-secret"}, TypeError),
        (({"aws_access_key_id": b"dummy-secret"}, None), TypeError),
        (({"aws_access_key_id": "id"}, "dummy-secret"), TypeError),
        (({"bearer_token": "dummy-secret"}, None), ValueError),
        (({"aws_access_key_id": "id\r\nX: dummy-secret", "secret_access_key": "a"}, 0), ValueError),
    ],
)
def test_a_bad_answer_is_named_but_not_shown(remote, answer, kind):
    with pytest.raises(kind, match="credential") as caught:
        scan(remote, credential_provider=lambda: answer).collect()
    assert "dummy-secret" not in all_of(caught.value) and remote.store.requests == []


def test_a_providers_own_error_reaches_the_caller(remote):
    remote.put("a.parquet", ROW)
    answers = [(keys_for(remote, "dummy"), None)]
    query = scan(remote, credential_provider=answers.pop)
    assert query.collect().equals(ROW)
    with pytest.raises(IndexError):
        scan(remote, credential_provider=answers.pop).collect()
    with pytest.raises(TypeError, match="credential_provider"):
        scan(remote, credential_provider="mine")
    with pytest.raises(NotImplementedError, match="credential_provider"):
        pl.scan_csv("memory://a.csv", credential_provider=answers.pop)


@on_stores
@pytest.mark.parametrize("keywords", [{}, {"with_column_names": lambda names: names}])
def test_a_stored_plan_holds_no_provider(remote, keywords):
    remote.put("a.csv", ROW, "csv")
    keys = keys_for(remote, "dummy-secret")
    how = {"file_format": "csv", "credential_provider": lambda: (keys, None)}
    query = scan(remote, "a.csv", **how, **keywords)
    assert query.collect().equals(ROW)
    assert "dummy-secret" not in str((query.explain(), query.serialize(), pickle.dumps(query)))
    with pl.Config(default_credential_provider=lambda: (keys_for(remote, "other"), None)):
        assert pickle.loads(pickle.dumps(query)).collect().equals(ROW)
    assert secret_of(remote.store.requests[-1]) == "other"


def test_a_provider_goes_to_a_clusters_tasks_and_with_its_last_query(remote):
    import cloudpickle

    from frazil.storage.files import for_engine

    remote.put("a.parquet", ROW)
    keys = keys_for(remote, "dummy")
    provider = lambda: (keys, None)  # noqa: E731
    sent = cloudpickle.dumps(SentOptions(for_engine(remote.place, provider)))
    query, alive = scan(remote, credential_provider=provider), weakref.ref(provider)
    del provider
    assert query.collect().equals(ROW) and alive()
    del query
    assert not alive()
    assert remote.scan("a.parquet", storage_options=pickle.loads(sent)).collect().equals(ROW)
    assert secret_of(remote.store.requests[-1]) == "dummy"


def test_the_default_provider(remote):
    class Mine(pl.CredentialProvider):
        def __call__(self):
            return keys_for(remote, "default"), None

    def signer(query):
        query.collect()
        return remote.store.requests[-1].headers.get("x-amz-security-token")

    remote.put("a.parquet", ROW)
    with pl.Config(default_credential_provider=Mine()):
        made_within = scan(remote)
        assert signer(scan(remote, credential_provider=None)) is None
        assert signer(remote.scan("a.parquet")) is None
        assert "provider" not in pl.Config.save() + str(pl.Config.state())
    assert signer(made_within) == "default" and signer(scan(remote)) is None


@pytest.mark.parametrize("remote", ["az"], indirect=True)
def test_azures_provider(remote):
    class Credential:
        def get_token(self, *scopes, **keywords):
            asked.append((scopes, keywords))
            return types.SimpleNamespace(token=f"t{len(asked)}", expires_on=time.time() + 3600)

    asked = []
    remote.put("a.parquet", ROW)
    provider = pl.CredentialProviderAzure(credential=Credential(), tenant_id="shop")
    for _ in range(2):
        assert scan(remote, credential_provider=provider).collect().equals(ROW)
    assert asked == [(("https://storage.azure.com/.default",), {"tenant_id": "shop"})]
    remote.store.intercept = lambda request: secret_of(request) == "t1" and Answer(401)
    assert scan(remote, credential_provider=provider).collect().equals(ROW)
    provider.credential = None
    assert b"t2" not in pickle.dumps(provider)


@pytest.mark.parametrize("remote", ["az"], indirect=True)
def test_an_azure_service_principal(remote):
    remote.put("a.parquet", ROW)
    token = Answer(200, json.dumps({"access_token": "granted", "expires_in": 3599}).encode())
    remote.store.intercept = lambda request: request.name == "shop/oauth2/v2.0/token" and token
    login = {"tenant_id": "shop", "client_id": "me", "client_secret": "a b"}
    options = remote.place | login | {"authority_host": remote.store.url}
    assert remote.scan("a.parquet", storage_options=options).collect().equals(ROW)
    first, last = remote.store.requests
    assert b"client_secret=a%20b" in first.body and secret_of(last) == "granted"


@pytest.mark.parametrize("remote", ["gs"], indirect=True)
def test_googles_provider_and_the_key_file_of_gcsfs(remote, tmp_path, monkeypatch):
    from cryptography.hazmat.primitives import serialization
    from cryptography.hazmat.primitives.asymmetric import rsa

    pytest.importorskip("google.auth")
    pem = rsa.generate_private_key(65537, 2048).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    key = {"type": "service_account", "client_email": "me@example.org", "project_id": "shop"}
    key |= {"private_key": pem.decode(), "token_uri": f"{remote.store.url}/token"}
    (path := tmp_path / "key.json").write_text(json.dumps(key))
    # With this file Google's library looks no further, and all that it sends goes to our server.
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(path))
    monkeypatch.setenv("HTTPS_PROXY", remote.store.url)
    remote.put("a.parquet", ROW)
    token = Answer(200, json.dumps({"access_token": "granted", "expires_in": 3599}).encode())
    remote.store.intercept = lambda request: request.name == "token" and token
    for keywords in (
        {"credential_provider": pl.CredentialProviderGCP(), "storage_options": remote.place},
        {"storage_options": remote.place | {"token": str(path)}},
        {"storage_options": remote.place | {"google_service_account_key": json.dumps(key)}},
        {"storage_options": remote.place},
    ):
        assert remote.scan("a.parquet", **keywords).collect().equals(ROW)
        assert secret_of(remote.store.requests[-1]) == "granted"


def test_amazons_provider(remote, tmp_path, monkeypatch):
    (tmp_path / "aws-credentials").write_text(
        "[work]\naws_access_key_id = worker\naws_secret_access_key = dummy\n"
    )
    monkeypatch.setenv("AWS_ENDPOINT_URL", remote.store.url)
    remote.put("a.parquet", ROW)
    keys = "<AccessKeyId>role</AccessKeyId><SecretAccessKey>a</SecretAccessKey>"
    keys += "<SessionToken>b</SessionToken><Expiration>2099-01-01T00:00:00Z</Expiration>"
    body = f"<R><AssumeRoleResult><Credentials>{keys}</Credentials></AssumeRoleResult></R>"
    remote.store.intercept = lambda request: request.method == "POST" and Answer(200, body.encode())
    role = {"RoleArn": "arn:aws:iam::123456789012:role/reader", "RoleSessionName": "night"}
    for more, signer in [({}, "worker"), ({"assume_role": role}, "role")]:
        provider = pl.CredentialProviderAWS(profile_name="work", region_name="us-east-1", **more)
        assert scan(remote, credential_provider=provider).collect().equals(ROW)
        assert re.search(f"={signer}/", remote.store.requests[-1].headers["authorization"])
    assert provider()[1] == 4070908800
    with pytest.raises(pl.CredentialProviderAWS.EmptyCredentialError):
        pl.CredentialProviderAWS()()
