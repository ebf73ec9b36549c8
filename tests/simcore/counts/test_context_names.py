import numpy as np
import pytest

import simcore
from simcore.counts.context_names import ContextNames


def shown(attributes, **recipe):
    counts = simcore.Counts(np.ones((1, len(attributes))), ["word"], attributes, recipe=recipe)
    names = ContextNames(counts)
    return {attribute: str(names.of(attribute)) for attribute in attributes}


UNIVERSAL = {
    "-amod-green": "modified by “green”",
    "apple-amod-": "modifies “apple”",
    "eat-obj-": "object of “eat”",
    "-nsubj-cat": "has the subject “cat”",
    "open-nsubj:pass-": "passive subject of “open”",
    "door-acl:relcl-": "relative clause of “door”",
    "-conj-pear": "and/or, before “pear”",
    "-nmod:of-card": "modified by the of-phrase “card”",
    "sleep-obl:in-": "in-phrase modifying “sleep”",
    "-obl:agent:by-cat": "has the agent (by) “cat”",
    "-xcomp:ds-go": "has the open complement (ds) “go”",
    "be-attr-": "subject complement of “be”",
    "-amod-well-known": "modified by “well-known”",
    "mother-in-law-nmod:poss-": "possessor of “mother-in-law”",
    "-amod-pre-": "modified by “pre-”",
    "-ism-obj-": "object of “-ism”",
    "-amod--": "modified by “-”",
    "stand-obl:vis-à-vis-": "vis-à-vis-phrase modifying “stand”",
    "-sb-Hund": "has the “sb” dependent “Hund”",
    "-": "occurs with “-”",
    "": "occurs with “”",
}
PIITULAINENS = {
    "-attr-vihreä": "modified by “vihreä”",
    "-#sana-attr-": "modifies “-#sana”",
    "nähdä-sou-": "source of “nähdä”",
    "kilo-mod-": "postmodifier of “kilo”",
    "-cc-kivi": "and/or, before “kivi”",
    "other-1-0": "occurs with “other-1-0”",
}


@pytest.mark.parametrize(
    "expected, recipe",
    [
        (UNIVERSAL, {"context": "dependency"}),
        (UNIVERSAL, {}),
        (PIITULAINENS, {}),
        ({"-amod-x": "within 2 words of “-amod-x”"}, {"context": "window", "window": 2}),
        ({"EU:n": "in the same sentence as “EU:n”"}, {"context": "sentence"}),
        ({"nl:a:b": "translated (nl) as “a:b”"}, {"context": "translation"}),
        ({"dobj:eat": "dobj “eat”", "ncmod:red": "ncmod “red”", "x": "occurs with “x”"}, {}),
        ({a: f"occurs with “{a}”" for a in ("EU:n", "e-mail-", "http://a", "dog#NN#-nn")}, {}),
    ],
)
def test_attributes_get_plain_names(expected, recipe):
    assert shown(list(expected), **recipe) == expected


def test_the_corpus_decides_where_a_label_with_hyphens_ends(tmp_path):
    tokens = [("house", 0, "root"), ("vis-à-vis", 3, "case"), ("check-in", 1, "nmod")]
    lines = (
        f"{n}\t{word}\t{word}\tNOUN\t_\t_\t{head}\t{label}\t_\t_\n"
        for n, (word, head, label) in enumerate(tokens, 1)
    )
    (path := tmp_path / "one.conllu").write_text("".join(lines), "utf-8")
    counts = simcore.count_corpus(path, min_frequency=1, adpositions=True, keep_sentences=True)

    found = ContextNames(counts).of("-nmod:vis-à-vis-check-in")

    assert found.attribute in counts.attributes
    assert (found.relation.label, found.word) == ("nmod:vis-à-vis", "check-in")
