"""From tokens, or from a file of counts, to a word-by-attribute matrix."""
