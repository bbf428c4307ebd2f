"""The benchmarks' loopback store, as each kind of URL reaches it."""

import base64
import io

import frazil as pl

AZURE_KEY = base64.b64encode(b"a dummy key").decode()
STORES = ["s3", "gs", "az"]


class Remote:
    """A bucket named "data"."""

    def __init__(self, store, scheme):
        self.store, self.scheme = store, scheme
        self.base = f"{store.url}/data" if scheme == "http" else f"{scheme}://data"
        self.place = {
            "s3": {"aws_endpoint_url": store.url, "aws_region": "us-east-1"},
            "gs": {"google_base_url": store.url},
            "az": {"azure_endpoint": store.url, "account_name": "shop"},
            "http": {},
        }[scheme] | {"retry_init_backoff_ms": 1}
        self.options = (
            self.place
            | {
                "s3": {"aws_access_key_id": "dummy", "aws_secret_access_key": "dummy"},
                "gs": {"bearer_token": "dummy"},
                "az": {"account_key": AZURE_KEY},
                "http": {},
            }[scheme]
        )

    def put(self, key, frame, file_format="parquet", **keywords):
        """Returns the object's size."""
        getattr(frame, f"write_{file_format}")(file := io.BytesIO(), **keywords)
        self.store.put(f"data/{key}", file.getvalue())
        return len(file.getvalue())

    def get(self, key):
        return self.store.objects[f"data/{key}"][0]

    def scan(self, key, file_format="parquet", **keywords):
        url = f"{self.base}/{key}" if isinstance(key, str) else [f"{self.base}/{k}" for k in key]
        return getattr(pl, f"scan_{file_format}")(
            url, **{"storage_options": self.options} | keywords
        )

    def requests_of(self, query):
        """Its result, and the requests that it made."""
        self.store.requests.clear()
        return query.collect(), list(self.store.requests)


def sent_bytes(requests):
    return sum(request.sent_bytes for request in requests)


def noise(rows, columns="abc"):
    """Ascending ids, and columns that do not compress."""
    ids = pl.int_range(rows)
    return pl.select(id=ids, **{name: ids.hash(ord(name)).cast(pl.Float64) for name in columns})
