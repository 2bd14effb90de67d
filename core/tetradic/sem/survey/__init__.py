"""Fits for data as surveys give them: ordinal, incomplete, not normal, clustered or in groups."""
