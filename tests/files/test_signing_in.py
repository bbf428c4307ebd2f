"""Signatures, held against other clients', and the ways in which AWS's tools find their keys.

Every service here, the instance's metadata too, is played by our own server on loopback.
"""

import base64
import hashlib
import hmac
import json
import re
from urllib.parse import parse_qsl

import pytest
from object_stores import AZURE_KEY, noise

import frazil as pl
from bench.remote.server import Answer

pytestmark = pytest.mark.once

ROW = pl.DataFrame({"n": [1]})
KEYS = {"AccessKeyId": "found", "SecretAccessKey": "dummy", "Expiration": "2099-01-01T00:00:00Z"}
ROLE = "arn:aws:iam::123456789012:role/reader"


def exercise(library, remote, options):
    """Every kind of request, on a key with awkward characters."""
    url = f"{remote.base}/a b+c/é~=&.parquet"
    rows = library.DataFrame(noise(500_000))
    how = {"storage_options": options, "credential_provider": None}
    rows.write_parquet(url, compression="uncompressed", **how)
    rows.head(1).write_parquet(url.replace("é", "z"), **how)
    remote.store.page_size = 1
    assert library.read_parquet(f"{remote.base}/a b+c/", **how).height == 500_001


def botocores_signature(request, url, secret, service):
    from botocore.auth import S3SigV4Auth
    from botocore.awsrequest import AWSRequest
    from botocore.credentials import Credentials

    given = request.headers["authorization"]
    names = re.search("SignedHeaders=([^,]*)", given)[1].split(";")
    assert {name for name in request.headers if name.startswith("x-amz-")} < set(names)
    sent = AWSRequest(request.method, url + request.target, {n: request.headers[n] for n in names})
    sent.context["timestamp"] = request.headers["x-amz-date"]
    signer = S3SigV4Auth(Credentials("id", secret), service, "us-east-1")
    return signer.signature(signer.string_to_sign(sent, signer.canonical_request(sent)), sent)


def test_s3s_signatures_are_botocores(remote):
    secret, key = "dummy/+" * 12, base64.b64encode(b"k" * 32).decode()
    more = {"aws_secret_access_key": secret, "token": "a/b=", "sse_customer_key_base64": key}
    exercise(pl, remote, remote.options | more)
    for request in remote.store.requests:
        expected = botocores_signature(request, remote.store.url, secret, "s3")
        assert request.headers["authorization"].endswith(f"Signature={expected}")
    digest = base64.b64encode(hashlib.md5(b"k" * 32).digest()).decode()
    assert request.headers["x-amz-server-side-encryption-customer-key-md5"] == digest


@pytest.mark.parametrize("remote", ["az"], indirect=True)
@pytest.mark.parametrize("name", ["polars", "frazil"])
def test_azures_signatures_pass_the_check_that_polars_do(remote, name):
    options = remote.options | {"allow_http": "true"}
    exercise(__import__(name), remote, options)
    for request in remote.store.requests:
        headers = {n: v for n, v in request.headers.items() if (n, v) != ("content-length", "0")}
        standard = "content-encoding content-language content-length content-md5 content-type date"
        standard += " if-modified-since if-match if-none-match if-unmodified-since range"
        lines = [request.method, *(headers.get(name, "") for name in standard.split())]
        lines += [f"{n}:{v}" for n, v in sorted(headers.items()) if n.startswith("x-ms-")]
        lines += ["/shop" + request.target.partition("?")[0]]
        lines += [f"{name}:{value}" for name, value in sorted(request.query.items())]
        signature = hmac.digest(base64.b64decode(AZURE_KEY), "\n".join(lines).encode(), "sha256")
        assert headers["authorization"] == f"SharedKey shop:{base64.b64encode(signature).decode()}"


@pytest.fixture
def signs_in(remote, monkeypatch):
    """Reads twice, and returns the requests for credentials."""
    remote.put("a.parquet", ROW)
    monkeypatch.setenv("AWS_ENDPOINT_URL", remote.store.url)
    keys = "".join(f"<{name}>{value}</{name}>" for name, value in KEYS.items())
    single = {"accessKeyId": "found", "secretAccessKey": "dummy", "expiration": 4070908800000}
    answers = {
        "": f"<Answer><Credentials>{keys}</Credentials></Answer>",
        "container": json.dumps(KEYS),
        "federation/credentials": json.dumps({"roleCredentials": single}),
        "latest/api/token": "session",
        "latest/meta-data/iam/security-credentials/": "reader\n",
        "latest/meta-data/iam/security-credentials/reader": json.dumps(KEYS),
    }
    remote.store.intercept = lambda r: r.name in answers and Answer(200, answers[r.name].encode())

    def read(**options):
        for _ in range(2):
            assert pl.read_parquet("s3://data/a.parquet", storage_options=options).equals(ROW)
            assert "Credential=found/" in remote.store.requests[-1].headers["authorization"]
        return [request for request in remote.store.requests if request.name in answers]

    return read


@pytest.mark.parametrize("way", ["option", "profile"])
def test_a_role(signs_in, remote, tmp_path, way):
    (tmp_path / "aws-config").write_text(
        "[profile base]\naws_access_key_id=id\naws_secret_access_key=dummy\n"
        f"[profile work]\nrole_arn={ROLE}\nsource_profile=base\nrole_session_name=night\n"
    )
    by_option = {"profile": "base", "role_arn": ROLE, "role_session_name": "night"}
    [asked] = signs_in(**by_option if way == "option" else {"profile": "work"})
    form = {"Action": "AssumeRole", "RoleArn": ROLE, "RoleSessionName": "night"}
    assert form.items() < dict(parse_qsl(asked.body.decode())).items()
    assert asked.headers["x-amz-content-sha256"] == hashlib.sha256(asked.body).hexdigest()
    expected = botocores_signature(asked, remote.store.url, "dummy", "sts")
    assert asked.headers["authorization"].endswith(expected)


def test_a_web_identity(signs_in, tmp_path, monkeypatch):
    (tmp_path / "token").write_text("identity\n")
    monkeypatch.setenv("AWS_WEB_IDENTITY_TOKEN_FILE", str(tmp_path / "token"))
    monkeypatch.setenv("AWS_ROLE_ARN", ROLE)
    [asked] = signs_in()
    assert b"WebIdentityToken=identity" in asked.body and "authorization" not in asked.headers


def test_a_process(signs_in, tmp_path):
    (tmp_path / "keys").write_text(json.dumps(KEYS | {"Version": 1}))
    (tmp_path / "aws-config").write_text(f"[default]\ncredential_process = cat {tmp_path}/keys\n")
    assert signs_in() == []


def test_single_sign_on(signs_in, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (cache := tmp_path / ".aws/sso/cache").mkdir(parents=True)
    (cache / f"{hashlib.sha1(b'shop').hexdigest()}.json").write_text('{"accessToken": "login"}')
    (tmp_path / "aws-config").write_text(
        "[default]\nsso_session=shop\nsso_account_id=1\nsso_role_name=reader\n"
        "[sso-session shop]\nsso_region=eu-west-2\n"
    )
    [asked] = signs_in()
    assert asked.query == {"account_id": "1", "role_name": "reader"}
    assert asked.headers["x-amz-sso_bearer_token"] == "login"


def test_a_container(signs_in, remote, monkeypatch):
    monkeypatch.setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", f"{remote.store.url}/container")
    monkeypatch.setenv("AWS_CONTAINER_AUTHORIZATION_TOKEN", "pod")
    assert [asked.headers["authorization"] for asked in signs_in()] == ["pod"]


def test_an_instance(signs_in, remote, monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", remote.store.url)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "false")
    tokens = [asked.headers.get("x-aws-ec2-metadata-token") for asked in signs_in()]
    assert tokens == [None, "session", "session"]


def test_without_keys_nothing_is_signed_and_a_missing_profile_is_named(remote):
    remote.put("a.parquet", ROW)
    assert remote.scan("a.parquet", storage_options=remote.place).collect().equals(ROW)
    assert "authorization" not in remote.store.requests[-1].headers
    with pytest.raises(ValueError, match="absent"):
        remote.scan("a.parquet", storage_options=remote.place | {"profile": "absent"}).collect()
