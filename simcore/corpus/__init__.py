"""From corpus files to a stream of tokens."""
