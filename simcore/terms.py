"""The names of labels, variables and models. Any layer can use them."""

from collections.abc import Iterable

SENSES = ("bad", "good")
EASES = ("sure", "unsure")
SPLITS = ("train", "test")
SUBSETS = ("all", "sure")
ANNOTATOR_KINDS = ("person", "model", "imported")

MOST_WORD_LENGTH = 300  # The longest word that a study accepts, in characters.
ABSENT = 1_000_000  # the Rank or Knar of a word that is not on the other's list

# Each meaning can follow its name in brackets: Knar (the head's rank in the tail's list).
VARIABLES = {
    "Sim": "The pair's score in the table",
    "Rank": "The tail's rank in the head's list",
    "Knar": "The head's rank in the tail's list",
    "NShared": "The number of attributes that the two words share",
    "NHead": "The number of the head's attributes",
    "NTail": "The number of the tail's attributes",
    "PHead": "The share of the head's counts that falls on shared attributes",
    "PTail": "The share of the tail's counts that falls on shared attributes",
    "HShared": "The share of the head's attributes that the tail has too",
    "TShared": "The share of the tail's attributes that the head has too",
}
WHOLE_VARIABLES = ("Rank", "Knar", "NShared", "NHead", "NTail")

SPACES = {
    "Pmi": "the attributes, weighted by pointwise mutual information (PMI)",
    "Svd": "the attributes, reduced to 200 dimensions by SVD",
    "Broad": "the attributes, reduced to 30 dimensions by SVD",
    "Topic": "the attributes without their relations",
    "Kin": "the dimensions on which coordinated words (cats and dogs) agree",
    "Peer": "each word's vector, averaged with those of the words it is coordinated with",
}
_IN_A_SPACE = {
    "Cos": "The cosine of the two words, using {}",
    "Scaled": "The words' cosine, relative to that with their 10 nearest neighbours, using {}",
    "RankLow": "The better of the words' ranks among each other's neighbours, using {}",
    "RankHigh": "The worse of the words' ranks among each other's neighbours, using {}",
    "Common": "The overlap of the words' 50 nearest neighbours, using {}",
}
LINKED_SPACES = ("Pmi", "Peer")
_LINKED = "How much the words' 20 nearest neighbours are coordinated with each other, using {}"
FEATURES = {
    **{s + end: text.format(by) for s, by in SPACES.items() for end, text in _IN_A_SPACE.items()},
    **{f"{space}Linked": _LINKED.format(SPACES[space]) for space in LINKED_SPACES},
    "Spelling": "How alike the words are spelt, by their sequences of 2 to 5 characters",
    "ListCommon": "The overlap of the two words' lists in the table",
    "TopShare": "The share of the words' cosine (PmiCos) that comes from one attribute alone",
    "Relations": "The effective number of different relations among the shared attributes",
    "RoleCos": "How similarly the words' counts are spread over the grammatical relations",
    "Mutual": "How strongly the words occur together (PMI) in coordination or a relation like it",
    "OneWay": "How strongly the words occur together (PMI) in other relations, as in a compound",
    "TotalLow": "The sum of the counts of the rarer word",
    "TotalHigh": "The sum of the counts of the more frequent word",
    "PeakLow": "The share of a word's counts on its commonest attribute: the lower of the two",
    "PeakHigh": "The share of a word's counts on its commonest attribute: the higher of the two",
}
EVERY_VARIABLE = VARIABLES | FEATURES

# Other sources than the table put their name before a feature's: vectors:minilm:Cos,
# wordnet:oewn:Path, or imported:Concreteness for a column of the user's own.
IMPORTED = "imported"
KNOWN = "Known"  # the feature that says whether a source has both words
_IN_VECTORS = {
    **_IN_A_SPACE,
    "Broad": "The cosine of the two words in the 40 strongest dimensions, using {}",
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
        "Specific": "How specific a hypernym the words share in {}, early senses counting more",
        "Classes": "The overlap of all the words' hypernyms in {}, early senses counting more",
        "Near": "The overlap of the words' closest hypernyms in {}, early senses counting more",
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
_TREE = "Piitulainen's tree with the {} variables, trained on {} pairs"
MODELS = {
    **{name: _TREE.format(*name.split("/")) for name in SIX_TREES},
    "tree/wide": "A decision tree of at most three levels, with all variables and features",
    "logistic": "Logistic regression with all variables and features",
    "kernel": "Kernel ridge regression with all variables and features",
    "forest": "A forest of randomised trees with all variables and features",
}

RATES = {
    "overall": "Overall (accuracy)",
    "expected_good": "Expected good (recall)",
    "expected_bad": "Expected bad (recall)",
    "predicted_good": "Predicted good (precision)",
    "predicted_bad": "Predicted bad (precision)",
}

NAME_RULES = {
    "auto": "Leave out names, as the corpus marks them",
    "capitals": "Leave out every word with a capital letter",
    "keep": "Keep names",
}
