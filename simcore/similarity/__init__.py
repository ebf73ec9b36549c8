"""From counts to a table: weights, measures, the ranking kernel, and a pair's variables."""
