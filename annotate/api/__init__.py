"""The JSON API. entry.py loads it when its first address is asked for."""
