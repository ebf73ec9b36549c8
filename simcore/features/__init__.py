"""The additional features of pairs that the stronger models learn from."""
