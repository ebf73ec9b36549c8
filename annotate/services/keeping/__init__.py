"""The installation's data as a whole."""
