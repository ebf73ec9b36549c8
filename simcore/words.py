"""Words as text: their normal form, compound marks and tags, and the rule for names."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np

# Lemmatisers mark the joint of a compound with #, | or _, as in vero#uudistus. A mark counts
# only between other characters, so C# and _ are words of their own.
_COMPOUND_MARK = re.compile(r"(?<=[^#|_])[#|_]+(?=[^#|_])")

# Other tools write a part of speech after each word: mouse#NN, mouse_NOUN, mouse/N or mouse-n.
_TAG_SEPARATORS = "#_/|-.:"
_TAG = re.compile(r"[A-Z][A-Z0-9$+]{0,7}|[nvajr]|nn[ps]*|noun|propn|verb|adj|adv")
_NAME_TAGS = frozenset({"PROPN", "NNP", "NNPS", "NP", "NPS", "NP0", "NE"})


def normal(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def lower_case(text: str) -> str:
    """Like `str.lower`, but the Turkish İ becomes a plain i, not an i with a second dot."""
    return text.lower().replace("i\N{COMBINING DOT ABOVE}", "i")


def has_letter_or_digit(text: str) -> bool:
    return any(map(str.isalnum, text))


def compound_parts(word: str) -> list[str]:
    """Split a word at its compound marks. A word without any is its own only part."""
    return _COMPOUND_MARK.split(word)


def compound_marks(word: str) -> list[str]:
    """Return the marks that stand between a word's `compound_parts`."""
    return _COMPOUND_MARK.findall(word)


@dataclass(frozen=True)
class TaggedWords:
    """A vocabulary's words without their tags, and each word's tag, or "" if it has none."""

    words: list[str]
    tags: list[str]


def split_tags(words: Sequence[str]) -> TaggedWords:
    """Split the part-of-speech tags off a vocabulary of distinct words, such as mouse#NN.

    One word cannot show whether it has a tag: TCP/IP has none. So tags are split off only where
    most of the vocabulary has one after the same separator. Otherwise the words stay as they
    are. Two words may come out alike, as run#NN and run#VB do.
    """
    sample = words[:: len(words) // 1000 + 1]
    for separator in _TAG_SEPARATORS:
        if 3 * sum(bool(_split_tag(word, separator)[1]) for word in sample) > 2 * len(sample):
            parts = [_split_tag(word, separator) for word in words]
            return TaggedWords([bare for bare, _ in parts], [tag for _, tag in parts])
    return TaggedWords(list(words), [""] * len(words))


def _split_tag(word: str, separator: str) -> tuple[str, str]:
    bare, _, tag = word.rpartition(separator)
    return (bare, tag) if bare and _TAG.fullmatch(tag) else (word, "")


def capitalised(words: Sequence[str]) -> "np.ndarray":
    """Mark the names in a vocabulary whose corpus is unknown.

    A name has a capital letter, or the tag of a name. The capitals of a tag do not count.
    """
    import numpy as np  # Every command imports this module, and most need no NumPy.

    split = split_tags(words)
    pairs = zip(split.words, split.tags, strict=True)
    return np.array(
        [word != word.lower() or tag.upper() in _NAME_TAGS for word, tag in pairs], bool
    )
