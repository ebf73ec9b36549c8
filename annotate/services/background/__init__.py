"""Slow work of any stage, as jobs."""
