"""The providers for the vectors and wordnets that a model learns from."""

from collections.abc import Mapping

from simcore.evaluation.wordnet import Wordnet
from simcore.features.blend import BlendFeatures
from simcore.features.from_vectors import VectorFeatures
from simcore.features.from_wordnet import WordnetFeatures
from simcore.features.providers import Provider
from simcore.features.spaces import Spaces
from simcore.tables.table import Table
from simcore.vectors.matrix import Vectors


def providers_for(
    table: Table | None,
    spaces: Spaces | None,
    vectors: Mapping[str, Vectors],
    wordnets: Mapping[str, Wordnet],
    part_of_speech: str | None = None,
    blends: bool = True,
) -> list[Provider]:
    """Give each named source a provider. With a table and vectors, a wordnet gets a blend too."""
    of_vectors = [VectorFeatures(name, one, table) for name, one in vectors.items()]
    providers: list[Provider] = [*of_vectors]
    for name, wordnet in wordnets.items():
        providers.append(of_wordnet := WordnetFeatures(name, wordnet, table, part_of_speech))
        if blends and vectors and table is not None:
            providers.append(BlendFeatures(table, spaces, of_vectors, of_wordnet))
    return providers
