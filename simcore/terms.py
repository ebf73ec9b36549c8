"""The names of labels, variables and models. Any layer can use them: nothing is imported."""

SENSES = ("bad", "good")
EASES = ("sure", "unsure")
SPLITS = ("train", "test")
SUBSETS = ("all", "sure")
ANNOTATOR_KINDS = ("person", "model", "imported")

MOST_WORD_LENGTH = 300  # The longest word that a study accepts, in characters.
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

SPACES = {
    "Pmi": "the attributes weighed by PMI",
    "Svd": "200 SVD dimensions",
    "Broad": "the first 30 SVD dimensions",
    "Topic": "the attributes without their relations",
    "Kin": "the directions on which coordinated words agree",
    "Peer": "the vectors averaged with those of coordinated words",
}
_IN_A_SPACE = {
    "Cos": "Cosine of the two words, by {}",
    "Scaled": "The words' cosine over their mean cosine with their 10 nearest, by {}",
    "RankLow": "The better of the words' ranks among each other's neighbours, by {}",
    "RankHigh": "The worse of the words' ranks among each other's neighbours, by {}",
    "Common": "Overlap of the words' 50 nearest neighbours, by {}",
}
LINKED_SPACES = ("Pmi", "Peer")
_LINKED = "Log of how much the words' 20 nearest neighbours are coordinated with each other, by {}"
FEATURES = {
    **{s + end: text.format(by) for s, by in SPACES.items() for end, text in _IN_A_SPACE.items()},
    **{f"{space}Linked": _LINKED.format(SPACES[space]) for space in LINKED_SPACES},
    "Spelling": "How alike the words are spelt, by their sequences of 2 to 5 characters",
    "ListCommon": "Overlap of the two words' lists in the table",
    "TopShare": "Share of PmiCos that the largest single attribute gives",
    "Relations": "Effective number of relations among the shared attributes",
    "RoleCos": "How alike the words' counts are spread over the relations",
    "Mutual": "PMI of the two words in a relation that holds both ways, such as coordination",
    "OneWay": "PMI of the two words in any other relation, such as a compound",
    "TotalLow": "Sum of the counts of the rarer word",
    "TotalHigh": "Sum of the counts of the more frequent word",
    "PeakLow": "Share of a word's counts on its commonest attribute: the lower of the two",
    "PeakHigh": "Share of a word's counts on its commonest attribute: the higher of the two",
}
EVERY_VARIABLE = VARIABLES | FEATURES
# The variables that spread over orders of magnitude, each with the value at which it is capped.
LOG_SCALED = {
    **dict.fromkeys(("NShared", "NHead", "NTail", "TotalLow", "TotalHigh", "Relations"), 1e30),
    **dict.fromkeys(("Rank", "Knar", *(name for name in FEATURES if "Rank" in name)), 200.0),
}
_FAMILIES = {
    **{space: [space + end for end in _IN_A_SPACE] for space in SPACES},
    "Linked": [f"{space}Linked" for space in LINKED_SPACES],
    "Rank, Knar": ["Rank", "Knar"],
    "Sizes": ["NShared", "NHead", "NTail", "TotalLow", "TotalHigh"],
    "Shares": ["PHead", "PTail", "HShared", "TShared"],
    "Peak": ["PeakLow", "PeakHigh"],
}


def family_of(variable: str) -> str:
    """Name the group of variables that say nearly the same as this one."""
    return next((name for name, members in _FAMILIES.items() if variable in members), variable)


FORMULAS = {
    "rank": ("Sim", "Rank", "Knar", "NShared", "NHead", "NTail", "PHead", "PTail"),
    "count": ("NShared", "NHead", "NTail", "PHead", "PTail"),
    "ratio": ("NShared", "HShared", "TShared", "PHead", "PTail"),
}
SIX_TREES = tuple(f"{formula}/{subset}" for subset in SUBSETS for formula in FORMULAS)
_TREE = "The thesis's {} tree, trained on {} pairs"
MODELS = {
    **{name: _TREE.format(*name.split("/")) for name in SIX_TREES},
    "tree/wide": "A tree of at most three questions, on all variables",
    "logistic": "Logistic regression on all variables",
    "kernel": "Kernel ridge regression on all variables",
    "forest": "A forest of randomised trees on all variables",
}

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
