"""The regions of a concept."""
