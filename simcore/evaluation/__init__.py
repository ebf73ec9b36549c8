"""Judging a table without labelling it: gold standards, comparisons and sweeps."""
