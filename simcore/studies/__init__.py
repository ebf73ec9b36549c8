"""A study's pairs, its judgments, and the labels that they make."""
