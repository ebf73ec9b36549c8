"""From labels to a run: the models, and how well they do."""
