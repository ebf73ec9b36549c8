"""Storing example sentences with a study's pairs, and reading them back."""

import json
from typing import Any

import polars as pl
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from annotate.models import Pair, Study, Table
from annotate.services.sql import read_frame
from simcore.errors import HeadtailError, quoted
from simcore.studies.example_columns import SIDES, WordExamples, as_columns, as_json
from simcore.studies.examples import corpus_examples

_PAIRS_TO_COMPARE = 200  # with a check pair, to tell how the study's pairs usually look
_PARTS = {"sentences": "example sentences", "tag": "a part of speech"}


def require_sentences(table: Table) -> None:
    if not (table.counts and table.counts.open().sentences):
        raise HeadtailError(
            f"The table {table} has no corpus sentences to show. Count the corpus again and keep "
            "its sentences, or import a file of pairs that has its own."
        )


def with_examples(study: Study, pairs: pl.DataFrame) -> pl.DataFrame:
    """If the study shows corpus sentences, give them to the pairs that bring no Examples."""
    if "Examples" not in pairs:
        pairs = pairs.with_columns(Examples=pl.lit(None, pl.String))
    most, counts = study.recipe.get("sentences"), study.table and study.table.counts
    if not (most and counts and pairs["Examples"].null_count()):
        return pairs
    words = {*pairs["Head"], *pairs["Tail"]}
    found = corpus_examples(counts.open(), words, most, study.recipe.get("seed", 0))
    of_tails = found
    if study.recipe.get("sentences_for") == "heads":
        of_tails = dict.fromkeys(words, WordExamples(tag="", sentences=[]))
    drawn = (as_json(found[head], of_tails[tail]) for head, tail in pairs.select(SIDES).iter_rows())
    return pairs.with_columns(pl.coalesce("Examples", pl.Series("drawn", drawn, pl.String)))


def with_example_columns(study: Study, pairs: pl.DataFrame) -> pl.DataFrame:
    """Add the columns of an export to a run of the study's sampled pairs."""
    if pairs.is_empty():
        return pairs
    chosen = study.sampled_pairs.filter(serial__range=(pairs["serial"][0], pairs["serial"][-1]))
    columns = {"pair": ("id", pl.Int64), "Examples": (Cast("examples", TextField()), pl.String)}
    stored = read_frame(having_examples(chosen).order_by("serial"), columns)
    if stored.is_empty():
        return pairs
    stored = stored.select("pair").hstack(as_columns(stored["Examples"]))
    return pairs.join(stored, on="pair", how="left", maintain_order="left")


def having_examples(pairs: QuerySet[Pair]) -> QuerySet[Pair]:
    return pairs.filter(examples__isnull=False)


def refuse_conspicuous_checks(study: Study, checks: pl.DataFrame) -> None:
    """Annotators could tell a check pair from the others if it alone lacked or had examples."""
    rows = checks.select(*SIDES, "Examples").iter_rows()
    if cause := _what_stands_out(study, [(h, t, text and json.loads(text)) for h, t, text in rows]):
        raise HeadtailError(
            f"{cause} Choose other words, or use a file with the columns HeadTag, HeadSentence, "
            "TailTag and TailSentence filled as they are for the study's own pairs."
        )


def note_on_stored_checks(study: Study) -> str:
    checks = study.pairs.filter(role=Pair.Role.CHECK, retired=False)
    cause = _what_stands_out(study, list(checks.values_list("head", "tail", "examples")))
    return cause and f"{cause} Replace such check pairs under Settings, Guidelines."


def _what_stands_out(study: Study, checks: list[tuple[str, str, Any]]) -> str:
    if not checks:
        return ""
    # Ids are random, so these pairs are a random sample.
    some = study.sampled_pairs.order_by("id").values_list("examples", flat=True)[:_PAIRS_TO_COMPARE]
    for side in ("head", "tail") if some else ():
        for part, name in _PARTS.items():
            share = sum(bool(shown and shown[side][part]) for shown in some) / len(some)
            for head, tail, shown in checks:
                has_it, word = bool(shown and shown[side][part]), head if side == "head" else tail
                if (share == 0) if has_it else (share > 0.5):
                    return (
                        f"The check pair {quoted(head)} and {quoted(tail)} would stand out: unlike "
                        f"the study's words, {quoted(word)} {'has' if has_it else 'lacks'} {name}."
                    )
    return ""
