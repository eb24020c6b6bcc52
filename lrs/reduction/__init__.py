"""Reducts: their kinds, the greedy search and the exact searches."""
