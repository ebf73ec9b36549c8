"""Bytes in and out: streams, users' tables, and the folders that hold counts and tables."""
