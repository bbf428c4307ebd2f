"""Databases, through ADBC, SQLAlchemy and DB-API connections."""

from frazil.io.database.reading import read_database, read_database_uri, scan_database

__all__ = ["read_database", "read_database_uri", "scan_database"]
