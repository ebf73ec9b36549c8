"""From judgments to labels, and the files that carry both."""
