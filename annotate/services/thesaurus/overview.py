"""What the Thesaurus page and the command say about a run's thesaurus."""

from dataclasses import dataclass

import polars as pl
from django.contrib.auth.models import User

from annotate.models import Run, Study
from annotate.options.thesaurus import Lists
from annotate.services.runs.label_changes import labels_changed
from annotate.services.runs.training import held_out_of
from annotate.services.thesaurus.checks import Checked, checks_of
from annotate.services.thesaurus.corrections import standing, with_corrections
from annotate.services.thesaurus.lists import spelt_as_table
from simcore.results import Result
from simcore.runs.report import wordnet_warning
from simcore.thesaurus.corrections import is_in_entry
from simcore.thesaurus.lists import Candidate, Thesaurus, is_kept
from simcore.thesaurus.quality import Band, Quality, frequency_bands, quality_of

EXAMPLES = 8


@dataclass(frozen=True)
class Overview(Result):
    study: str
    run: int
    threshold: float
    top: int
    sampled_rank: int
    words: int
    without_neighbour: int  # after corrections, as in `bands`
    bands: list[Band]
    quality: Quality
    checks: list[Checked]
    model_labelled: bool  # whether any of the run's labels are
    labels_changed: bool
    notes: list[str]


def overview_of(run: Run, thesaurus: Thesaurus, lists: Lists, user: User) -> Overview:
    """`user` sees only the checks that are theirs or shared with them."""
    study = run.study
    bands = frequency_bands(thesaurus.heads, _heads_with_an_entry(study, thesaurus, lists))
    held_out = spelt_as_table(study, held_out_of(run))
    notes = [wordnet_warning(run.report)]
    if "max_rank" not in study.recipe:
        notes.append("The study's pairs were imported, and are assumed to be a random sample.")
    return Overview(
        study=study.name,
        run=run.number,
        threshold=lists.threshold,
        top=lists.top,
        sampled_rank=run.report.sampled_rank,
        words=len(thesaurus.heads),
        without_neighbour=sum(band.without_neighbour for band in bands),
        bands=bands,
        quality=quality_of(thesaurus, held_out, lists.top, lists.threshold),
        checks=checks_of(run, thesaurus, user),
        model_labelled=bool(run.model_labelled),
        labels_changed=labels_changed(run),
        notes=[note for note in notes if note],
    )


def _heads_with_an_entry(study: Study, thesaurus: Thesaurus, lists: Lists) -> pl.Series:
    """Laying corrections over the lists is slow, so it is done only for the heads that have any."""
    is_corrected = pl.col("Head").is_in(list(standing(study).values_list("head", flat=True)))
    edited = with_corrections(study, thesaurus.pairs.filter(is_corrected))
    edited = edited.filter(is_in_entry(lists.top, lists.threshold))
    others = thesaurus.pairs.select("Head").filter(is_kept(thesaurus, 1, lists.threshold))
    return pl.concat([edited["Head"], others.filter(~is_corrected)["Head"]])


def example_entries(thesaurus: Thesaurus, lists: Lists) -> dict[str, list[Candidate]]:
    """Give the kept tails of a few heads, evenly spaced from the most frequent to the least."""
    heads = thesaurus.heads["Head"]
    chosen = heads.gather_every(max(len(heads) // EXAMPLES, 1)).head(EXAMPLES)
    few = Thesaurus(thesaurus.heads, thesaurus.pairs.filter(pl.col("Head").is_in(chosen.implode())))
    kept = Thesaurus(few.heads, few.pairs.filter(is_kept(few, lists.top, lists.threshold)))
    return {head: kept.candidates(head) for head in chosen}
