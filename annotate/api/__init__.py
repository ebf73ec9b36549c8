"""The JSON API. entry.py loads it when its first address is asked for.

An operation's docstring is its text in the OpenAPI description.
"""
