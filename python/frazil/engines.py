"""The values of the `engine` keyword. All run the one engine, which streams: here or on Ray."""

from __future__ import annotations

from typing import ClassVar, Literal, TypeAlias

from frazil._keywords import check_choice, check_count, refuse_unbuilt


class Engine:
    """An engine as an object rather than by its name."""

    name: ClassVar[str]

    def __init__(self, *, monitoring: bool | None = None) -> None:
        refuse_unbuilt(type(self).__name__, monitoring=monitoring)
        self.monitoring = monitoring

    @property
    def plan_engine(self) -> str:
        """The name by which `explain` knows this engine."""
        return self.name

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


class InMemoryEngine(Engine):
    """The same as `engine="in-memory"`."""

    name = "in-memory"


class StreamingEngine(Engine):
    """The same as `engine="streaming"`."""

    name = "streaming"


class RayEngine(Engine):
    """Runs on the Ray cluster at `address`; without one, on that in use, or else a new local one.

    Pass it as `engine` to `collect`, `explain`, `profile` or a file sink. Files must be where all
    nodes see them.

    Args:
        address: The cluster's head, as "host:port". Nothing connects until a query runs.
        partitions: How many ways rows are split: by default, as many as the cluster can work on at
            once.

    Examples:
        >>> engine = pl.RayEngine(partitions=4)
        >>> sales = pl.LazyFrame({"shop": ["east", "west"], "amount": [3, 5]})
        >>> print(sales.filter(pl.col("amount") > 4).explain(engine=engine))
        STAGE 0: 1 task
          SCAN table of 2 rows [shop, amount] WHERE [(col("amount") > 4)]
    """

    name = "ray"

    def __init__(self, address: str | None = None, partitions: int | None = None) -> None:
        super().__init__()
        if partitions is not None and check_count("partitions", partitions) == 0:
            raise ValueError("`partitions` must be above zero")
        self.address = address
        self.partitions = partitions

    def __repr__(self) -> str:
        return f"RayEngine(address={self.address!r}, partitions={self.partitions})"


EngineType: TypeAlias = Literal["auto", "in-memory", "streaming", "ray"] | Engine


def ray_engine(engine: object) -> RayEngine | None:
    """The cluster's settings, if `engine` asks for one."""
    return RayEngine() if engine == "ray" else engine if isinstance(engine, RayEngine) else None


def check_engine(engine: object) -> None:
    """Raise unless `engine` is one that runs in this process."""
    if ray_engine(engine):
        raise NotImplementedError(
            "this cannot run on Ray yet; `collect`, `explain`, `profile` and the file sinks can"
        )
    if not isinstance(engine, Engine) and engine != "cpu":
        check_choice("engine", engine, ("auto", "in-memory", "streaming", "ray"))
