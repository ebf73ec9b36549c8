"""Gold standards, and what tables scored on them."""
