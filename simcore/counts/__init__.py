"""From a corpus to counts of words and their attributes."""
