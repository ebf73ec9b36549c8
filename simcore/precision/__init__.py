"""The share of good pairs in a table, and the differences between tables, with intervals."""
