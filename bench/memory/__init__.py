"""Jobs from Parquet to Parquet whose working sets are several times a memory limit."""
