"""The errors and warnings that frazil raises. They carry Polars' names."""

from collections.abc import Sequence


class PolarsError(Exception):
    """The base of every error that is frazil's own.

    One from a query says, where that is known, which `expression` failed on which `value` of which
    `column`, the `suggestions` for a misspelt name, and the `file` and `line` that built the step.
    """

    expression: str | None = None
    column: str | None = None
    value: str | None = None
    suggestions: Sequence[str] = ()
    file: str | None = None
    line: int | None = None


class ArgumentTypeError(TypeError, ValueError):
    """An option has the wrong Python type, for which Polars raises either of these classes.

    Examples:
        >>> try:
        ...     pl.Series("amount", [3, 5]).cum_sum(reverse="yes")
        ... except pl.exceptions.ArgumentTypeError as error:
        ...     print(str(error).splitlines()[0])
        "yes" is not a valid value for `reverse`, which takes a Boolean
    """


class ColumnNotFoundError(PolarsError):
    """A query names a column that its input lacks."""


class ComputeError(PolarsError):
    """The data does not allow the operation."""


class _NeedsWiderTypes(ComputeError):
    """Tells an eager reader to start again, with types that hold every value."""


class DuplicateError(PolarsError):
    """Two columns would have one name."""


class InvalidOperationError(PolarsError):
    """The operation is not defined for these types, or a strict conversion failed."""


class NoDataError(PolarsError):
    """There is nothing to read."""


class OutOfBoundsError(ComputeError):
    """An index lies outside the data. Polars raises either class for that, so both catch it."""


class SchemaError(PolarsError):
    """Types or columns that must agree do not."""


class SchemaFieldNotFoundError(PolarsError):
    """A schema lacks a field that was asked for."""


class ShapeError(PolarsError):
    """Lengths or widths that must agree do not."""


class SQLInterfaceError(PolarsError):
    """SQL does not parse, or names a table or function that does not exist."""


class SQLSyntaxError(PolarsError):
    """SQL parses, but breaks a rule of the language."""


class StructFieldNotFoundError(PolarsError):
    """A struct lacks a field that was asked for."""


class RowsError(PolarsError):
    """A predicate that must match one row matched another number."""


class NoRowsReturnedError(RowsError):
    """A predicate that must match one row matched none."""


class TooManyRowsReturnedError(RowsError):
    """A predicate that must match one row matched several."""


class MemoryLimitError(PolarsError, MemoryError):
    """The query cannot run within the memory limit.

    Most work spills to disk instead. This is for what must fit, such as the result of `collect`.
    The message names the operator or function, the limit and a remedy.

    Examples:
        >>> numbers = pl.LazyFrame({"n": range(10_000)})
        >>> try:
        ...     numbers.join(numbers, how="cross").collect(memory_limit="10MB")
        ... except pl.exceptions.MemoryLimitError:
        ...     print("too large to collect: sink it to a file")
        too large to collect: sink it to a file
    """


class CancelledError(PolarsError):
    """The query was stopped before it ended.

    A query from `collect(background=True)` raises it when fetched after `cancel`. It is also the
    base of `QueryTimeoutError`.

    Examples:
        >>> numbers = pl.LazyFrame({"n": range(100_000)})
        >>> pairs = numbers.join(numbers, how="cross")
        >>> running = pairs.select((pl.col("n") ^ pl.col("n_right")).max()).collect(background=True)
        >>> running.cancel()
        >>> try:
        ...     running.fetch_blocking()
        ... except pl.exceptions.CancelledError as error:
        ...     print(error)
        the query was cancelled
    """


class QueryTimeoutError(CancelledError, TimeoutError):
    """The query did not end within its `timeout`.

    Examples:
        >>> numbers = pl.LazyFrame({"n": range(100_000)})
        >>> pairs = numbers.join(numbers, how="cross")
        >>> try:
        ...     pairs.select((pl.col("n") ^ pl.col("n_right")).max()).collect(timeout=0.01)
        ... except pl.exceptions.QueryTimeoutError:
        ...     print("gave up")
        gave up
    """


class InternalError(PolarsError):
    """A fault in frazil, never in the query. The process can go on.

    It takes the place of Polars' panic, so code that catches `PanicException` catches it.

    Examples:
        >>> pl.exceptions.PanicException is pl.exceptions.InternalError
        True
    """


PanicException = InternalError


class PolarsWarning(Warning):
    """The base of every warning that is frazil's own."""


class DataOrientationWarning(PolarsWarning):
    """A constructor guessed that its input is a list of rows."""


class PerformanceWarning(PolarsWarning):
    """There is a faster way to get the same result."""


# frazil raises none of what follows. They exist for code that catches or filters them.


class ArgumentRemovedError(TypeError):
    """A keyword no longer exists."""


class AttributeRemovedError(AttributeError):
    """A name no longer exists."""


class ModuleUpgradeRequiredError(ModuleNotFoundError):
    """An optional library is too old."""


class ParameterCollisionError(PolarsError):
    """One parameter was given twice."""


class StringCacheMismatchError(PolarsError):
    """Categoricals from different sets of categories met."""


class CategoricalRemappingWarning(PerformanceWarning):
    """Categoricals had to be given new codes."""


class PolarsInefficientMapWarning(PerformanceWarning):
    """An expression could do what a Python function does."""


class ChronoFormatWarning(PolarsWarning):
    """A format string may not mean what it seems to."""


class CustomUFuncWarning(PolarsWarning):
    """A user's ufunc is handled differently from NumPy's."""


class MapWithoutReturnDtypeWarning(PolarsWarning):
    """A Python function's result has no declared type."""


class UnstableWarning(PolarsWarning):
    """A feature may still change."""
