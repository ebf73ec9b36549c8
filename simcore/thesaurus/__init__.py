"""A study's thesaurus: its lists, their corrections and their export."""
