"""Paths, URLs and the secrets that open them. Nothing here knows of formats or frames."""
