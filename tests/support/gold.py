"""Small wordnets and tables, written out by hand or drawn at random."""

import numpy as np
from scipy import sparse

from simcore import Counts, Table

HEADER = (
    '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE LexicalResource SYSTEM '
    '"http://globalwordnet.github.io/schemas/WN-LMF-1.1.dtd">\n'
)
# Each synset's words, and its hypernyms.
ANIMALS = {
    "entity": (["entity"], []),
    "animal": (["animal", "beast"], ["entity"]),
    "dog": (["dog", "hound"], ["animal"]),
    "cat": (["cat"], ["animal"]),
    "lassie": (["Lassie"], ["dog"]),
    "food": (["food"], ["entity"]),
    "sausage": (["hot dog", "dog"], ["food"]),
    "idea": (["idea"], []),
}


def lmf(synsets=ANIMALS, name="toy", requires=None, pos="n"):
    """A lexicon that `requires` another has no relations of its own."""
    lines = [
        f'{HEADER}<LexicalResource><Lexicon id="{name}" label="Toy" language="en" email="a@b.c" '
        'license="none" version="1">',
        f'<Requires id="{requires}" version="1"/>' if requires else "",
    ]
    for n, word in enumerate(sorted({w for words, _ in synsets.values() for w in words})):
        lines.append(f'<LexicalEntry id="{name}-w{n}">')
        lines.append(f'<Lemma writtenForm="{word}" partOfSpeech="{pos}"/>')
        for synset in (s for s in synsets if word in synsets[s][0]):
            lines.append(f'<Sense id="{name}-w{n}-{synset}" synset="{name}-{synset}"/>')
        lines.append("</LexicalEntry>")
    for synset, (_, above) in synsets.items():
        lines.append(f'<Synset id="{name}-{synset}" ili="i{synset}" partOfSpeech="{pos}">')
        kind = "instance_hypernym" if synset == "lassie" else "hypernym"
        for other in () if requires else above:
            lines.append(f'<SynsetRelation relType="{kind}" target="{name}-{other}"/>')
        lines.append("</Synset>")
    return "\n".join([*lines, "</Lexicon></LexicalResource>"])


def mixed_lmf():
    """The animals, with verbs, adjectives and adverbs. Here to dog is to chase, not to hound."""
    others = {
        "v": {"go": (["go"], []), "chase": (["dog", "chase"], ["go"]), "nag": (["hound"], [])},
        "s": {"quick": (["fast", "quick"], [])},
        "r": {"firmly": (["fast", "firmly"], []), "soon": (["quick"], [])},
    }
    texts = [lmf(), *(lmf(synsets, pos, pos=pos) for pos, synsets in others.items())]
    bodies = ["\n".join(text.splitlines()[3:-1]) for text in texts]
    return "\n".join([*texts[0].splitlines()[:3], *bodies, texts[0].splitlines()[-1]])


def table_of(lists, frequency=None):
    """A table of these lists, in which scores fall with the rank."""
    words = list(dict.fromkeys([*lists, *(tail for tails in lists.values() for tail in tails)]))
    tails = np.full((len(words), 50), -1)
    for row, listed in enumerate(lists.values()):
        tails[row, : len(listed)] = list(map(words.index, listed))
    scores = np.where(tails >= 0, 1 / np.arange(1, 51), np.nan)
    counts = None
    if frequency:
        matrix = sparse.csr_array([[frequency.get(word, 1)] for word in words])
        counts = Counts(matrix, words, ["a"])
    return Table(words, tails, scores, {"smaller_is_better": False}, counts)


def toy_files(folder):
    """Gold standards for `toy_table`, in which w001, w031, w061 and so on share a topic."""
    words = [f"w{k:03}" for k in range(300)]
    norms = [f"{a},{b}" for k, a in enumerate(words[:200]) for b in words[k % 30 :: 30] if a != b]
    rated = [f"{words[k]},{words[k + d]},{9 if d == 30 else 1}" for k in range(60) for d in (7, 30)]
    topics = {f"t{k}": ([f"topic{k}"], []) for k in range(30)}
    nouns = {word: ([word], [f"t{k % 30}"]) for k, word in enumerate(words[:270])}
    texts = {
        "norms.csv": "\n".join(["cue,response", *norms, "unheard,w001"]),
        "toy.xml": lmf(topics | nouns),
        "rated.csv": "\n".join(["word1,word2,score", *rated]),
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    return dict(
        zip(["associations", "wordnet", "ratings"], map(folder.joinpath, texts), strict=True)
    )
