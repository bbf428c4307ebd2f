"""Queries on an object store that is 30 ms away."""
