"""Compiled loops and their working structures: arrays in, arrays out."""
