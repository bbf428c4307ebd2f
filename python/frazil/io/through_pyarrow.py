"""What `use_pyarrow=True` asks for: pyarrow's reader or writer instead of the engine's."""

from __future__ import annotations

from typing import Any

from frazil._extras import require
from frazil._keywords import refuse_unbuilt
from frazil.combine import concat
from frazil.dataframe import DataFrame
from frazil.io import sources
from frazil.storage.files import publishing


def read_parquet(keywords: dict[str, Any]) -> DataFrame:
    """`pyarrow.parquet.read_table`, with `pyarrow_options`."""

    if keywords["hive_schema"] is not None:
        raise TypeError("`hive_schema` cannot go with `use_pyarrow`: see `pyarrow_options`")
    refuse_unbuilt(
        "read_parquet(use_pyarrow=True)",
        credential_provider=keywords["credential_provider"] not in (None, "auto"),
        decryption=keywords["decryption"] is not None,
        missing_columns=keywords["missing_columns"] != "raise",
        extra_columns=keywords["extra_columns"] != "raise",
        schema_mode=keywords["schema_mode"] != "strict",
        **{name: keywords[name] for name in ("schema", "include_file_paths", "storage_options")},
    )
    pyarrow, parquet = require("pyarrow", "pyarrow"), require("pyarrow.parquet", "pyarrow")
    options = {"memory_map": keywords["memory_map"], **(keywords["pyarrow_options"] or {})}
    if keywords["hive_partitioning"] is False:
        options.setdefault("partitioning", None)
    columns = keywords["columns"]
    if columns and all(isinstance(column, str) for column in columns):
        options["columns"] = [columns] if isinstance(columns, str) else list(columns)
    files = [
        pyarrow.BufferReader(source) if isinstance(source, bytes) else source
        for source in sources.contents(keywords["source"])
    ]
    rows = concat([DataFrame(parquet.read_table(file, **options)) for file in files])
    return sources.select_rows(rows.lazy(), keywords).collect()


def write_parquet(keywords: dict[str, Any]) -> None:
    """`pyarrow.parquet.write_table`, or with the option "partition_cols" `write_to_dataset`."""
    refuse_unbuilt(
        "write_parquet(use_pyarrow=True)",
        credential_provider=keywords["credential_provider"] not in (None, "auto"),
        **{
            name: keywords[name]
            for name in (
                "partition_by",
                "metadata",
                "storage_options",
                "mkdir",
                "mode",
                "commit_id",
                "arrow_schema",
                "encryption",
                "bloom_filters",
            )
        },
    )
    if not isinstance(keywords["statistics"], bool):
        raise ValueError("with `use_pyarrow`, `statistics` must be True or False")
    parquet = require("pyarrow.parquet", "pyarrow")
    table, file = keywords["self"].to_arrow(), keywords["file"]
    options = {
        "compression": keywords["compression"],
        "write_statistics": keywords["statistics"],
        **{
            name: keywords[name]
            for name in ("compression_level", "row_group_size", "data_page_size")
        },
        **(keywords["pyarrow_options"] or {}),
    }
    if options["compression"] == "uncompressed":
        options["compression"] = None
    if options.get("partition_cols"):
        parquet.write_to_dataset(table, file, **options)
        return
    with publishing(file) as output:
        parquet.write_table(table, output, **options)
