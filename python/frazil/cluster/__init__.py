"""Runs a query's stages, which the engine plans, as tasks on Ray."""
