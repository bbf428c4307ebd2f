"""Every function and frame method, on each main type, beside Polars."""
