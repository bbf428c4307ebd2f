"""Delta and Iceberg tables. Their libraries list files and commit; the engine handles the rows."""
