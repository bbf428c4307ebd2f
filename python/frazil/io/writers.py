"""The methods by which frames write files."""

from __future__ import annotations

from os import PathLike

from frazil.frame.base import FrameBase


def _write_parquet(frame: FrameBase, path: str | PathLike[str], compression: str) -> None:
    keywords = {"compression": compression, "statistics": True, "mkdir": False}
    frame._query().sink_parquet(path, keywords, True)


class Sinks(FrameBase):
    """The methods by which a LazyFrame writes files."""

    def sink_parquet(
        self, path: str | PathLike[str], *, compression: str = "zstd", engine: str = "auto"
    ) -> None:
        """Run the query into a Parquet file, which appears only once it is complete."""
        _write_parquet(self, path, compression)


class Writers(FrameBase):
    """The methods by which a DataFrame writes files."""

    def write_parquet(self, file: str | PathLike[str], *, compression: str = "zstd") -> None:
        """Write a Parquet file, which appears only once it is complete."""
        _write_parquet(self, file, compression)
