"""Keeps keys, passwords and tokens out of errors, plans and pickles.

What holds one pickles without it. `deserialize` supplies options to what it loads, and a query on
a cluster withholds them in a list, which its tasks get apart from the plan.
"""

from __future__ import annotations

import contextlib
import re
import weakref
from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from typing import Any
from urllib.parse import quote, unquote

from frazil import _core
from frazil.exceptions import PolarsError
from frazil.storage.providers import Checked, CredentialProviderFunction

HIDDEN = "***"

_SECRET_NAME = re.compile(
    r"token|sig|key|secret|pass|pwd|auth|credential|code|jwt|session|sas|policy|mac|hash|ticket",
    re.IGNORECASE,
)
# A parameter of another name may be a token too, unless its value is short, a date or a number.
_PLAIN_PARAMETERS = {"format", "file", "filename", "name", "path", "ref", "sheet", "version"}
_PLAIN_VALUE = re.compile(r".{0,8}|[-\d.:T]{1,19}")
# The options of fsspec's file systems that say where files are, and not who asks.
_PLAIN_OPTIONS = {
    "account_name", "account_host", "endpoint_url", "host", "org", "project", "protocol",
    "region", "region_name", "repo", "repo_type", "revision", "sha", "target_protocol", "user",
    "username", "version_id",
}  # fmt: skip
# People leave a slash in a password unescaped. A port is none, and nor is github://org:repo@commit.
_USER = re.compile(
    r"\b(?!github:)(?P<scheme>\w+://)(?P<user>[^/?#:\[\s]*)"
    r"(?P<password>:(?!:|\d+[/?])[^@\n]*(?:@[^/?@\n]*)*)?@"
)
# A bare word with a path up to "@host" may be the rest of a password, as in ann:p@ss/word@host.
_DOUBTFUL_HOST = re.compile(
    r"(?<=\*\*\*@)(?!localhost/)[^./:@\n]*(?=/)(?:(?!/[\w-]+=|::|://)[^?\n])*@"
    r"(?=[^\W\d]|\[|\d+(?:\.\d+){3})"
)
_HIDDEN_HOST = f"{HIDDEN}/{HIDDEN}@"
_QUERY = re.compile(
    r"(?P<start>(?i:https?)://[^?#\s]*[?#]|[?#](?=[\w.-]+=))(?P<query>(?:(?!::)\S)*)"
)

# By the names of their attachments, which hold them.
_providers: weakref.WeakValueDictionary[str, Checked] = weakref.WeakValueDictionary()
_withheld: ContextVar[list[Any] | None] = ContextVar("withheld", default=None)
_supplied: ContextVar[Mapping[str, Any] | None] = ContextVar("supplied", default=None)


def _parameter_without_secret(parameter: str) -> str:
    name, mark, value = parameter.partition("=")
    if not mark:
        return name if _PLAIN_VALUE.fullmatch(name) else HIDDEN
    is_plain = name.lower() in _PLAIN_PARAMETERS or _PLAIN_VALUE.fullmatch(value)
    if not is_plain or _SECRET_NAME.search(name):
        return f"{name}={HIDDEN}"
    before, mark, fragment = parameter.partition("#")
    return f"{before}#{_parameter_without_secret(fragment.replace('#', '%23'))}" if mark else before


def redacted(text: str) -> str:
    """A URL, or a text with URLs, with `***` for each password and each token."""

    def user(found: re.Match[str]) -> str:
        # On the web the user is often a token. Elsewhere it may be a container, as in abfs://.
        if found["scheme"].lower().startswith("http"):
            return f"{found['scheme']}{HIDDEN}@"
        return f"{found['scheme']}{found['user']}:{HIDDEN}@" if found["password"] else found[0]

    def query(found: re.Match[str]) -> str:
        parameters = map(_parameter_without_secret, found["query"].split("&"))
        return found["start"] + "&".join(parameters)

    return _QUERY.sub(query, _DOUBTFUL_HOST.sub(_HIDDEN_HOST, _USER.sub(user, text)))


def has_gaps(url: str, options: Mapping[str, Any]) -> bool:
    """Whether a secret that was left out is still missing."""
    url = re.sub(r"((?i:https?)://[^#]*)#.*", r"\1", url)  # No request holds the fragment.
    is_redacted = re.search(rf"{re.escape(HIDDEN)}@|[?&=]{re.escape(HIDDEN)}(&|::|$)", url)
    parameters = options.get("params")
    return bool(is_redacted) or (isinstance(parameters, Mapping) and HIDDEN in parameters.values())


def completed(url: str, options: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """A redacted URL with its secrets from "username", "password" and "params"; and the rest."""
    rest = dict(options)
    # A password goes to no host that is in doubt.
    has_place = f"{HIDDEN}@" in url and _HIDDEN_HOST not in url
    if has_place and ("password" in rest or "username" in rest):
        given = [rest.pop(name, None) for name in ("username", "password")]
        parts = given if f"//{HIDDEN}@" in url else given[1:]
        login = ":".join(quote(part, safe="") for part in parts if part is not None)
        url = url.replace(f"{HIDDEN}@", f"{login}@")
    parameters = dict(rest.pop("params", None) or {})
    for name in re.findall(rf"[?&]([^?&=]+)={re.escape(HIDDEN)}", url):
        if name in parameters:
            value = quote(str(parameters.pop(name)), safe="")
            url = re.sub(rf"(?<=[?&]){re.escape(f'{name}={HIDDEN}')}", f"{name}={value}", url)
    return url, rest | ({"params": parameters} if parameters else {})


def public_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Those of an fsspec file system's options that are known not to be secret."""
    kept: dict[str, Any] = {}
    for name, value in options.items():
        if name == "params" and isinstance(value, Mapping):
            # The request means something else without one, so it stays as a gap to fill.
            spelled = {key: _parameter_without_secret(f"{key}={value[key]}") for key in value}
            kept[name] = {key: HIDDEN if HIDDEN in spelled[key] else value[key] for key in value}
        elif isinstance(value, Mapping):
            if name not in ("headers", "cookies") and (inner := public_options(value)):
                kept[name] = inner
        elif isinstance(value, str) and name in _PLAIN_OPTIONS:
            kept[name] = _USER.sub(r"\g<scheme>", redacted(value))
        elif isinstance(value, bool) or value == "anon":
            kept[name] = value
        elif isinstance(value, (int, float)) and not _SECRET_NAME.search(name):
            kept[name] = value
    return kept


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield from (value, value.rpartition(" ")[2], unquote(value))
    elif isinstance(value, (Mapping, list, tuple)):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(item)


@contextlib.contextmanager
def scrubbing_errors(url: str, options: Mapping[str, Any]) -> Iterator[None]:
    """Replaces another library's error, which may hold the whole request, by its text alone."""
    try:
        yield
    except (ImportError, PolarsError):
        raise
    except Exception as error:
        kind = next(each for each in type(error).__mro__ if each.__module__ == "builtins")
        text = str(error) if kind is type(error) else f"{type(error).__name__}: {error}"
        marks = r"[/?#&=:@]"
        secrets = {*_texts(re.split(marks, url)), *_texts(options)}
        secrets -= {*_texts(re.split(marks, redacted(url))), *_texts(public_options(options))}
        for secret in sorted(secrets, key=len, reverse=True):
            text = (
                re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", HIDDEN, text)
                if secret
                else text
            )
        is_kept = issubclass(kind, OSError) or kind in (ValueError, TypeError, NotImplementedError)
        scrubbed = (kind if is_kept else OSError)(redacted(text))
        try:
            raise scrubbed from None
        finally:
            scrubbed.__context__ = None


@contextlib.contextmanager
def _setting(variable: ContextVar[Any], value: object) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def withholding(secrets: list[Any]) -> contextlib.AbstractContextManager[None]:
    """Within it, storing a plan adds its secrets to the list, and loading one takes them."""
    return _setting(_withheld, secrets)


def supplying(options: Mapping[str, Any] | None) -> contextlib.AbstractContextManager[None]:
    """Within it, every scan that is loaded gets these storage options."""
    return _setting(_supplied, options)


def withhold(secret: object) -> int | None:
    """The number by which `withheld` finds it again; None if it is simply dropped."""
    secrets = _withheld.get()
    if secrets is None:
        return None
    has_provider = isinstance(secret, dict) and _core.ATTACHMENT_OPTION in secret
    secrets.append(SentOptions(secret) if has_provider else secret)  # type: ignore[arg-type]
    return len(secrets) - 1


def withheld(number: int | None) -> Any:
    """What `withhold` was given, or None."""
    secrets = _withheld.get()
    return None if secrets is None or number is None else secrets[number]


def supplied() -> dict[str, Any]:
    """The storage options of the `deserialize` that is running."""
    return dict(_supplied.get() or {})


def engine_options(number: int | None) -> dict[str, str]:
    """What a scan that is being loaded adds to its stored options, for S3."""
    options = withheld(number) or supplied()
    # Headers, parameters and passwords are for the plan's other URLs.
    return {
        name: str(value)
        for name, value in options.items()
        if value is not None
        and not isinstance(value, Mapping)
        and name not in ("username", "password")
    }


class EngineOptions(dict[str, str]):
    """`storage_options` as the engine takes them. They keep alive the provider that they name."""

    def __init__(self, options: Mapping[str, str]) -> None:
        super().__init__(options)
        self._attachment = _core.attachment_of(self)

    def with_attached(
        self, provider: CredentialProviderFunction | None, host: object = None
    ) -> EngineOptions:
        """These with a credential provider, or else with the `location` of a folder."""
        checked = None if provider is None else Checked(provider)
        attachment = _core.attach(checked, host)
        if checked is not None:
            _providers[attachment.name] = checked
        return EngineOptions(self | {_core.ATTACHMENT_OPTION: attachment.name})

    def __reduce__(self) -> tuple[Any, ...]:
        return load_engine_options, (_core.public_options(self), withhold(dict(self)))


class SentOptions(EngineOptions):
    """Options for a cluster's tasks, which pickle with their secrets and their provider."""

    def __reduce__(self) -> tuple[Any, ...]:
        options = dict(self)
        if (name := options.pop(_core.ATTACHMENT_OPTION, None)) is None:
            return EngineOptions, (options,)
        return _receive_options, (options, getattr(_providers.get(name), "provider", None))


def _receive_options(
    options: dict[str, str], provider: CredentialProviderFunction | None
) -> EngineOptions:
    return EngineOptions(options).with_attached(provider)


def load_engine_options(stored: dict[str, str], number: int | None) -> EngineOptions:
    """Stored plans name this function."""
    return EngineOptions(_core.merge_options(stored, engine_options(number)))
