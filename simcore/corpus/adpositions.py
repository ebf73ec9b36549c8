"""Naming a relation after its adposition, so that "sleep in a basket" gives obl:in or prep:in."""

import numpy as np

from simcore.corpus.tokens import Column, Tokens, column_of
from simcore.words import lower_case

# The relations of a noun below its adposition. These have no other use: spaCy's English models
# and Stanford's basic dependencies write pobj, and CoNLL 2008 writes PMOD.
OBJECT_RELATIONS = ("pobj", "pmod")
# These count only below a token tagged as an adposition: TIGER (spaCy's German), SUD and Alpino.
SHARED_OBJECT_RELATIONS = ("nk", "comp:obj", "obj1")
ADPOSITION_TAGS = ("ADP", "IN", "APPR", "APPRART", "APPO")
SUBJECT_RELATIONS = ("nsubj", "sb", "subj", "su")
MOST_IN_A_ROW = 3  # adpositions, as in "from out of"


def with_adpositions(
    tokens: Tokens, heads: np.ndarray, relations: Column
) -> tuple[np.ndarray, Column]:
    """Return each token's governor and relation, with adpositions folded into the relations.

    Universal Dependencies hangs the adposition below its noun, which keeps its governor. Other
    schemes hang the noun below the adposition, and there the noun takes the adposition's place.
    """
    has_head = heads >= 0
    is_case = relations.test(lambda relation: relation.partition(":")[0] == "case")
    cases = np.flatnonzero(is_case & has_head)
    nouns, first_case = np.unique(heads[cases], return_index=True)
    adposition_of = np.full(len(tokens), -1)
    adposition_of[nouns] = cases[first_case]

    is_adposition = (
        tokens.tags.test(ADPOSITION_TAGS.__contains__) if tokens.tags else np.zeros_like(has_head)
    )
    is_object = relations.test(lambda relation: relation.lower() in OBJECT_RELATIONS)
    is_object |= relations.test(SHARED_OBJECT_RELATIONS.__contains__) & is_adposition[heads]
    objects = np.flatnonzero(is_object & has_head)
    adposition_of[objects] = topmost = heads[objects]
    for _ in range(MOST_IN_A_ROW - 1):
        topmost = np.where(
            has_head[topmost] & is_adposition[heads[topmost]], heads[topmost], topmost
        )
    governors = _past_copulas(tokens, heads, relations, heads[topmost])
    new_heads, ids = heads.copy(), relations.ids.copy()
    new_heads[objects], ids[objects] = governors, relations.ids[topmost]

    marked = np.flatnonzero(adposition_of >= 0)
    lemma_ids = tokens.lemmas.ids[adposition_of[marked]]
    # Each distinct pair of relation and adposition is spelt out once.
    pairs, which = np.unique(ids[marked].astype(np.int64) << 32 | lemma_ids, return_inverse=True)
    longer = column_of(
        [
            f"{relations.strings[relation]}:{lower_case(tokens.lemmas.strings[lemma])}"
            for relation, lemma in (divmod(pair, 2**32) for pair in pairs.tolist())
        ]
    )
    ids[marked] = len(relations.strings) + longer.ids[which]
    return new_heads, Column(ids, relations.strings + longer.strings)


def _past_copulas(
    tokens: Tokens, heads: np.ndarray, relations: Column, governors: np.ndarray
) -> np.ndarray:
    """Replace each governor that is a copula by its subject.

    A copula is no attribute, so "the book is on the table" would otherwise say nothing of table.
    """
    if tokens.tags is None:
        return governors
    is_copula = tokens.tags.test("AUX".__eq__)
    subjects = np.flatnonzero(
        relations.test(SUBJECT_RELATIONS.__contains__) & (heads >= 0) & is_copula[heads]
    )
    stand_ins = np.append(np.arange(len(tokens)), -1)  # The last is for the -1 of a root.
    stand_ins[heads[subjects]] = subjects
    return stand_ins[governors]
