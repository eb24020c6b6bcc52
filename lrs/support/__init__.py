"""Plumbing that knows nothing of rough sets."""
