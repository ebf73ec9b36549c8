"""Making counts and tables. `simcore.corpus.recipe.CountRecipe` has most options of counting."""

from functools import partial

from annotate.models import Counts, Vectors
from annotate.options.common import MORE, Reading
from simcore.defaults import MEASURE, TOP
from simcore.options import Options, option

CELL_HELP = "A word's attribute is dropped if it was counted fewer times than this."
ROW_SUM_HELP = "A word is dropped if its remaining counts add up to less than this."
cut_off = partial(option, least=1, unset="the same as in the counts", group="Cut-offs")


def measure_choices() -> dict[str, str]:
    from simcore.tables.measures import MEASURES  # loads NumPy

    return {measure.name: measure.good_for for measure in MEASURES.values()}


def weight_choices() -> dict[str, str]:
    return {
        "frequency": "frequency (the count itself)",
        "binary": "binary (1 for any count)",
        "log": "log (the logarithm of 1 + the count)",
        "pmi": "pmi (pointwise mutual information)",
        "ppmi": "ppmi (positive pointwise mutual information)",
        "ttest": "ttest (the t-test)",
    }


class Count(Options):
    drop_sentences: bool = option(
        False,
        "Sentences are kept to show examples of contexts. Choose this if you may not store the "
        "text.",
        label="Do not keep the sentences",
        flag="no-sentences",
    )


class Rank(Options):
    counts: Counts | None = option(
        None,
        "With vectors, only the words of these counts are ranked. The counts also give a study "
        "more "
        "variables to train its models on.",
    )
    vectors: Vectors | None = option(None, "Rank these vectors by cosine, instead of counts.")
    measure: str = option(MEASURE, choices=measure_choices, described=True)
    weight: str | None = option(
        None,
        "How each count is weighted before words are compared. The default is frequency for "
        "radius, "
        "variational and skew, and ppmi for the other measures.",
        choices=weight_choices,
    )
    top: int = option(
        TOP, "The length of each word's list of similar words.", label="Tails per head", least=1
    )
    min_cell: int | None = cut_off(None, CELL_HELP, label="Minimum count")
    min_row_sum: int | None = cut_off(None, ROW_SUM_HELP, label="Minimum word total")


class ImportTable(Reading):
    counts: Counts | None = option(
        None, "Without counts, a study's models can learn only from each pair's score and ranks."
    )
    better: str | None = option(
        None,
        label="Which scores mean that words are more similar?",
        choices={"larger": "Larger", "smaller": "Smaller"},
        unset="as the file's header or order shows",
    )
    top: int | None = option(None, label="Maximum number of tails per head", least=1, group=MORE)
