"""Storage options between the engine's names and those of `deltalake` and PyIceberg."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from frazil import _core
from frazil.storage.files import is_engines_own

# These tell deltalake how to lock, commit and retry.
_ONLY_FOR_DELTALAKE = re.compile(
    r"unsafe_rename|locking_provider|dynamo|force_credential_load|concurrency_limit|_seconds$"
    r"|internal_server_error_retries|ec2_metadata|^backoff_config\.|^retry_timeout$"
)
_FROM_DELTALAKE = {
    "aws_iam_role_arn": "aws_role_arn",
    "aws_s3_assume_role_arn": "aws_role_arn",
    "aws_iam_role_session_name": "aws_role_session_name",
    "aws_s3_role_session_name": "aws_role_session_name",
}
# Where two of PyIceberg's properties give one option, the first that is set counts.
_FROM_PYICEBERG = {
    "s3.endpoint": "aws_endpoint_url",
    "s3.region": "aws_region",
    "s3.access-key-id": "aws_access_key_id",
    "s3.secret-access-key": "aws_secret_access_key",
    "s3.session-token": "aws_session_token",
    "s3.profile-name": "aws_profile",
    "s3.role-arn": "aws_role_arn",
    "s3.role-session-name": "aws_role_session_name",
    "s3.anonymous": "aws_skip_signature",
    "s3.force-virtual-addressing": "aws_virtual_hosted_style_request",
    "s3.proxy-uri": "aws_proxy_url",
    "client.region": "aws_region",
    "client.access-key-id": "aws_access_key_id",
    "client.secret-access-key": "aws_secret_access_key",
    "client.session-token": "aws_session_token",
    "client.profile-name": "aws_profile",
    "client.role-arn": "aws_role_arn",
    "client.role-session-name": "aws_role_session_name",
    "gcs.oauth2.token": "google_bearer_token",
    "gcs.service.host": "google_base_url",
    "adls.account-name": "azure_storage_account_name",
    "adls.account-key": "azure_storage_account_key",
    "adls.account-host": "azure_storage_account_host",
    "adls.connection-string": "azure_storage_connection_string",
    "adls.sas-token": "azure_storage_sas_key",
    "adls.tenant-id": "azure_storage_tenant_id",
    "adls.client-id": "azure_storage_client_id",
    "adls.client-secret": "azure_storage_client_secret",
    "adls.token": "azure_storage_token",
    "adls.anon": "azure_skip_signature",
}
# The engine's shorter names, where they can be no property of a catalog.
_FULL_NAMES = {
    "aws_endpoint": "aws_endpoint_url", "endpoint_url": "aws_endpoint_url", "region": "aws_region",
    "access_key_id": "aws_access_key_id", "secret_access_key": "aws_secret_access_key",
    "session_token": "aws_session_token", "aws_default_region": "aws_region",
    "account_name": "azure_storage_account_name", "account_key": "azure_storage_account_key",
    "sas_token": "azure_storage_sas_key",
}  # fmt: skip
_ENGINE_PREFIXES = ("aws_", "google_", "azure_")
# With any of these, only PyIceberg knows how to reach the files.
_ONLY_FOR_PYICEBERG = (
    "s3.signer", "adls.credential", "adls.blob-storage-authority", "adls.dfs-storage-authority",
    "gcs.requester-pays", "DEFAULT_SCHEME",
)  # fmt: skip


def from_deltalake(options: Mapping[str, Any] | None) -> dict[str, Any]:
    """The engine's options, from those of a `DeltaTable`."""
    named = {name.lower(): value for name, value in (options or {}).items()}
    if style := named.pop("aws_s3_addressing_style", None):
        named.setdefault("aws_virtual_hosted_style_request", style.lower() == "virtual")
    return {
        _FROM_DELTALAKE.get(name, name): value
        for name, value in named.items()
        if not _ONLY_FOR_DELTALAKE.search(name)
    }


def engine_reaches(url: str, options: Mapping[str, Any]) -> bool:
    """Whether the engine has a file system for that place, which takes these options of its own."""
    if _core.is_local_path(url):
        return True
    return is_engines_own(url, options) and _core.takes_options(url, dict.fromkeys(options, ""))


def engine_writes(url: str, options: Mapping[str, Any]) -> bool:
    """As `engine_reaches`, for new files."""
    return to_read(options) == options and engine_reaches(url, options)


def to_read(options: Mapping[str, Any]) -> dict[str, Any]:
    """Without those that ask S3 to encrypt what is written with keys of its own."""
    return {
        name: value
        for name, value in options.items()
        if not name.endswith(("sse_kms_key_id", "sse_bucket_key_enabled"))
        and not (name.endswith("server_side_encryption") and str(value).startswith("aws:kms"))
    }


def from_pyiceberg(location: str, properties: Mapping[str, Any]) -> dict[str, Any]:
    """The engine's options for a table there, from the properties of its `FileIO`.

    They are those of every store, since a table's files may lie anywhere.
    """
    named = {name.lower(): value for name, value in properties.items()}
    options = {name: value for name, value in named.items() if name.startswith(_ENGINE_PREFIXES)}
    for name, own in reversed(_FROM_PYICEBERG.items()):
        if properties.get(name) is not None:
            options[own] = properties[name]
    # A catalog hands out a token for each account.
    account = location.partition("@")[2].partition("/")[0]
    if token := properties.get(f"adls.sas-token.{account}"):
        options["azure_storage_sas_key"] = token
    return options


def for_pyiceberg(options: Mapping[str, Any] | None) -> dict[str, Any]:
    """A user's options, where those with the engine's names also have PyIceberg's."""
    given = dict(options or {})
    named = {_FULL_NAMES.get(name.lower(), name.lower()): value for name, value in given.items()}
    return {
        name: named[own]
        for name, own in _FROM_PYICEBERG.items()
        if named.get(own) is not None and not name.startswith("client.")
    } | given


def needs_pyiceberg(properties: Mapping[str, Any]) -> bool:
    """Whether these properties reach the files in a way that the engine lacks."""
    own_io = not properties.get("py-io-impl", "pyiceberg.").startswith("pyiceberg.")
    return own_io or any(properties.get(name) for name in _ONLY_FOR_PYICEBERG)
