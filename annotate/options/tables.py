"""Making counts and tables. `simcore.corpus.recipe.CountRecipe` has most options of counting."""

from annotate.models import Counts, Vectors
from annotate.options.common import MORE, Reading
from simcore.defaults import MEASURE, TOP
from simcore.options import Options, option


def measure_choices() -> dict[str, str]:
    from simcore.tables.measures import MEASURES  # loads NumPy

    return {measure.name: measure.good_for for measure in MEASURES.values()}


def weight_choices() -> list[str]:
    from simcore.tables.weights import WEIGHTS  # loads NumPy

    return list(WEIGHTS)


class Count(Options):
    drop_sentences: bool = option(
        False,
        "Sentences give examples of attributes. Choose this if the text may not be stored.",
        label="Keep no sentences",
        flag="no-sentences",
    )


class Rank(Options):
    counts: Counts | None = option(
        None, "With vectors, counts limit the words and give the variables of the six trees."
    )
    vectors: Vectors | None = option(None, "Rank these by cosine, in place of counts.")
    measure: str = option(MEASURE, choices=measure_choices, described=True)
    weight: str | None = option(
        None,
        "The default is frequency for radius, variational and skew, and ppmi for the others.",
        choices=weight_choices,
    )
    top: int = option(TOP, label="Tails for each head", least=1)


class ImportTable(Reading):
    counts: Counts | None = option(
        None, "Without counts, a study has only Sim, Rank and Knar to train on."
    )
    better: str | None = option(
        None,
        label="Which scores are better?",
        choices={"larger": "Larger", "smaller": "Smaller"},
        unset="as the file's header or order shows",
    )
    top: int | None = option(None, label="Most tails for each head", least=1, group=MORE)
