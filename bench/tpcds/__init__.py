"""Queries derived from TPC-DS, which each engine gets as the same SQL text."""
