"""From counts or vectors to a table of each word's most similar words."""
