"""Table to sample to judgments."""
