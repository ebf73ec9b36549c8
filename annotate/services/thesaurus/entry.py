"""What an editor sees: one entry with its evidence, and its place in the queue."""

from dataclasses import dataclass
from functools import lru_cache

import polars as pl

from annotate.models import Correction, Study
from annotate.options.thesaurus import Lists
from annotate.services.thesaurus.corrections import standing, with_corrections
from simcore.counts.context_names import context_names
from simcore.counts.sentences import Example
from simcore.defaults import TAILS
from simcore.errors import HeadtailError, quoted
from simcore.studies.questions import RELATION
from simcore.tables.table import Table
from simcore.tables.variables import shared_attributes
from simcore.thesaurus.corrections import is_in_entry
from simcore.thesaurus.lists import Thesaurus

SHOWN_TAILS = 15  # besides any later ones that are kept or corrected
SHOWN_CONTEXTS = 4
CONTEXTS_WITH_SENTENCES = 2


@dataclass(frozen=True)
class Tail:
    word: str
    probability: float | None
    source: str | None  # None for a word that is not among the model's candidates
    label: str | None
    sampled: bool | None
    is_kept: bool
    correction: Correction | None
    attributes: list[str]  # the main ones that the two words share
    contexts: list[str]  # the same, by their plain names

    @property
    def relation(self) -> str:
        marked = self.correction and self.correction.relation
        return RELATION.label_of(marked) if marked else ""


@dataclass(frozen=True)
class Entry:
    head: str
    tails: list[Tail]
    place: int  # in the queue, from 1
    previous: str | None
    next: str | None
    entries: int
    corrected_entries: int


@lru_cache(maxsize=4)
def queue(thesaurus: Thesaurus, order: str) -> pl.Series:
    """List the heads by "frequency" or by "doubt". Correcting never moves an entry.

    An entry's doubt is the number of errors that the model expects among its first tails.
    """
    if order == "frequency":
        return thesaurus.heads["Head"]
    probability = pl.col("Probability")
    error = pl.when(pl.col("Label").is_null()).then(pl.min_horizontal(probability, 1 - probability))
    doubts = thesaurus.pairs.group_by("Head").agg(doubt=error.head(TAILS).sum())
    heads = thesaurus.heads.join(doubts, on="Head", how="left", maintain_order="left")
    return heads.sort("doubt", descending=True, nulls_last=True, maintain_order=True)["Head"]


def first_uncorrected(study: Study, heads: pl.Series) -> str:
    waiting = heads.filter(~heads.is_in(list(standing(study).values_list("head", flat=True))))
    return str((waiting if len(waiting) else heads)[0])


def entry_of(
    study: Study, thesaurus: Thesaurus, head: str, lists: Lists, order: str = "frequency"
) -> Entry:
    heads = queue(thesaurus, order)
    if (place := heads.index_of(head)) is None:
        raise HeadtailError(f"The thesaurus has no entry {quoted(head)}.")
    records = {record.tail: record for record in standing(study, head)}
    pairs = with_corrections(study, thesaurus.pairs.filter(Head=head), head)
    pairs = pairs.with_columns(Kept=is_in_entry(lists.top, lists.threshold)).filter(
        (pl.int_range(pl.len()) < SHOWN_TAILS) | pl.col("Kept") | pl.col("Correction").is_not_null()
    )
    table = study.table.open() if study.table else None
    names = context_names(table.counts) if table and table.counts else None
    tails = [
        Tail(
            word=row["Tail"],
            probability=row["Probability"],
            source=row["Source"],
            label=row["Label"],
            sampled=row["Sampled"],
            is_kept=row["Kept"],
            correction=records.get(row["Tail"]),
            attributes=(shared := _shared_contexts(table, head, row["Tail"])),
            contexts=[str(names.of(attribute)) for attribute in shared] if names else [],
        )
        for row in pairs.iter_rows(named=True)
    ]
    return Entry(
        head=head,
        tails=tails,
        place=place + 1,
        previous=heads[place - 1] if place else None,
        next=heads[place + 1] if place + 1 < len(heads) else None,
        entries=len(heads),
        corrected_entries=standing(study).values("head").distinct().count(),
    )


def _shared_contexts(table: Table | None, head: str, tail: str) -> list[str]:
    if table is None or table.counts is None:
        return []
    counted = len(table.counts.words)
    head_row, tail_row = table.rows.get(head, counted), table.rows.get(tail, counted)
    if max(head_row, tail_row) >= counted:
        return []
    weight = table.recipe.get("weight")
    shared = shared_attributes(
        table.counts, table.measure, weight, head_row, tail_row, most=SHOWN_CONTEXTS
    )
    return [one.attribute for one in shared]


def examples_of(study: Study, head: str, tail: str) -> list[Example]:
    """A sentence for each of the two words in each of their main shared contexts."""
    table = study.table.open() if study.table else None
    if table is None or table.counts is None or not (sentences := table.counts.sentences):
        return []
    window = table.counts.recipe.get("window")
    return [
        example
        for context in _shared_contexts(table, head, tail)[:CONTEXTS_WITH_SENTENCES]
        for word in (head, tail)
        for example in sentences.examples(word, context, window, most=1)
    ]
