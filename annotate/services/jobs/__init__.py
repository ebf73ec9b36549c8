"""Slow work of any stage, as jobs in a queue."""
