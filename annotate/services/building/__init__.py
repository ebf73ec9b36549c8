"""Corpus to counts to table."""
