"""A thesaurus as SKOS in Turtle, and as a synonym file for Solr or Elasticsearch."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from urllib.parse import quote

import polars as pl

from simcore.words import has_letter_or_digit, split_tags

_PREAMBLE = """\
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix headtail: <urn:headtail:relation:> .

headtail:synonym rdfs:subPropertyOf skos:related ; rdfs:label "means the same as"@en .
headtail:antonym rdfs:subPropertyOf skos:related ; rdfs:label "is the opposite of"@en .
headtail:sibling rdfs:subPropertyOf skos:related ; rdfs:label "is of the same kind as"@en .
headtail:related rdfs:subPropertyOf skos:related ; rdfs:label "shares a topic with"@en .
"""
_INVERSE = {"broader": "narrower", "narrower": "broader"}
_SPECIAL_IN_SOLR = re.compile(r"[\\,=#]")


def skos_lines(
    pairs: pl.DataFrame, name: str, language: str, notes: Sequence[str]
) -> Iterator[str]:
    """Make each word a concept. `pairs` has Head, Tail and Relation, which may be null."""
    scheme, labels = f"urn:headtail:thesaurus:{quote(name, safe='')}", _without_tags(pairs)
    concepts = {word: f"<{scheme}:{quote(word, safe='')}>" for word in labels}
    said = {word: [f"skos:prefLabel {_literal(labels[word], language)}"] for word in labels}
    above = _broader_words(pairs)
    for head, tail, relation in pairs.iter_rows():
        if relation in _INVERSE:
            said[head].append(f"skos:{relation} {concepts[tail]}")
            said[tail].append(f"skos:{_INVERSE[relation]} {concepts[head]}")
        # SKOS forbids skos:related between a concept and one above it, however far above.
        elif tail not in above.get(head, ()) and head not in above.get(tail, ()):
            said[head].append(f"skos:related {concepts[tail]}")
            if relation:
                said[head].append(f"headtail:{relation} {concepts[tail]}")
        if relation == "synonym" and labels[tail] != labels[head]:
            said[head].append(f"skos:altLabel {_literal(labels[tail], language)}")
    yield from _comments(notes)
    yield _PREAMBLE
    yield f"<{scheme}> a skos:ConceptScheme ;"
    yield f"  rdfs:label {_literal(name, language)} ;"
    yield f"  skos:note {_literal(' '.join(notes), 'en')} ."
    for word, statements in said.items():
        start = [f"\n{concepts[word]} a skos:Concept", f"skos:inScheme <{scheme}>"]
        yield " ;\n  ".join([*start, *dict.fromkeys(statements)]) + " ."


def _literal(text: str, language: str) -> str:
    """Every escape that JSON writes means the same in Turtle."""
    return f"{json.dumps(text, ensure_ascii=False)}@{language}"


def _broader_words(pairs: pl.DataFrame) -> dict[str, set[str]]:
    """For each word in the marked hierarchy, find all the words above it."""
    parents: dict[str, set[str]] = defaultdict(set)
    for head, tail, relation in pairs.filter(pl.col("Relation").is_in(list(_INVERSE))).iter_rows():
        lower, upper = (head, tail) if relation == "broader" else (tail, head)
        parents[lower].add(upper)
    above: dict[str, set[str]] = {word: set() for word in parents}
    for word, found in above.items():
        waiting = [word]
        while waiting:
            new = parents.get(waiting.pop(), set()) - found
            found |= new
            waiting += new
    return above


def solr_rules(pairs: pl.DataFrame) -> list[str]:
    """Write `head => head, tail, tail`, which never makes two tails synonyms of each other.

    Words without a letter or digit are left out: most analysers drop them, and Lucene then
    refuses the whole file.
    """
    terms = {
        word: _SPECIAL_IN_SOLR.sub(r"\\\g<0>", " ".join(bare.split()))
        for word, bare in _without_tags(pairs).items()
        if has_letter_or_digit(bare)
    }
    synonyms: dict[str, list[str]] = defaultdict(list)
    for head, tail in pairs.iter_rows():
        if head in terms and tail in terms and terms[head] != terms[tail]:
            synonyms[terms[head]].append(terms[tail])
    return [
        f"{head} => {', '.join(dict.fromkeys([head, *tails]))}"
        for head, tails in sorted(synonyms.items())
    ]


def solr_lines(rules: Sequence[str], notes: Sequence[str]) -> list[str]:
    return [*_comments(notes), *rules]


def _comments(notes: Sequence[str]) -> list[str]:
    return [f"# {' '.join(note.split())}" for note in notes]


def _without_tags(pairs: pl.DataFrame) -> dict[str, str]:
    """Spell each word as a reader or a search does: mouse, and not mouse#NN."""
    words = sorted({*pairs["Head"], *pairs["Tail"]})
    return dict(zip(words, split_tags(words).words, strict=True))
