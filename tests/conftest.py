"""Makes each folder's shared modules importable, and serves S3 to the tests that ask."""

import logging
import signal
import sys
import uuid
from pathlib import Path

import pytest

sys.path += sorted({str(path.parent) for path in Path(__file__).parent.glob("*/*.py")})

# A shell starts background jobs with Ctrl-C ignored, and the tests of it would wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="module")
def s3_options():
    """The storage options for moto's S3 server, on loopback."""
    from moto.server import ThreadedMotoServer

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    with pytest.MonkeyPatch.context() as patch:
        # No client may look for credentials or a region anywhere else.
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("AWS_CONFIG_FILE", "/dev/null")
        patch.setenv("AWS_SHARED_CREDENTIALS_FILE", "/dev/null")
        patch.setenv("AWS_ACCESS_KEY_ID", "dummy")
        patch.setenv("AWS_SECRET_ACCESS_KEY", "dummy")
        patch.setenv("AWS_DEFAULT_REGION", "us-east-1")
        patch.setenv("NO_PROXY", "127.0.0.1")
        server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
        server.start()
        endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
        patch.setenv("AWS_ENDPOINT_URL", endpoint)
        yield {
            "aws_endpoint_url": endpoint,
            "aws_region": "us-east-1",
            "aws_access_key_id": "dummy",
            "aws_secret_access_key": "dummy/+secret",
            "aws_allow_http": True,
        }
        server.stop()


@pytest.fixture
def bucket(s3_options):
    import boto3

    resource = boto3.resource("s3", endpoint_url=s3_options["aws_endpoint_url"])
    return resource.create_bucket(Bucket=uuid.uuid4().hex)
