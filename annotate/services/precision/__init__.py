"""Estimating the precision of a study's tables, and keeping the latest estimate."""
