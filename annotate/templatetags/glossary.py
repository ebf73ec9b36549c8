"""The terms that pages explain where they first use them."""

from django.utils.text import slugify

# Each text follows its term, and the two make a whole sentence.
MEANINGS = {
    "Head": "is a word whose similar words are listed.",
    "Tail": "is a word on the head's list.",
    "Sense": "says whether a pair is good or bad. It does not mean a word sense.",
    "Ease": "says whether the annotator was sure or unsure.",
    "Attribute": "is a context in which a word occurs, such as “object of drink”.",
    "Overall": "is the share of all pairs that the model gets right (accuracy).",
    "Expected good": "is the share of good pairs that the model calls good (recall).",
    "Expected bad": "is the share of bad pairs that the model calls bad.",
    "Predicted good": "is the share of pairs called good that really are good (precision).",
    "Predicted bad": "is the share of pairs called bad that really are bad.",
    "Rank": "is the tail's place in the head's list.",
    "Knar": "is the head's place in the tail's list.",
}
WITH_ARTICLE = {"Head": "A head", "Tail": "A tail", "Attribute": "An attribute", "Rank": "The rank"}
_RATES = ("Overall", "Expected good", "Expected bad", "Predicted good", "Predicted bad")


def anchor_of(term: str) -> str:
    """Name the heading of docs/glossary.md under which a term is explained."""
    return "five-rates" if term in _RATES else slugify(term)
