"""A table against gold standards, or against a study's labels."""
