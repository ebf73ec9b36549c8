"""The annotators' side of a study: getting pairs and answering them."""
