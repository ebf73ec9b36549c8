"""Looking into counts and tables: why a word has its list, and how good the lists look."""
