"""Joining a verb and its particle into one word, so that "gave it up" counts as give up."""

from dataclasses import replace

import numpy as np

from simcore.corpus.tokens import Column, Tokens
from simcore.words import compound_parts, lower_case

# Universal Dependencies, Stanford's and spaCy's English, and TIGER and Alpino.
PARTICLE_RELATIONS = ("compound:prt", "prt", "svp")


def with_phrasal_verbs(tokens: Tokens, is_verb: np.ndarray) -> tuple[Tokens, np.ndarray]:
    """Add each particle to the lemma of its verb. Return the tokens and the particles' places."""
    if tokens.heads is None or tokens.relations is None:
        return tokens, np.zeros(0, np.int64)
    is_particle = tokens.relations.test(lambda relation: relation.lower() in PARTICLE_RELATIONS)
    particles = np.flatnonzero(is_particle & (tokens.heads >= 0) & is_verb[tokens.heads])
    if not len(particles):
        return tokens, particles
    ids, strings = tokens.lemmas.ids.copy(), list(tokens.lemmas.strings)
    numbers = {lemma: number for number, lemma in enumerate(strings)}
    for place, verb in zip(particles.tolist(), tokens.heads[particles].tolist(), strict=True):
        lemma, particle = strings[ids[verb]], lower_case(strings[ids[place]])
        if particle not in compound_parts(lemma):  # Dutch lemmas have it already: op_geven.
            joined = f"{lemma} {particle}"
            if joined not in numbers:
                numbers[joined] = len(strings)
                strings.append(joined)
            ids[verb] = numbers[joined]
    forms = tokens.forms or tokens.lemmas
    return replace(tokens, lemmas=Column(ids, strings), forms=forms), particles
