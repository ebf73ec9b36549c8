"""The JSON API. views/api.py loads it when its first address is asked for."""
