"""Credential providers: functions that give an object store's keys, and say when those expire."""

from __future__ import annotations

import abc
import functools
import importlib.util
import json
import os
import time
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any, Literal, TypeAlias

from frazil import _core
from frazil._extras import require

CredentialProviderFunctionReturn: TypeAlias = tuple[dict[str, str], int | None]
CredentialProviderFunction: TypeAlias = Callable[[], CredentialProviderFunctionReturn]
ProviderChoice: TypeAlias = CredentialProviderFunction | Literal["auto"] | None

# As the engine does, a provider renews its keys this long before they expire.
_MARGIN_SECONDS = 300
# Looking for a machine's identity takes seconds where it has none.
_SECONDS_WITHOUT_IDENTITY = 600
_GOOGLE_SCOPES = ["https://www.googleapis.com/auth/cloud-platform"]
_AZURE_SCOPES = ["https://storage.azure.com/.default"]
# The other names under which Polars takes a provider's keys.
_KEY_NAMES = {
    "access_key_id": "aws_access_key_id", "secret_access_key": "aws_secret_access_key",
    "session_token": "aws_session_token", "aws_token": "aws_session_token",
    "azure_storage_account_key": "account_key", "sas_key": "sas_token",
}  # fmt: skip

# What `Config.set_default_credential_provider` was given.
default: ProviderChoice = "auto"


class CredentialProvider(abc.ABC):
    """A base for classes that give credentials. A plain function serves as well."""

    @abc.abstractmethod
    def __call__(self) -> CredentialProviderFunctionReturn:
        """The keys, and when they expire in seconds since 1970; None for never."""


class _CachingProvider(CredentialProvider):
    """Keeps its keys until shortly before they expire. It pickles without them."""

    _cached: tuple[CredentialProviderFunctionReturn, float] | None = None

    def __call__(self) -> CredentialProviderFunctionReturn:
        cached = self._cached
        if cached is None or time.time() >= cached[1]:
            _, expiry = answer = self.retrieve_credentials_impl()
            ends = float("inf") if expiry is None else expiry
            cached = self._cached = answer, ends - min(_MARGIN_SECONDS, (ends - time.time()) / 2)
        return dict(cached[0][0]), cached[0][1]

    @abc.abstractmethod
    def retrieve_credentials_impl(self) -> CredentialProviderFunctionReturn:
        """Fresh credentials, whatever is kept."""

    def clear_cached_credentials(self) -> None:
        """Have the next call ask anew."""
        self._cached = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_cached": None}


def _seconds(instant: datetime | None) -> int | None:
    """Google's library gives its times in UTC, without a zone."""
    return int(instant.replace(tzinfo=instant.tzinfo or UTC).timestamp()) if instant else None


class CredentialProviderAWS(_CachingProvider):
    """Keys from boto3: those of a profile, or of a role that `assume_role` describes to STS."""

    class EmptyCredentialError(Exception):
        """boto3 found no credentials."""

    def __init__(
        self,
        *,
        profile_name: str | None = None,
        region_name: str | None = None,
        assume_role: Mapping[str, Any] | None = None,
    ) -> None:
        require("boto3", "aws")
        self.profile_name = profile_name
        self.region_name = region_name
        self.assume_role = assume_role

    def retrieve_credentials_impl(self) -> CredentialProviderFunctionReturn:
        """Sign in with a new session."""
        session = require("boto3", "aws").Session(
            profile_name=self.profile_name, region_name=self.region_name
        )
        if self.assume_role is not None:
            role = session.client("sts").assume_role(**self.assume_role)["Credentials"]
            values = [role[name] for name in ("AccessKeyId", "SecretAccessKey", "SessionToken")]
            expiry = role["Expiration"]
        elif (found := session.get_credentials()) is not None:
            frozen = found.get_frozen_credentials()
            values = [frozen.access_key, frozen.secret_key, frozen.token]
            # botocore has no public way to tell it.
            expiry = getattr(found, "_expiry_time", None)
        else:
            raise self.EmptyCredentialError("boto3 found no AWS credentials")
        names = ("aws_access_key_id", "aws_secret_access_key", "aws_session_token")
        return {n: v for n, v in zip(names, values, strict=True) if v}, _seconds(expiry)


class CredentialProviderAzure(_CachingProvider):
    """Tokens from `credential.get_token`, by default that of `DefaultAzureCredential`."""

    def __init__(
        self,
        *,
        scopes: list[str] | None = None,
        tenant_id: str | None = None,
        credential: Any | None = None,
    ) -> None:
        if credential is None:
            require("azure.identity", "azure")
        elif not hasattr(credential, "get_token"):
            raise ValueError("`credential` must have a method `get_token`")
        self.scopes = _AZURE_SCOPES if scopes is None else scopes
        self.tenant_id = tenant_id
        self.credential = credential

    def retrieve_credentials_impl(self) -> CredentialProviderFunctionReturn:
        """Ask the credential for a token."""
        credential = self.credential or require("azure.identity", "azure").DefaultAzureCredential()
        tenant = {} if self.tenant_id is None else {"tenant_id": self.tenant_id}
        token = credential.get_token(*self.scopes, **tenant)
        return {"bearer_token": token.token}, token.expires_on


class CredentialProviderGCP(_CachingProvider):
    """Tokens from `google.auth.default`, which is given these keywords."""

    def __init__(
        self,
        *,
        scopes: Any | None = None,
        request: Any | None = None,
        quota_project_id: Any | None = None,
        default_scopes: Any | None = None,
    ) -> None:
        require("google.auth", "gcp")
        self._keywords = {
            "scopes": _GOOGLE_SCOPES if scopes is None else scopes,
            "request": request,
            "quota_project_id": quota_project_id,
            "default_scopes": default_scopes,
        }

    def retrieve_credentials_impl(self) -> CredentialProviderFunctionReturn:
        """Find the default credentials, and refresh them."""
        return _google_token(require("google.auth", "gcp").default(**self._keywords)[0])


def _google_token(credentials: Any) -> CredentialProviderFunctionReturn:
    credentials.refresh(require("google.auth.transport.requests", "gcp").Request())
    return {"bearer_token": credentials.token}, _seconds(credentials.expiry)


class _GoogleKey(_CachingProvider):
    """Tokens for the JSON of a service account's or a user's key."""

    def __init__(self, text: str) -> None:
        self._text = text

    def retrieve_credentials_impl(self) -> CredentialProviderFunctionReturn:
        try:
            key = json.loads(self._text)
        except ValueError:
            key = None  # The error would hold the key.
        if not isinstance(key, dict):
            raise ValueError("the key for Google in `storage_options` is not a JSON object")
        if key.get("type") == "service_account":
            account = require("google.oauth2.service_account", "gcp").Credentials
            return _google_token(account.from_service_account_info(key, scopes=_GOOGLE_SCOPES))
        user = require("google.oauth2.credentials", "gcp").Credentials
        return _google_token(user.from_authorized_user_info(key))


class _IfSignedIn(_CachingProvider):
    """The machine's own identity, or else no keys, so that public data can be read."""

    def __init__(self, provider: _CachingProvider, absent: type[Exception]) -> None:
        self._provider, self._absent = provider, absent

    def retrieve_credentials_impl(self) -> CredentialProviderFunctionReturn:
        try:
            return self._provider.retrieve_credentials_impl()
        except self._absent:
            return {}, int(time.time()) + _SECONDS_WITHOUT_IDENTITY


class Checked:
    """A provider as the engine calls it. No message shows what it returned."""

    def __init__(self, provider: CredentialProviderFunction) -> None:
        self.provider = provider
        self._has_answered = False

    def __call__(self) -> tuple[dict[str, str], float | None]:
        """The keys, under the engine's names."""
        # The engine keeps an answer, so it asks again only if that is running out or was refused.
        if self._has_answered and isinstance(self.provider, _CachingProvider):
            self.provider.clear_cached_credentials()
        answer: Any = self.provider()
        self._has_answered = True
        is_pair = isinstance(answer, (tuple, list)) and len(answer) == 2
        keys, expiry = answer if is_pair else (None, None)
        if not (
            isinstance(keys, Mapping)
            and all(isinstance(name, str) for name in keys)
            and all(isinstance(value, str | None) for value in keys.values())
            and isinstance(expiry, int | float | None)
        ):
            raise TypeError(
                "`credential_provider` must return a dict of strings, and when those expire: in "
                "seconds since 1970, or None"
            )
        named = {_KEY_NAMES.get(n.lower(), n.lower()): v for n, v in keys.items() if v is not None}
        return named, expiry


def check_choice(provider: object) -> None:
    """Refuse what is no `credential_provider`."""
    if not (
        provider is None or callable(provider) or (isinstance(provider, str) and provider == "auto")
    ):
        raise TypeError("`credential_provider` must be a function, 'auto' or None")


def current_keys(provider: ProviderChoice) -> dict[str, str]:
    """What a provider gives just now, for a library that takes keys only as options."""
    check_choice(provider)
    chosen = default if isinstance(provider, str) else provider
    return Checked(chosen)()[0] if callable(chosen) else {}


def _is_installed(module: str) -> bool:
    try:
        return importlib.util.find_spec(module) is not None
    except ModuleNotFoundError:
        return False


@functools.lru_cache(16)
def _google_key(text: str) -> _CachingProvider:
    return _GoogleKey(text)


@functools.lru_cache(16)
def _identity(kind: str, uses_cli: bool, environment: frozenset[Any]) -> _CachingProvider | None:
    """`environment` only keeps apart the identities that different variables lead to."""
    if kind == "gs" and _is_installed("google.auth"):
        absent = require("google.auth.exceptions", "gcp").DefaultCredentialsError
        return _IfSignedIn(CredentialProviderGCP(), absent)
    if kind == "az" and uses_cli:
        credential = require("azure.identity", "azure").AzureCliCredential()
        return CredentialProviderAzure(credential=credential)
    if kind == "az" and _is_installed("azure.identity"):
        absent = require("azure.core.exceptions", "azure").ClientAuthenticationError
        return _IfSignedIn(CredentialProviderAzure(), absent)
    return None


def _given_to_google(options: Mapping[str, str]) -> CredentialProviderFunction | None:
    """`token` is gcsfs's option: a key's file, a token itself, or a word for the default."""
    token = options.get("token", "")
    if token in ("google_default", "cloud"):
        return CredentialProviderGCP()
    if token and not token.endswith(".json") and not os.path.exists(token):
        return lambda: ({"bearer_token": token}, None)
    names = ("token", "service_account", "service_account_path", "application_credentials")
    if path := next(filter(None, map(options.get, names)), None):
        with open(os.path.expanduser(path), encoding="utf-8") as file:
            return _google_key(file.read())
    return _google_key(key) if (key := options.get("service_account_key")) else None


def find(kind: str, given: Mapping[str, str]) -> Checked | None:
    """For the engine, where a store's options have no key that it can use, and no provider.

    `kind` is "gs", "az", or "default" to ask for the configured provider alone.
    """
    options = {name.lower().removeprefix("google_"): value for name, value in given.items()}
    if kind == "gs" and (provider := _given_to_google(options)):
        return Checked(provider)
    # An attachment without a provider stands for `credential_provider=None`.
    if _core.ATTACHMENT_OPTION in options or default is None:
        return None
    if callable(default):
        return Checked(default)
    cli = options.get("use_azure_cli", options.get("azure_use_azure_cli", ""))
    variables = (item for item in os.environ.items() if item[0].startswith(("GOOGLE_", "AZURE_")))
    provider = _identity(kind, cli.lower() in ("true", "1"), frozenset(variables))
    return Checked(provider) if provider else None
