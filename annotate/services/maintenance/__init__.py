"""Backing up, restoring, deleting and checking an installation."""
