"""From counts to a table of each word's most similar words."""
