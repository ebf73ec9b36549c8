"""Random parsed sentences, with words that look like other things."""

import random
from typing import NamedTuple

LEMMAS = ["NA", "null", "007", "=1", "-#teos", "12#-", "m/s", '"', "nhà nước", "Zed", "ä"]
LEMMAS += [f"w{k}" for k in range(60)]
TAGS = ["NOUN", "NOUN", "NOUN", "PROPN", "ADJ", "VERB", "ADP", "PUNCT"]


class Token(NamedTuple):
    lemma: str
    tag: str
    head: int
    relation: str


def random_sentences(seed, number=120):
    rng = random.Random(seed)
    odds = [1 / rank for rank in range(2, len(LEMMAS) + 2)]
    return [
        [
            Token(
                rng.choices(LEMMAS, odds)[0],
                rng.choice(TAGS),
                rng.choice([h for h in range(length + 1) if h != at]),
                rng.choice(["amod", "obj", "nmod:poss", "case"]),
            )
            for at in range(1, length + 1)
        ]
        for length in (rng.randint(1, 16) for _ in range(number))
    ]


def conllu(sentences):
    return "".join(
        "".join(
            f"{at}\t<{t.lemma}>\t{t.lemma}\t{t.tag}\t_\t_\t{t.head}\t{t.relation}\t_\t_\n"
            for at, t in enumerate(sentence, 1)
        )
        + "\n"
        for sentence in sentences
    )
