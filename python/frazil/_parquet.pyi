"""Loads libparquet, and has no names. See src/binding/preload/parquet.cpp."""
