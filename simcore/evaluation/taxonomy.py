"""Turning lexicons into a hierarchy of synsets, as flat arrays."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from simcore.errors import HeadtailError
from simcore.evaluation import lexicons
from simcore.evaluation.lexicons import Lexicon, Sense
from simcore.evaluation.lmf import read_lexicons
from simcore.evaluation.matching import WordMatcher, distinct
from simcore.evaluation.sources import Paths, as_paths
from simcore.evaluation.wordnet import Wordnet
from simcore.parts_of_speech import PARTS_OF_SPEECH
from simcore.progress import Progress, silent
from simcore.words import normal

MOST_ANCESTORS = 500  # of a synset; under 40 in the English wordnets
ROOT = ""  # the simulated root, which gets number 0
_PARTS = {"n": "noun", "v": "verb", "a": "adjective", "s": "adjective", "r": "adverb"}
Hypernyms = Callable[[str], list[str]]


def read_wordnet(sources: Paths, progress: Progress = silent) -> Wordnet:
    """Read a wordnet. This needs the `wordnet` extra.

    Parameters
    ----------
    sources : str, Path or a sequence of them
        WN-LMF files, or lexicons installed for wn, such as `oewn` or `oewn:2024`. Give an extension
        with its base, and a lexicon that borrows its relations with the one that lends them, unless
        those are installed.
    progress : callable, optional
        Called with a stage's name and the share of it that is done.

    Returns
    -------
    Wordnet
        A gold standard for `evaluate` and `sweep`.

    Notes
    -----
    The scores are the shares of synonyms, hypernyms, hyponyms and co-hyponyms among the first 1 and
    5 tails, and their mean similarity by Wu and Palmer (1994), as in van der Plas (2008)::

        wup(a, b) = 2k / (i + j + 2k)

    Here k is the depth of the deepest common ancestor, and i and j are the paths up to it.

    Examples
    --------
    >>> _ = Path("tiny.xml").write_text('''<?xml version="1.0" encoding="UTF-8"?>
    ... <!DOCTYPE LexicalResource SYSTEM "http://globalwordnet.github.io/schemas/WN-LMF-1.1.dtd">
    ... <LexicalResource><Lexicon id="t" label="Tiny" language="en" email="" license="" version="1">
    ... <LexicalEntry id="e"><Lemma writtenForm="big" partOfSpeech="a"/><Sense id="s" synset="y"/>
    ... </LexicalEntry><Synset id="y" ili="" partOfSpeech="a"/></Lexicon></LexicalResource>''')
    >>> simcore.read_wordnet("tiny.xml").words
    ['big']
    """
    paths = as_paths(sources)
    read = {lexicon.name: lexicon for path in paths for lexicon in _read(path, progress)}
    own, lenders = _own_and_lenders(_with_extensions(read, progress))
    about: dict[str, Any] = {"files": [path.name for path in paths], "lexicon": own.name}
    if own.requires and not lenders:
        installed = lexicons.installed()
        for name in own.requires:
            lenders += _read(Path(name), progress) if name in installed else []
        if missing := ", ".join(name for name in own.requires if name not in installed):
            if not _has_own_hierarchy(own):
                raise HeadtailError(
                    f"{own.name} borrows its relations from {missing}. Give that file too."
                )
            about["note"] = f"{own.name} was read without {missing}, which may add relations."
    about |= {"label": own.label, "borrows_from": [lender.name for lender in lenders] or None}
    progress("Indexing the wordnet", 0)
    return _indexed(own, lenders, about)


def _read(source: Path, progress: Progress) -> list[Lexicon]:
    progress(f"Reading {source.name}", 0)
    if source.exists():
        return read_lexicons(source, progress)
    with lexicons.exported(str(source)) as path:
        return read_lexicons(path, progress)


def _with_extensions(read: dict[str, Lexicon], progress: Progress) -> list[Lexicon]:
    """Return the whole lexicons, with each extension merged into its base."""
    while extensions := [one for one in read.values() if one.extends]:
        # An extension may itself be extended, so the outermost is merged first.
        bases = {one.extends for one in extensions}
        extension = next((one for one in extensions if one.name not in bases), extensions[0])
        del read[extension.name]
        base = str(extension.extends)
        if base not in read:
            if base not in lexicons.installed():
                raise HeadtailError(
                    f"{extension.name} is an extension of {base}. Give that wordnet's file too."
                )
            (read[base],) = _read(Path(base), progress)
        read[base].add_extension(extension)
    return list(read.values())


def _own_and_lenders(read: list[Lexicon]) -> tuple[Lexicon, list[Lexicon]]:
    """Tell the lexicon whose words are wanted from those that lend it their relations."""
    required = {name for lexicon in read for name in lexicon.requires}
    owns = [lexicon for lexicon in read if lexicon.name not in required]
    owns = [lexicon for lexicon in owns if lexicon.requires or not lexicon.hypernyms] or owns
    if len(owns) != 1:
        names = ", ".join(lexicon.name for lexicon in owns) or "none"
        raise HeadtailError(
            f"Give one wordnet, and any that it borrows its relations from. Found: {names}."
        )
    return owns[0], [lexicon for lexicon in read if lexicon is not owns[0]]


def _senses_by_part(lexicon: Lexicon) -> dict[str, list[Sense]]:
    found: dict[str, list[Sense]] = {part: [] for part in PARTS_OF_SPEECH}
    for sense in lexicon.senses:
        tag = lexicon.tags.get(sense.synset) or lexicon.tags.get(sense.entry)
        if tag in _PARTS:
            found[_PARTS[tag]].append(sense)
    return found


def _has_own_hierarchy(lexicon: Lexicon) -> bool:
    """Do the lexicon's own hypernyms link at least half of its noun and verb synsets?"""
    senses = _senses_by_part(lexicon)
    synsets = {sense.synset for sense in senses["noun"] + senses["verb"]}
    linked = {*lexicon.hypernyms, *chain.from_iterable(lexicon.hypernyms.values())}
    return 2 * len(synsets & linked) >= len(synsets)


def _hypernyms(own: Lexicon, lenders: list[Lexicon]) -> Hypernyms:
    """Return a function that gives a synset's own and borrowed hypernyms.

    As in wn, relations are borrowed by interlingual concept. A concept that `own` has no synset
    for stays in the hierarchy as a placeholder.
    """
    synsets, above = defaultdict(list), defaultdict(list)
    for synset, concept in own.concepts.items() if lenders else ():
        synsets[concept].append(synset)
    for lender in lenders:
        for synset, concept in lender.concepts.items():
            for hypernym in lender.hypernyms.get(synset, ()):
                if hypernym in lender.concepts:
                    above[concept].append(lender.concepts[hypernym])

    def hypernyms(synset: str) -> list[str]:
        # A placeholder's id is a space and its concept. No real synset's id begins with a space.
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


def _words_and_synsets(lexicon: Lexicon, senses: list[Sense]) -> dict[str, list[str]]:
    """Return each word's synsets, in the wordnet's order of senses.

    Where several entries spell one word, the senses of *turkey* come before those of *Turkey*,
    and a lemma's come before those of an entry that only has the word as an inflected form.
    """
    uses = [
        (normal(form), position > 0, sense)
        for sense in senses
        for position, form in enumerate(lexicon.forms[sense.entry])
    ]
    words = distinct(form for form, _, _ in uses)
    numbers = WordMatcher(words).numbers(form for form, _, _ in uses).tolist()
    ranked = sorted(
        (number, is_inflected, form != words[number], sense.number, at)
        for at, (number, (form, is_inflected, sense)) in enumerate(zip(numbers, uses, strict=True))
    )
    synsets: dict[str, list[str]] = {word: [] for word in words}
    for number, *_, at in ranked:
        if (synset := uses[at][2].synset) not in synsets[words[number]]:
            synsets[words[number]].append(synset)
    return synsets


def _indexed(own: Lexicon, lenders: list[Lexicon], about: dict[str, Any]) -> Wordnet:
    parts = {part: _words_and_synsets(own, found) for part, found in _senses_by_part(own).items()}
    senses = [synsets for words in parts.values() for synsets in words.values()]
    if not senses:
        raise HeadtailError(f"{own.name} has no nouns, verbs, adjectives or adverbs.")
    synsets = sorted(set(chain.from_iterable(senses)))
    numbers, depths, steps = _climb(synsets, _hypernyms(own, lenders))
    if max(depths) < 2 and (parts["noun"] or parts["verb"]):
        raise HeadtailError(
            f"{own.name} has no hypernyms. If it borrows them, give that wordnet too."
        )
    sizes = {f"{part}s": len(words) for part, words in parts.items()}
    return Wordnet(
        [word for words in parts.values() for word in words],
        about | sizes | {"synsets": len(synsets), "senses_in_order": True},
        sense_starts=np.cumsum([0, *map(len, senses)]),
        senses=np.fromiter(map(numbers.get, chain.from_iterable(senses)), np.int32),
        depths=np.array(depths, np.int32),
        ancestor_starts=np.cumsum([0, *map(len, steps)]),
        ancestors=np.fromiter(chain.from_iterable(steps), np.int32),
        steps=np.fromiter(chain.from_iterable(map(dict.values, steps)), np.int16),
    )
