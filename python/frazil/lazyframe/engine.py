"""The values of the `engine` keyword. All of them run the one engine, which streams."""

from __future__ import annotations

from typing import ClassVar, Literal, TypeAlias

from frazil._keywords import check_choice, refuse_unbuilt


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


EngineType: TypeAlias = Literal["auto", "in-memory", "streaming"] | Engine


def check_engine(engine: object) -> None:
    """Raise ValueError unless `engine` is one that frazil has."""
    if not isinstance(engine, Engine) and engine != "cpu":
        check_choice("engine", engine, ("auto", "in-memory", "streaming"))
