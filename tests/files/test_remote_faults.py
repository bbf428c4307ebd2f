"""Stores that throttle, break connections, stall, redirect and change their objects."""

import collections
import dataclasses
import datetime
import gzip
import ipaddress
import os
import signal
import ssl
import threading
import time

import pytest
from object_stores import STORES, Remote, noise

import frazil as pl
from bench.remote.server import Answer, error, serving
from frazil.testing import assert_frame_equal

pytestmark = pytest.mark.once
everywhere = pytest.mark.parametrize("remote", [*STORES, "http"], indirect=True)

ROWS = noise(100_000)


def spoil_first_attempts(store, spoil, count=2):
    attempts = collections.Counter()

    def intercept(request):
        asked = request.headers.get("range"), request.headers.get("x-ms-range")
        attempts[key := (request.method, request.target, asked)] += 1
        return spoil(request) if attempts[key] <= count else None

    store.intercept = intercept


def cut(store, request, part):
    answer = store.answer(request)
    return dataclasses.replace(answer, cut_after=int(len(answer.body) * part))


@everywhere
@pytest.mark.parametrize("fault", [503, 429, 500, "no answer", "half an answer"])
def test_requests_are_repeated(remote, fault):
    for file_format in ("parquet", "csv"):
        remote.put(f"{file_format}/a.x", ROWS, file_format)
    spoil_first_attempts(
        remote.store,
        lambda request: (
            error(fault, "SlowDown")
            if isinstance(fault, int)
            else cut(remote.store, request, 0 if fault == "no answer" else 0.5)
        ),
    )
    assert_frame_equal(remote.scan("parquet/a.x").collect(), ROWS)
    assert_frame_equal(
        remote.scan(f"csv/{'a.x' * (remote.scheme == 'http')}", "csv").collect(), ROWS
    )


def test_pauses_grow_and_retries_end(remote):
    times = []
    remote.store.intercept = lambda _: times.append(time.monotonic()) or error(503, "SlowDown")
    options = remote.options | {"max_retries": 3, "retry_init_backoff_ms": 20}
    with pytest.raises(OSError, match=r"a.parquet.*503 \(SlowDown\), after 4 attempts"):
        remote.scan("a.parquet", storage_options=options).collect()
    assert len(times) == 4 and times[3] - times[2] >= 0.04


def test_a_store_that_takes_few_requests_at_once(remote):
    for n in range(200):
        remote.put(f"t/{n:03}.parquet", pl.DataFrame({"n": [n]}))
    places = threading.Semaphore(8)

    def intercept(_):
        if not places.acquire(blocking=False):
            return error(503, "SlowDown")
        time.sleep(0.005)
        return places.release()

    remote.store.intercept = intercept
    options = remote.options | {"retry_init_backoff_ms": 20}
    assert remote.scan("t/", storage_options=options).collect()["n"].to_list() == list(range(200))


@everywhere
@pytest.mark.parametrize("file_format", ["parquet", "ipc", "csv"])
@pytest.mark.parametrize("change", ["replace", "remove"])
def test_an_object_that_changes_is_never_mixed(remote, file_format, change):
    remote.put("a.x", ROWS, file_format)
    store = remote.store

    def intercept(request):
        answer, store.intercept = store.answer(request), lambda _: None
        if change == "replace":
            store.put("data/a.x", remote.get("a.x"))
        else:
            del store.objects["data/a.x"]
        return answer

    store.intercept = intercept
    with pytest.raises(OSError, match="changed while"):
        remote.scan("a.x", file_format).collect()


@pytest.fixture
def stall(store):
    """Leaves the requests that a test picks unanswered, and notes when the first came."""
    ended, began = threading.Event(), threading.Event()

    def start(is_stalled):
        store.intercept = lambda request: is_stalled(request) and (began.set(), ended.wait())[0]
        return began

    yield start
    ended.set()


def ask_stalled(remote, stall, wait):
    """Something to run with a `timeout`, and the event of its first stalled request."""
    if wait == "listing":
        return remote.scan("t/").collect, stall(lambda _: True)
    if wait == "upload":
        rows = pl.select(v=pl.repeat("x" * 1023, 11 << 10)).lazy()
        began = stall(lambda request: "uploadId" in request.query)
        return lambda **how: rows.sink_csv(
            f"{remote.base}/a", storage_options=remote.options, **how
        ), began
    if wait == "gzip":
        remote.store.put("data/a.x", gzip.compress(noise(300_000).write_csv().encode(), 1))
    else:
        remote.put("a.x", noise(300_000), wait)
    query = remote.scan("a.x", "csv" if wait == "gzip" else wait).max()
    query.collect_schema()
    # What opens the file is short, or lies at its start.
    return query.collect, stall(
        lambda request: (
            (ends := request.headers.get("range", "=0-0").partition("=")[2].split("-"))[0]
            and int(ends[1]) - int(ends[0]) > 500_000
            and int(ends[1]) > 3_000_000
        )
    )


@pytest.mark.parametrize("wait", ["listing", "parquet", "ipc", "csv", "gzip", "upload"])
def test_ctrl_c_ends_any_wait(remote, stall, wait):
    run, began = ask_stalled(remote, stall, wait)

    def interrupt():
        began.wait()
        time.sleep(0.1)
        sent.append(time.monotonic())
        os.kill(os.getpid(), signal.SIGINT)

    sent = []
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        run()
    # The store would never answer. The margin is for a busy machine.
    assert time.monotonic() - sent[0] < 2


@pytest.mark.parametrize("wait", ["listing", "parquet", "upload"])
@pytest.mark.parametrize("threads", [1, 2])
def test_a_timeout_ends_any_wait(remote, stall, wait, threads):
    run, _ = ask_stalled(remote, stall, wait)
    start = time.monotonic()
    with pytest.raises(pl.exceptions.QueryTimeoutError):
        run(timeout=0.2, n_threads=threads)
    assert time.monotonic() - start < 2


def test_a_stalled_request_is_given_up_and_repeated(remote, stall):
    remote.put("a.parquet", ROWS.head(1))
    stall(lambda _: len(remote.store.requests) == 1)
    options = remote.options | {"timeout": "100ms"}
    assert remote.scan("a.parquet", storage_options=options).collect().height == 1


def test_forks_and_exit_while_requests_run(remote, run_child):
    remote.put("a.parquet", ROWS)
    remote.store.latency = 0.002
    assert (
        run_child(f"""
        import os, sys, threading
        query = pl.scan_parquet("s3://data/a.parquet", storage_options={remote.options}).max()
        expected = query.collect()
        def repeat():
            while True:
                query.collect()
        threading.Thread(target=repeat, daemon=True).start()
        for _ in range(3):
            if (child := os.fork()) == 0:
                sys.exit(0 if query.collect(timeout=20).equals(expected) else 1)
            print(os.waitpid(child, 0)[1], end="", flush=True)
    """)
        == "000"
    )


@pytest.mark.parametrize("more", [{}, {"ssl": False}], ids=["engine", "aiohttp"])
def test_secrets_do_not_follow_a_redirect_to_another_host(store, more):
    headers = {"Authorization": "Bearer dummy", "X-Api-Key": "dummy"}
    with serving() as other:
        Remote(other, "http").put("a.parquet", ROWS)
        store.intercept = lambda sent: Answer(
            302, headers={"Location": f"{other.url}/data/a.parquet" if sent.name == "b" else "/b"}
        )
        options = {"headers": headers, "client_kwargs": {"cookies": {"id": "dummy"}}} | more
        assert_frame_equal(pl.read_parquet(f"{store.url}/a", storage_options=options), ROWS)
    assert all(str(sent.headers).count("dummy") == 3 for sent in store.requests)
    assert not any("dummy" in str(sent) for sent in other.requests)


@pytest.mark.parametrize("remote", STORES, indirect=True)
def test_a_stores_redirect_is_not_followed(remote):
    with serving() as other:
        remote.store.intercept = lambda _: Answer(307, headers={"Location": f"{other.url}/a"})
        with pytest.raises(OSError, match="307"):
            remote.scan("a.parquet").collect()
    assert other.requests == []


def test_a_bucket_in_another_region(remote):
    remote.put("a.parquet", ROWS)
    moved = Answer(301, headers={"x-amz-bucket-region": "eu-north-1"})
    remote.store.intercept = lambda r: "/eu-north-1/" not in r.headers["authorization"] and moved
    for _ in range(2):
        assert remote.scan("a.parquet").collect().equals(ROWS)
    assert sum("/us-east-1/" in r.headers["authorization"] for r in remote.store.requests) == 1


def test_a_place_that_a_redirect_gave_may_expire(store):
    Remote(store, "http").put("a.parquet", ROWS)
    tickets = [0]

    def intercept(request):
        if request.name == "start":
            return Answer(302, headers={"Location": f"/data/a.parquet?ticket={tickets[0]}"})
        is_valid, tickets[0] = int(request.query["ticket"]) == tickets[0], 1
        return None if is_valid else Answer(403)

    store.intercept = intercept
    assert pl.read_parquet(f"{store.url}/start").equals(ROWS)


def test_a_web_server_that_packs_its_answer(store):
    Remote(store, "http").put("a", ROWS)
    packed = gzip.compress(store.objects["data/a"][0], 1)
    store.intercept = lambda _: Answer(200, packed, {"Content-Encoding": "gzip", "ETag": '"a"'})
    assert pl.read_parquet(f"{store.url}/data/a").equals(ROWS)


def test_certificates_are_checked(tmp_path, monkeypatch):
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=test")
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(1)
    host = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    pem = serialization.Encoding.PEM
    (path := tmp_path / "pem").write_bytes(
        builder.add_extension(host, False).sign(key, hashes.SHA256()).public_bytes(pem)
        + key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    with serving(wrap=lambda plain: context.wrap_socket(plain, server_side=True)) as store:
        remote = Remote(store, "http")
        remote.put("a", ROWS)
        with pytest.raises(OSError, match="certificate"):
            remote.scan("a").collect()
        careless = {"allow_invalid_certificates": True}
        assert remote.scan("a", storage_options=careless).collect().equals(ROWS)
        monkeypatch.setenv("SSL_CERT_FILE", str(path))
        assert remote.scan("a").collect().equals(ROWS)
