"""Scoring tables on gold standards."""
