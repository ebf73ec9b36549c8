"""The study's vocabulary, free of heavy imports so that any layer can use it."""

SENSES = ("bad", "good")
EASES = ("sure", "unsure")
SPLITS = ("train", "test")
SUBSETS = ("all", "sure")
KINDS = ("person", "model", "imported")

MOST_WORD_LENGTH = 300  # in a study
ABSENT = 1_000_000  # the Rank or Knar of a word that is not on the other's list

VARIABLES = {
    "Sim": "The table's score",
    "Rank": "Place of the tail in the head's list",
    "Knar": "Place of the head in the tail's list",
    "NShared": "Attributes of both words",
    "NHead": "Attributes of the head",
    "NTail": "Attributes of the tail",
    "PHead": "Share of the head's counts on shared attributes",
    "PTail": "Share of the tail's counts on shared attributes",
    "HShared": "NShared / NHead",
    "TShared": "NShared / NTail",
}
WHOLE_VARIABLES = ("Rank", "Knar", "NShared", "NHead", "NTail")

RATES = {
    "overall": "Overall",
    "expected_good": "Expected good",
    "expected_bad": "Expected bad",
    "predicted_good": "Predicted good",
    "predicted_bad": "Predicted bad",
}

NAME_RULES = {
    "auto": "Leave out names, as the corpus marks them",
    "capitals": "Leave out every word with a capital letter",
    "keep": "Keep names",
}
