"""Word vectors: reading and writing their files, and making them with an encoder."""
