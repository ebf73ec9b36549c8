"""The wider variables: what else the counts say about a pair, beyond the thesis's ten."""
