"""Settings for the whole process."""

from __future__ import annotations

import contextlib
import json
import os
from typing import Any, Literal, Self

from frazil import _core
from frazil._keywords import check_count
from frazil.engines import check_engine
from frazil.storage import providers

Alignment = Literal["left", "center", "right", "LEFT", "CENTER", "RIGHT"]

_FORMAT_VERSION = 1
# These live in the engine, where each starts from its FRAZIL_* environment variable.
_ENGINE_SETTINGS = (
    "batch_rows", "max_threads", "optimize", "simd", "maintain_order", "memory_limit",
    "spill_directory", "force_spill", "integer_overflow",
)  # fmt: skip

_COUNTS = ("tbl_rows", "tbl_cols", "tbl_width_chars", "fmt_table_cell_list_len")

# Its value lies in a list, since None is a choice. It is never saved or shown, as it may hold keys.
_PROVIDER = "default_credential_provider"

# What differs from the defaults, by keyword.
_settings: dict[str, Any] = {}


def _coerced(name: str, value: Any) -> Any:
    """Scripts write switches as 0 and 1, and take counts from text."""
    if value is None:
        return None
    if name in _COUNTS:
        return int(value)
    is_switch = name.startswith("tbl_hide_") or name.endswith(("_inline", "_below", "_zeros"))
    return bool(value) if is_switch else value


def _apply(settings: dict[str, Any]) -> None:
    settings = {name: value for name, value in settings.items() if value is not None}
    _core.set_print_options(_without_provider(settings))
    providers.default = settings.get(_PROVIDER, ["auto"])[0]
    if any(settings.get(name) != _settings.get(name) for name in _ENGINE_SETTINGS):
        try:
            _configure_engine(settings)
        except Exception:
            _configure_engine(_settings)
            raise
    _settings.clear()
    _settings.update(settings)


def _without_provider(settings: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if name != _PROVIDER}


def _configure_engine(settings: dict[str, Any]) -> None:
    _core.Config.restore_defaults()
    for name in _ENGINE_SETTINGS:
        if name in settings:
            getattr(_core.Config, f"set_{name}")(settings[name])


class Config(contextlib.ContextDecorator):
    """Changes settings: for good through its class methods, or for a `with` block or function.

    Each `set_x` method is also a keyword `x`. None puts a setting back to its default. Settings
    belong to the whole process, so other threads see them too.

    Args:
        restore_defaults: Start from the defaults, instead of the present settings.
        apply_on_context_enter: Wait until the `with` block or the decorated function begins.
            Otherwise the settings change at once.
        **options: The settings, such as `tbl_rows=20` or `memory_limit="2GB"`.

    Examples:
        >>> prices = pl.DataFrame({"price": [2.5, 1 / 3]})
        >>> with pl.Config(float_precision=2, tbl_hide_dataframe_shape=True):
        ...     print(prices)
        ┌───────┐
        │ price │
        │ ---   │
        │ f64   │
        ╞═══════╡
        │ 2.50  │
        │ 0.33  │
        └───────┘
    """

    def __init__(
        self,
        *,
        restore_defaults: bool = False,
        apply_on_context_enter: bool = False,
        **options: Any,
    ) -> None:
        self._restore_defaults = restore_defaults
        self._options = options
        self._saved: list[dict[str, Any]] = []
        self._is_applied = not apply_on_context_enter
        if self._is_applied:
            self._begin()

    def _begin(self) -> None:
        self._saved.append(dict(_settings))
        try:
            if self._restore_defaults:
                self.restore_defaults()
            for name, value in self._options.items():
                setter = getattr(self, f"set_{name}", None) or getattr(self, name, None)
                if setter is None:
                    raise AttributeError(f"`Config` has no option {name!r}")
                setter(value)
        except Exception:
            self.__exit__()
            raise

    def __enter__(self) -> Self:
        if not self._is_applied:
            self._begin()
        self._is_applied = False
        return self

    def __exit__(self, *exception: object) -> None:
        _apply(self._saved.pop())

    @classmethod
    def _set(cls, **changes: object) -> type[Config]:
        _apply(_settings | {name: _coerced(name, value) for name, value in changes.items()})
        return cls

    @classmethod
    def restore_defaults(cls) -> type[Config]:
        """Put every setting back."""
        _apply({})
        return cls

    @classmethod
    def reload_env_vars(cls) -> type[Config]:
        """Read the FRAZIL_* environment variables again."""
        _configure_engine(_settings)
        return cls

    @classmethod
    def state(cls, *, if_set: bool = False, env_only: bool = False) -> dict[str, Any]:
        """The settings that were changed and, unless `if_set`, those of the engine."""
        engine = {name: getattr(_core.Config, name)() for name in _ENGINE_SETTINGS}
        state = _without_provider(_settings if if_set else _settings | engine)
        return {name: value for name, value in state.items() if name in engine or not env_only}

    @classmethod
    def save(cls, *, if_set: bool = False) -> str:
        """The settings that were changed, as JSON for `load`."""
        return json.dumps({"version": _FORMAT_VERSION, "settings": _without_provider(_settings)})

    @classmethod
    def load(cls, cfg: str) -> type[Config]:
        """Go back to what `save` returned."""
        try:
            saved = json.loads(cfg)
        except json.JSONDecodeError:
            saved = None
        if not isinstance(saved, dict) or saved.get("version") != _FORMAT_VERSION:
            raise ValueError("invalid Config string: it is not what `Config.save` returns")
        _apply(saved["settings"] | {_PROVIDER: _settings.get(_PROVIDER)})
        return cls

    @classmethod
    def save_to_file(cls, file: str | os.PathLike[str]) -> None:
        """Write what `save` returns to a file."""
        with open(file, "w", encoding="utf-8") as stream:
            stream.write(cls.save())

    @classmethod
    def load_from_file(cls, file: str | os.PathLike[str]) -> type[Config]:
        """Go back to what `save_to_file` wrote."""
        with open(file, encoding="utf-8") as stream:
            return cls.load(stream.read())

    @classmethod
    def set_memory_limit(cls, limit: int | str | None) -> type[Config]:
        """The memory that the engine may use: bytes, or a size such as "2GB".

        All queries share it, and the frames that the program holds count against it. A query spills
        to disk to stay within it, or else raises MemoryLimitError.

        Args:
            limit: MB is 10^6 bytes, and MiB 2^20. None goes back to FRAZIL_MEMORY_LIMIT, or else to
                80% of what the machine or its container allows.

        Examples:
            >>> pl.Config.set_memory_limit("2GB").state()["memory_limit"]
            2000000000
        """
        return cls._set(memory_limit=limit)

    @classmethod
    def set_spill_directory(cls, path: str | os.PathLike[str] | None) -> type[Config]:
        """Where data goes that does not fit within the memory limit.

        Spill files have no name, so they vanish with the process however it ends.

        Args:
            path: A folder. None goes back to FRAZIL_SPILL_DIRECTORY, or else to the system's
                temporary directory; /var/tmp if that one is in memory.

        Examples:
            >>> pl.Config.set_spill_directory("/var/tmp").state()["spill_directory"]
            '/var/tmp'
        """
        return cls._set(spill_directory=path and os.fspath(path))

    @classmethod
    def set_default_credential_provider(
        cls, credential_provider: providers.ProviderChoice
    ) -> type[Config]:
        """What `credential_provider="auto"` stands for. None uses no provider at all."""
        providers.check_choice(credential_provider)
        return cls._set(**{_PROVIDER: [credential_provider]})

    @classmethod
    def set_force_spill(cls, active: bool | None = True) -> type[Config]:
        """Spill whatever can be spilled, for tests.

        Args:
            active: None goes back to FRAZIL_FORCE_SPILL, or else to off.

        Examples:
            >>> query = pl.LazyFrame({"amount": [8, 3, 5]}).sort("amount")
            >>> with pl.Config(force_spill=True):
            ...     result, figures = query.profile()
            >>> result.rows(), figures["spilled_bytes"].sum() > 0
            ([(3,), (5,), (8,)], True)
        """
        return cls._set(force_spill=active)

    @classmethod
    def set_max_threads(cls, threads: int | None) -> type[Config]:
        """How many threads a query may use.

        Args:
            threads: From 1 to 4096. None goes back to FRAZIL_MAX_THREADS, or else to the cores that
                are available.

        Examples:
            >>> with pl.Config(max_threads=1):
            ...     pl.thread_pool_size()
            1
        """
        return cls._set(max_threads=threads)

    @classmethod
    def set_maintain_order(cls, active: bool | None = True) -> type[Config]:
        """Fix the order of the rows from joins, groups and `unique`, which is otherwise open.

        Joins then keep the left's order, and groups come in order of first appearance.

        Args:
            active: None goes back to FRAZIL_MAINTAIN_ORDER, or else to off.

        Examples:
            >>> sales = pl.DataFrame({"shop": ["west", "east", "west"]})
            >>> with pl.Config(maintain_order=True):
            ...     sales.group_by("shop").len().rows()
            [('west', 2), ('east', 1)]
        """
        return cls._set(maintain_order=active)

    @classmethod
    def set_integer_overflow(cls, mode: Literal["raise", "warn", "wrap"] | None) -> type[Config]:
        """Whether an integer that does not fit its type raises, wraps and warns, or just wraps.

        Durations and Decimals never wrap.

        Args:
            mode: "raise" a ComputeError, "warn", or "wrap" as Polars does. None goes back to
                FRAZIL_INTEGER_OVERFLOW, or else to "raise".

        Examples:
            >>> brightness = pl.Series([200], dtype=pl.UInt8)
            >>> brightness + brightness
            Traceback (most recent call last):
            ...
            frazil.exceptions.ComputeError: integer overflow: ...
            >>> with pl.Config(integer_overflow="wrap"):
            ...     (brightness + brightness).to_list()
            [144]
        """
        return cls._set(integer_overflow=mode)

    @classmethod
    def set_optimize(cls, active: bool | None = True) -> type[Config]:
        """Whether plans are rewritten before they run.

        Args:
            active: None goes back to FRAZIL_OPTIMIZE, or else to on.

        Examples:
            >>> query = pl.LazyFrame({"amount": [3, 5]}).filter(pl.col("amount") > 4)
            >>> print(query.explain())
            SCAN table of 2 rows [amount] WHERE [(col("amount") > 4)]
            >>> with pl.Config(optimize=False):
            ...     print(query.explain())
            FILTER [(col("amount") > 4)]
              SCAN table of 2 rows [amount]
        """
        return cls._set(optimize=active)

    @classmethod
    def set_simd(cls, active: bool | None = True) -> type[Config]:
        """Whether kernels may use the processor's vector instructions.

        Args:
            active: None goes back to FRAZIL_SIMD, or else to on.

        Examples:
            >>> with pl.Config(simd=False):
            ...     pl.Series([3, 5, 8]).sum()
            16
        """
        return cls._set(simd=active)

    @classmethod
    def set_streaming_chunk_size(cls, size: int | None) -> type[Config]:
        """The number of rows in a batch.

        Args:
            size: At least 1. None goes back to FRAZIL_BATCH_ROWS, or else to 16,384.

        Examples:
            >>> tickets = pl.LazyFrame({"ticket": range(5)})
            >>> with pl.Config(batch_rows=2):
            ...     [part.height for part in tickets.collect_batches()]
            [2, 2, 1]
        """
        if size is not None and size < 1:
            raise ValueError(f"a batch needs at least one row, not {size}")
        return cls._set(batch_rows=size)

    set_batch_rows = set_streaming_chunk_size

    @classmethod
    def set_engine_affinity(cls, engine: object = None) -> type[Config]:
        """Check the name. Every name runs the one engine."""

        check_engine(engine or "auto")
        return cls

    @classmethod
    def set_tbl_rows(cls, n: int | None) -> type[Config]:
        """How many rows are printed; all, if negative."""
        return cls._set(tbl_rows=n)

    @classmethod
    def set_tbl_cols(cls, n: int | None) -> type[Config]:
        """How many columns are printed; all, if negative."""
        return cls._set(tbl_cols=n)

    @classmethod
    def set_tbl_width_chars(cls, width: int | None) -> type[Config]:
        """The width of a printed table; unlimited, if negative."""
        return cls._set(tbl_width_chars=width)

    @classmethod
    def set_tbl_formatting(
        cls, format: str | None = None, rounded_corners: bool | None = False
    ) -> type[Config]:
        """The lines of a table.

        "MARKDOWN", "NOTHING", or "UTF8_" or "ASCII_" followed by "FULL", "FULL_CONDENSED",
        "NO_BORDERS", "BORDERS_ONLY" or "HORIZONTAL_ONLY".
        """
        return cls._set(tbl_formatting=format, rounded_corners=rounded_corners or None)

    @classmethod
    def set_ascii_tables(cls, active: bool | None = True) -> type[Config]:
        """Draw tables in ASCII."""
        return cls._set(tbl_formatting="ASCII_FULL_CONDENSED" if active else None)

    @classmethod
    def set_tbl_cell_alignment(cls, format: Alignment | None) -> type[Config]:
        """Where text stands in a cell."""
        return cls._set(tbl_cell_alignment=format and format.upper())

    @classmethod
    def set_tbl_cell_numeric_alignment(cls, format: Alignment | None) -> type[Config]:
        """Where numbers stand in a cell."""
        return cls._set(tbl_cell_numeric_alignment=format and format.upper())

    @classmethod
    def set_tbl_column_data_type_inline(cls, active: bool | None = True) -> type[Config]:
        """Print a column's type beside its name."""
        return cls._set(tbl_column_data_type_inline=active)

    @classmethod
    def set_tbl_dataframe_shape_below(cls, active: bool | None = True) -> type[Config]:
        """Print the shape under the table."""
        return cls._set(tbl_dataframe_shape_below=active)

    @classmethod
    def set_tbl_hide_column_data_types(cls, active: bool | None = True) -> type[Config]:
        """Leave the types out of a table."""
        return cls._set(tbl_hide_column_data_types=active)

    @classmethod
    def set_tbl_hide_column_names(cls, active: bool | None = True) -> type[Config]:
        """Leave the names out of a table."""
        return cls._set(tbl_hide_column_names=active)

    @classmethod
    def set_tbl_hide_dtype_separator(cls, active: bool | None = True) -> type[Config]:
        """Leave out the line between names and types."""
        return cls._set(tbl_hide_dtype_separator=active)

    @classmethod
    def set_tbl_hide_dataframe_shape(cls, active: bool | None = True) -> type[Config]:
        """Leave the shape out."""
        return cls._set(tbl_hide_dataframe_shape=active)

    @classmethod
    def set_fmt_str_lengths(cls, n: int | None) -> type[Config]:
        """How many characters of a value are printed."""
        if n is not None and n < 1:
            raise ValueError(f"at least one character must be printed, not {n}")
        return cls._set(fmt_str_lengths=n)

    @classmethod
    def set_fmt_table_cell_list_len(cls, n: int | None) -> type[Config]:
        """How many items of a list are printed; all, if negative."""
        return cls._set(fmt_table_cell_list_len=n)

    @classmethod
    def set_fmt_float(cls, fmt: Literal["mixed", "full"] | None = "mixed") -> type[Config]:
        """Print floats shortened ("mixed"), or with every digit ("full")."""
        return cls._set(fmt_float=fmt)

    @classmethod
    def set_float_precision(cls, precision: int | None = None) -> type[Config]:
        """How many decimals of a float are printed."""
        return cls._set(float_precision=precision and check_count("precision", precision))

    @classmethod
    def set_decimal_separator(cls, separator: str | None = None) -> type[Config]:
        """The character in front of a number's decimals."""
        if separator is not None and len(separator.encode()) != 1:
            raise ValueError(f"`separator` must be one ASCII character, not {separator!r}")
        return cls._set(decimal_separator=separator)

    @classmethod
    def set_thousands_separator(cls, separator: str | bool | None = None) -> type[Config]:
        """The character between groups of digits; True for a comma."""
        if separator is True:
            return cls._set(thousands_separator=",", decimal_separator=".")
        if separator and len(separator) > 1:
            raise ValueError(f"`separator` must be one character, not {separator!r}")
        return cls._set(thousands_separator=separator or None)

    @classmethod
    def set_trim_decimal_zeros(cls, active: bool | None = True) -> type[Config]:
        """Print Decimals without trailing zeros."""
        return cls._set(trim_decimal_zeros=active)

    @classmethod
    def set_verbose(cls, active: bool | None = True) -> type[Config]:
        """Kept in `state`. The engine prints nothing of its own: see `explain`."""
        return cls._set(verbose=active)

    @classmethod
    def warn_unstable(cls, active: bool | None = True) -> type[Config]:
        """Kept in `state`. No part of frazil is marked unstable."""
        return cls._set(warn_unstable=active)

    @classmethod
    def set_expr_depth_warning(cls, limit: int) -> type[Config]:
        """Kept in `state`. Deep expressions need no warning, since they use no stack."""
        return cls._set(expr_depth_warning=check_count("limit", limit))
