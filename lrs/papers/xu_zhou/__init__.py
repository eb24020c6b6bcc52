"""Xu and Zhou (2023): double-local rough sets."""
