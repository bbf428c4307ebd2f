"""Benchmarks of frazil beside its peers. See docs/benchmarks.md."""
