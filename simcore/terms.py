"""The names of labels, variables and models. Any layer can use them."""

from collections.abc import Iterable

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

# Other sources than the table put their name before a feature's: vectors:minilm:Cos,
# wordnet:oewn:Path, or imported:Concreteness for a column of the user's own.
IMPORTED = "imported"
KNOWN = "Known"  # the feature that says whether a source has both words
_IN_VECTORS = {
    **_IN_A_SPACE,
    "Broad": "Cosine of the two words in the 40 strongest dimensions, by {}",
    KNOWN: "1 if both words are in {}, else 0",
}
SOURCE_FEATURES = {
    "vectors": {end: text.format("the vectors {}") for end, text in _IN_VECTORS.items()},
    "blend": {
        end: text.format("the blend of vectors and counts that {} shaped")
        for end, text in _IN_VECTORS.items()
    },
    "wordnet": {
        "WuPalmer": "The best Wu–Palmer similarity of any two senses in {}",
        "Path": "1 / (1 + the fewest steps between any two senses) in {}",
        "FirstWuPalmer": "The best Wu–Palmer similarity of the first two senses in {}",
        "FirstPath": "1 / (1 + the fewest steps between the first two senses) in {}",
        "Specific": "How specific a class the words share in {}, with early senses counting more",
        "Classes": "Overlap of all the classes above the words in {}, by sense order",
        "Near": "Overlap of the classes close above the words in {}, by sense order",
        KNOWN: "1 if the wordnet {} has both words, else 0",
    },
}


def source_of(column: str) -> str:
    """Name a column's source, as in vectors:minilm. The table's variables give ""."""
    return column.rpartition(":")[0]


def kind_of(source: str) -> str:
    """Return vectors, wordnet, blend or imported, for a source or one of its columns."""
    return source.partition(":")[0]


def features_in(columns: Iterable[str]) -> list[str]:
    """Pick the additional features among a frame's columns, always in the same order."""
    names = set(columns)
    kinds = (*SOURCE_FEATURES, IMPORTED)
    of_sources = (name for name in names if kind_of(source_of(name)) in kinds)
    return [*(name for name in FEATURES if name in names), *sorted(of_sources)]


def variables_in(columns: Iterable[str]) -> list[str]:
    """Pick the ten variables and the additional features among a frame's columns, in order."""
    names = set(columns)
    return [*(name for name in VARIABLES if name in names), *features_in(names)]


def meaning_of(variable: str) -> str:
    if not source_of(variable):
        return EVERY_VARIABLE[variable]
    if kind_of(variable) == IMPORTED:
        return "A column that was imported with the labels"
    kind, name, feature = variable.split(":")
    return SOURCE_FEATURES[kind][feature].format(name)


def log_cap(variable: str) -> float:
    """Return the value to cap a variable at, if it spreads over orders of magnitude, or else 0."""
    if variable in ("NShared", "NHead", "NTail", "TotalLow", "TotalHigh", "Relations"):
        return 1e30
    is_rank = variable.endswith(("RankLow", "RankHigh")) and kind_of(variable) != IMPORTED
    return 200.0 if is_rank or variable in ("Rank", "Knar") else 0.0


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
    if kind_of(variable) in SOURCE_FEATURES:
        return source_of(variable)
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
