"""The part of speech that a tag stands for, in the common tag sets."""

import re
from functools import lru_cache

# The parts of speech that wordnets have.
PARTS_OF_SPEECH = ("noun", "verb", "adjective", "adverb")
# Counts store a word's part of speech as its position here, or as UNKNOWN.
WORD_CLASSES = (*PARTS_OF_SPEECH, "other")
UNKNOWN = -1

# Universal Dependencies, Penn, CLAWS, STTS, CGN, SUC and one-letter tags, in the order above.
_TAGS = (
    r"NOUN|PROPN?|SUBST|N|NN\w*|NP[S\d]?|NE|PM",
    r"VERB|AUX|V|V[ABDHMV]\w*|MD|WW",
    r"ADJ\w*|A|J|JJ\w*|AJ\w?",
    r"ADV|R|RB\w?|RR\w?|AV0?|BW|AB",
    r"ADP|[CS]?CONJ|DET|INTJ|NUM|PART|PRON|PUNCT|SYM|X|CC|CD|[PW]?DT|EX|IN|PRP|RP|TO|UH|WP|WRB",
)


@lru_cache(maxsize=4096)
def word_class(tag: str) -> int:
    """Return the position in `WORD_CLASSES` that a tag stands for, or `UNKNOWN`.

    Only the first letters and digits count, so `VB*` and `WW|pv|tgw` are both verbs.
    """
    start = re.split(r"[\W_]", tag.upper(), maxsplit=1)[0]
    return next((at for at, tags in enumerate(_TAGS) if re.fullmatch(tags, start)), UNKNOWN)
