"""Turning lexicons into the nouns' hierarchy, as flat arrays."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from simcore.errors import HeadtailError
from simcore.evaluation import lexicons
from simcore.evaluation.gold import Paths, as_paths
from simcore.evaluation.lexicons import Lexicon
from simcore.evaluation.lmf import read_lexicons
from simcore.evaluation.matching import Vocabulary, distinct
from simcore.evaluation.wordnet import Wordnet
from simcore.progress import Progress, silent
from simcore.words import normal

MOST_ANCESTORS = 500  # of a synset; under 40 in the English wordnets
ROOT = ""  # the simulated one, which gets number 0
Hypernyms = Callable[[str], list[str]]


def read_wordnet(sources: Paths, progress: Progress = silent) -> Wordnet:
    """Read a wordnet from WN-LMF files or installed lexicons (`oewn` or `oewn:2024`).

    A lexicon that borrows its relations comes with the one that lends them, unless that one is
    installed.
    """
    read: dict[str, Lexicon] = {}
    paths = as_paths(sources)
    for path in paths:
        progress(f"Reading {path.name}", 0)
        found = (
            read_lexicons(path, progress) if path.exists() else [lexicons.read_installed(str(path))]
        )
        read |= {lexicon.name: lexicon for lexicon in found}
    own, lenders = _own_and_lenders(list(read.values()))
    if not own.nouns:
        raise HeadtailError(f"{own.name} has no nouns.")
    progress("Indexing the wordnet", 0)
    return _indexed(own, lenders, paths)


def _own_and_lenders(read: list[Lexicon]) -> tuple[Lexicon, list[Lexicon]]:
    owns = [lexicon for lexicon in read if lexicon.requires or not lexicon.hypernyms] or read
    if len(owns) != 1:
        names = ", ".join(lexicon.name for lexicon in owns) or "none"
        raise HeadtailError(
            f"Give one wordnet, and any that it borrows its relations from. Found: {names}."
        )
    (own,) = owns
    lenders = [lexicon for lexicon in read if lexicon is not own]
    if own.requires and not lenders:
        if missing := [name for name in own.requires if name not in lexicons.installed()]:
            raise HeadtailError(
                f"{own.name} borrows its relations from {', '.join(missing)}. Give that file too."
            )
        lenders = list(map(lexicons.read_installed, own.requires))
    return own, lenders


def _hypernyms(own: Lexicon, lenders: list[Lexicon]) -> Hypernyms:
    """Borrow relations as wn does: by concept, through those that `own` has no synset for."""
    synsets, above = defaultdict(list), defaultdict(list)
    for synset, concept in own.concepts.items() if lenders else ():
        synsets[concept].append(synset)
    for lender in lenders:
        for synset, concept in lender.concepts.items():
            for hypernym in lender.hypernyms.get(synset, ()):
                if hypernym in lender.concepts:
                    above[concept].append(lender.concepts[hypernym])

    def hypernyms(synset: str) -> list[str]:
        # No synset's id begins with a space, so that marks a concept without one.
        concept = synset[1:] if synset.startswith(" ") else own.concepts.get(synset, "")
        borrowed = (synsets.get(other) or [f" {other}"] for other in above.get(concept, ()))
        return sorted({*own.hypernyms.get(synset, ()), *chain.from_iterable(borrowed)})

    return hypernyms


def _climb(
    synsets: Iterable[str], hypernyms: Hypernyms
) -> tuple[dict[str, int], list[int], list[dict[int, int]]]:
    """Number the synsets from the top down. Return the numbers, depths and steps to ancestors.

    Depth is the longest way to the simulated root. The link that would close a cycle is ignored.
    """
    numbers, depths, steps = {ROOT: 0}, [0], [{0: 0}]
    for start in synsets:
        path = {} if start in numbers else {start: hypernyms(start)}
        while path:
            synset, above = next(reversed(path.items()))
            if waiting := [other for other in above if other not in numbers and other not in path]:
                path[waiting[0]] = hypernyms(waiting[0])
                continue
            del path[synset]
            parents = [numbers[other] for other in above if other in numbers] or [0]
            own = {ancestor: n + 1 for ancestor, n in steps[parents[0]].items()}
            for parent in parents[1:]:
                for ancestor, n in steps[parent].items():
                    own[ancestor] = min(n + 1, own.get(ancestor, n + 1))
            if len(own) > MOST_ANCESTORS:
                raise HeadtailError(f"{synset} is past the limit of {MOST_ANCESTORS} ancestors.")
            numbers[synset] = len(steps)
            steps.append(own | {len(steps): 0})
            depths.append(1 + max(depths[parent] for parent in parents))
    return numbers, depths, steps


def _indexed(own: Lexicon, lenders: list[Lexicon], paths: Sequence[Path]) -> Wordnet:
    forms, synsets = zip(*own.nouns, strict=True)
    numbers, depths, steps = _climb(sorted(set(synsets)), _hypernyms(own, lenders))
    if max(depths) < 2:
        raise HeadtailError(
            f"{own.name} has no hypernyms of nouns. If it borrows them, give that wordnet too."
        )
    words = distinct(forms)
    of_word = Vocabulary(words).numbers(map(normal, forms))
    senses = np.unique(of_word * len(numbers) + [numbers[synset] for synset in synsets])
    about = {
        "files": [path.name for path in paths],
        "lexicon": own.name,
        "label": own.label,
        "borrows_from": [lender.name for lender in lenders] or None,
        "nouns": len(words),
        "synsets": len(set(synsets)),
    }
    return Wordnet(
        words,
        about,
        sense_starts=np.searchsorted(senses // len(numbers), np.arange(len(words) + 1)),
        senses=(senses % len(numbers)).astype(np.int32),
        depths=np.array(depths, np.int32),
        ancestor_starts=np.cumsum([0, *map(len, steps)]),
        ancestors=np.fromiter(chain.from_iterable(steps), np.int32),
        steps=np.fromiter(chain.from_iterable(map(dict.values, steps)), np.int16),
    )
