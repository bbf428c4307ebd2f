"""Queries derived from TPC-H. The results are not comparable to published TPC-H results."""
