"""Frames for machine learning."""
