"""Opening and replacing files, for code that reads or writes their bytes by itself."""

from __future__ import annotations

import io
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from typing import IO, Any, TypeAlias

from frazil import _core
from frazil.storage import providers
from frazil.storage.providers import ProviderChoice
from frazil.storage.secrets import EngineOptions, redacted

File: TypeAlias = str | os.PathLike[str] | IO[bytes] | IO[str]
StorageOptions: TypeAlias = Mapping[str, Any] | None

_PART_BYTES = 4 << 20


def is_engines_own(path: str, storage_options: StorageOptions) -> bool:
    """Whether the engine reaches it by its name alone, with no help from Python."""
    if _core.is_local_path(path) or path.startswith(("s3://", "s3a://")):
        return True
    if _core.needs_host(path) or path.startswith(("http://", "https://")):
        return False
    # Options that only gcsfs or adlfs has leave the URL to that package.
    options = {name: value for name, value in (storage_options or {}).items() if value is not None}
    return (
        all(isinstance(value, (str, int, float, os.PathLike)) for value in options.values())
        and options.get("token") not in ("cache", "browser")
        and _core.takes_options(path, dict.fromkeys(options, ""))
    )


def location(
    path: str,
    storage_options: StorageOptions,
    is_target: bool = False,
    credential_provider: ProviderChoice = None,
) -> object:
    """A path or URL as the engine takes it. One that is not its own brings its files."""
    if is_engines_own(path, storage_options):
        return path
    if callable(credential_provider):
        raise NotImplementedError(
            "`credential_provider` serves s3://, gs:// and az://, with the options that frazil's "
            f"own client takes, and not {redacted(path)!r} with these"
        )
    from frazil.storage import urls

    return urls.location(path, storage_options, is_target)


def open_path(path: str, storage_options: StorageOptions = None) -> IO[bytes]:
    """A path or URL, for a library that reads files by itself. A remote file is first copied."""
    if _core.is_local_path(path):
        return open(_core.resolve_path(os.path.expanduser(path)), "rb")
    copy = tempfile.TemporaryFile()
    try:
        _core.download(location(path, storage_options), for_engine(storage_options), copy.write)
    except BaseException:
        copy.close()
        raise
    copy.seek(0)
    return copy


def for_engine(
    options: StorageOptions, credential_provider: ProviderChoice = "auto"
) -> EngineOptions:
    """Storage options, spelled as text. The result holds the provider, so keep it alive."""
    providers.check_choice(credential_provider)
    spelled = EngineOptions(
        {name: str(value) for name, value in (options or {}).items() if value is not None}
    )
    if not isinstance(credential_provider, str):
        return spelled.with_attached(credential_provider)
    signs_in = len(_core.public_options(spelled)) < len(spelled) or any(
        name.lower().endswith(("profile", "role_arn")) for name in spelled
    )
    if signs_in or isinstance(providers.default, str):
        return spelled
    return spelled.with_attached(providers.default)


@contextmanager
def publishing(
    path: Any, storage_options: StorageOptions = None, credential_provider: ProviderChoice = "auto"
) -> Iterator[IO[bytes]]:
    """A file for another library to write, which replaces `path` only once it is complete."""
    if hasattr(path, "write"):
        file = as_binary(path)
        is_seekable = hasattr(file, "seekable") and file.seekable()
        if not is_seekable or file.tell() == 0 or "a" in str(getattr(file, "mode", "")):
            yield file
            return
        # The libraries write offsets from the file's start, and would overwrite what is there.
        with tempfile.TemporaryFile() as whole:
            yield whole
            whole.seek(0)
            shutil.copyfileobj(whole, file, _PART_BYTES)
        return
    place = location(
        os.path.expanduser(os.fsdecode(path)), storage_options, True, credential_provider
    )
    options = for_engine(storage_options, credential_provider)
    # The libraries may seek, which the engine's files cannot.
    target = _core.PendingFile(place, options)
    with closing(target), tempfile.TemporaryFile() as whole:
        yield whole
        whole.seek(0)
        shutil.copyfileobj(whole, target, _PART_BYTES)
        target.publish()


def takes_text(file: Any) -> bool:
    """Whether its `write` wants a str."""
    mode = getattr(file, "mode", "b")
    return isinstance(file, io.TextIOBase) or (isinstance(mode, str) and "b" not in mode)


def as_binary(file: Any) -> Any:
    """The file itself, or the one below a text file."""
    if not takes_text(file):
        return file
    if not hasattr(file, "buffer"):
        raise TypeError(f"this format is binary, and a {type(file).__name__!r} takes only text")
    file.flush()
    return file.buffer
