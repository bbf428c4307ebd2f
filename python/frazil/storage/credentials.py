"""The secrets of databases, Delta and Iceberg, whose libraries do their own connecting.

`secrets.py` has the rules, and the way by which a plan that is loaded gets its secrets back.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote, unquote

from frazil.exceptions import InvalidOperationError
from frazil.storage import secrets

_SECRET_NAME = re.compile(
    r"pass(?!file)|pwd|secret|token|(?<!ssl)key|credential|authorization|sas|sig$|jwt"
    r"|service.account|connection.string|odbc_connect|auth$",
    re.IGNORECASE,
)
# The options of object stores that say where files are and how to ask, but not who asks.
_PLAIN_NAME = re.compile(
    r"region|endpoint|host$|scheme$|allow|account.name|project|io-impl|virtual|addressing|timeout"
    r"|anonymous|skip.signature|emulator|conditional.put|copy.if|locking|request.payer",
    re.IGNORECASE,
)
# A URI up to its password. Digits are a port instead if no "@" comes before the parameters.
_USER = r"^([\w+.-]+://[^:/?]*):(?!\d+(?:[/,][^@?]*)?\?[\w.-]+=)"
# People leave an "@" or a "/" in a password unescaped, so an error hides all up to the last "@".
_PASSWORD = re.compile(rf"{_USER}(.*)@", re.DOTALL)
# A URI that is to be used again keeps its host, although a parameter may have an "@" too.
_PASSWORD_BEFORE_HOST = re.compile(rf"{_USER}.*?@(?=[^@?]*\?[\w.-]+=|[^@]*$)", re.DOTALL)
# As in libpq's "user=me password=..." and ODBC's "UID=me;PWD=...".
_SETTING = re.compile(r"(?:^|[\s;])(?:password|pwd)\s*=\s*([^\s;]+)", re.IGNORECASE)
_PARAMETER = re.compile(r"(?<=[?&;])([^?&;=]+)=([^&;]*)")


def _secrets_in(value: Any, name: str = "") -> Iterator[str]:
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from _secrets_in(item, f"{name}.{key}")
    elif isinstance(value, (list, tuple)):
        if len(value) == 2 and isinstance(value[0], str):  # It may be a header and its value.
            yield from _secrets_in(value[1], value[0])
        for item in value:
            yield from _secrets_in(item, name)
    elif isinstance(value, str):
        yield from _SETTING.findall(value)
        if _SECRET_NAME.search(name):
            yield from (value, value.rpartition(" ")[2])
        if found := _PASSWORD.match(value):
            # A library that splits it at the wrong mark quotes the pieces.
            yield from (found[2], *re.split("[@/:?#]", found[2]))
        for key, item in _PARAMETER.findall(value):
            yield from [item] if _SECRET_NAME.search(key) else ()


@contextmanager
def hidden_in_errors(*given: Any) -> Iterator[None]:
    """Takes the secrets of these URIs and options out of an error, which keeps its class."""
    try:
        yield
    except Exception as error:
        found = {text for value in given for text in _secrets_in(value)}
        found = {form for text in found for form in (text, unquote(text), quote(text, "")) if form}
        if not found:
            raise
        listed = "|".join(map(re.escape, sorted(found, key=len, reverse=True)))
        pattern = re.compile(rf"(?<![^\W_])(?:{listed})(?![^\W_])")
        for each in filter(None, (error, error.__cause__)):  # SQLAlchemy keeps the driver's.
            each.args = tuple(
                pattern.sub(secrets.HIDDEN, str(part)) if pattern.search(str(part)) else part
                for part in each.args
            )
        if pattern.search(text := f"{error}"):  # Its text is made of something else.
            error = OSError(f"{type(error).__name__}: {pattern.sub(secrets.HIDDEN, text)}")
        try:
            raise error from None
        finally:
            error.__context__ = None


def without_password(uri: str) -> str:
    """A database's URI, for which the driver would look in its own files and variables."""
    address, _, query = _PASSWORD_BEFORE_HOST.sub(r"\1@", uri).partition("?")
    kept = [p for p in query.split("&") if p and not _SECRET_NAME.search(p.partition("=")[0])]
    return f"{address}?{'&'.join(kept)}" if kept else address


class Login:
    """A database's URI and the options to connect with, which pickle without their secrets."""

    def __init__(self, uri: str, options: Mapping[str, Any] | None) -> None:
        self.uri, self.options = uri, dict(options or {})

    def __reduce__(self) -> tuple[Any, ...]:
        parameters = [key for key, _ in _PARAMETER.findall(self.uri) if _SECRET_NAME.search(key)]
        number = secrets.withhold((self.uri, self.options))
        return load_login, (without_password(self.uri), parameters, _gapped(self.options), number)


def _gapped(options: Mapping[str, Any]) -> dict[str, Any]:
    """The other options stay, since some change what a query means."""

    def public(name: str, value: Any) -> Any:
        if isinstance(value, Mapping):
            return _gapped(value)
        return secrets.HIDDEN if _SECRET_NAME.search(name) or any(_secrets_in(value)) else value

    return {name: public(name, value) for name, value in options.items()}


def _filled(options: Mapping[str, Any], supplied: Mapping[str, Any]) -> dict[str, Any]:
    filled = {}
    for name, value in options.items():
        if isinstance(value, Mapping):
            filled[name] = _filled(value, supplied)
        elif value != secrets.HIDDEN or name in supplied:
            filled[name] = supplied[name] if value == secrets.HIDDEN else value
    return filled


def load_login(
    uri: str, parameters: list[str], options: dict[str, Any], number: int | None
) -> Login:
    """Stored plans name this function."""
    if (withheld := secrets.withheld(number)) is not None:
        return Login(*withheld)
    supplied = secrets.supplied()
    if "password" in supplied and "password" not in parameters:
        password = quote(supplied["password"], "")
        uri = re.sub(r"^([\w+.-]+://[^:/?]*)@", rf"\1:{password}@", uri)
    for name in filter(supplied.__contains__, parameters):
        uri += f"{'&' if '?' in uri else '?'}{name}={quote(supplied[name], '')}"
    return Login(uri, _filled(options, supplied))


class Place:
    """Where a table is and the options to reach it with, which pickle without their secrets."""

    def __init__(self, url: str, options: Mapping[str, Any] | None) -> None:
        self.url, self.options = url, dict(options or {})

    def __reduce__(self) -> tuple[Any, ...]:
        public = {
            name: value
            for name, value in self.options.items()
            if _PLAIN_NAME.search(name) and not any(_secrets_in(value, name))
        }
        number = secrets.withhold((self.url, self.options))
        return load_place, (secrets.redacted(self.url), public, number)


def load_place(url: str, options: dict[str, Any], number: int | None) -> Place:
    """Stored plans name this function."""
    if (withheld := secrets.withheld(number)) is not None:
        return Place(*withheld)
    plain = {name: v for name, v in secrets.supplied().items() if not isinstance(v, Mapping)}
    return Place(url, options | plain)


class Unstorable:
    """An object that would pickle with its keys. It can only be sent to a cluster's tasks."""

    def __init__(self, value: Any, what: str) -> None:
        self.value, self._what = value, what

    def __reduce__(self) -> tuple[Any, ...]:
        number = secrets.withhold(self.value)
        if number is None:
            raise InvalidOperationError(
                f"{self._what} cannot be serialised, since its file system may hold secrets"
            )
        return secrets.withheld, (number,)


def guarded(value: Any, file_systems: list[Any], what: str) -> Any:
    """What to pickle in the place of an object that holds these file systems of pyarrow's."""

    def is_local(system: Any) -> bool:
        return getattr(getattr(system, "base_fs", system), "type_name", None) == "local"

    return value if all(map(is_local, file_systems)) else Unstorable(value, what)
