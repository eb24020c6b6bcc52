"""The decision table: columns as codes, their cuts, and the counts per granule and class."""
