"""Importing labels and judgments: all or nothing, never overwriting, and harmless to repeat."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl
from django.contrib.auth.models import User
from django.db import transaction

from annotate.models import Annotator, Judgment, Ruling, Slip, Study, Table
from annotate.services.labelling import pool
from annotate.services.labelling.pairs import add_pairs, as_json, check_pair_count
from annotate.services.labelling.records import judgments_of, records_of
from annotate.services.results import wider
from annotate.services.sql import changing, insert_frame, roomy, run_each
from simcore.errors import HeadtailError, quoted, require_choice
from simcore.files.rows import Rows
from simcore.judging.bundle import unbundled
from simcore.judging.files import WORDS, either_way, read_labels, settle_splits
from simcore.judging.labels import Records, labelled
from simcore.progress import Progress, silent
from simcore.terms import KINDS, VARIABLES
from simcore.words import normal

_IS_JUDGMENT = pl.col("Annotator") != ""


@dataclass
class Imported:
    study: Study
    read_as: str
    rows: int
    pairs: int = 0
    judgments: int = 0
    labels: int = 0
    without_variables: int = 0
    splits_drawn: int = 0
    ignored: Sequence[str] = ()  # columns

    def __str__(self) -> str:
        notes = (
            (self.splits_drawn, f"Split was drawn for {self.splits_drawn:,} pairs."),
            (self.without_variables, f"{self.without_variables:,} pairs have no variables."),
            (self.ignored, f"Ignored columns: {', '.join(map(quoted, self.ignored[:10]))}."),
        )
        return (
            f"Read {self.rows:,} rows ({self.read_as}). New in {self.study}: {self.pairs:,} pairs, "
            f"{self.judgments:,} judgments, {self.labels:,} ready-made labels."
        ) + "".join(f" {note}" for applies, note in notes if applies)

    def get_absolute_url(self) -> str:
        return self.study.get_absolute_url()


def import_labels(
    *,
    owner: User,
    name: str,
    path: Path,
    table: Table | None = None,
    kind: str | None = None,
    seed: int = 0,
    encoding: str | None = None,
    into: Study | None = None,
    must_be_new: bool = False,
    progress: Progress = silent,
) -> Imported:
    """Create the study if it is new. `kind` says who labelled the rows that do not say it."""
    require_choice("kind", kind or "imported", KINDS)
    known = into or (None if must_be_new else Study.objects.filter(name=normal(name)).first())
    study = known or Study(owner=owner, name=Study.free_name(name))
    if table and study.table and table != study.table:
        raise HeadtailError(
            f"The variables of {study} come from the table {study.table}, not {table}."
        )
    progress("Reading", 0)
    with unbundled(path) as (source, bundled):
        rows = read_labels(source, encoding)
    if bundled and known and "run_seed" not in known.recipe and known.annotators.exists():
        raise HeadtailError(
            f"{known} has annotators of its own, and a bundle's may be the same people under "
            "pseudonyms. Import the bundle as a new study."
        )
    check_pair_count(rows.frame.n_unique(WORDS))
    rows.frame = rows.frame.with_columns(pl.col("Kind").fill_null(pl.lit(kind, pl.String)))
    offered = _pairs_in(rows, table or study.table)
    progress("Saving", 0.5)
    with roomy(), transaction.atomic():
        if not known:
            study.recipe = {"imported_from": path.name, "seed": seed, **bundled}
            study.save()
        with changing(study.pk):
            if table and not study.table:
                study.table, study.recipe = table, study.recipe | table.provenance
                study.save(update_fields=["table", "recipe"])
            done = Imported(study, rows.how_read, len(rows.frame), ignored=rows.ignored)
            _store(done, rows, offered, seed)
            wider.store(study, rows.frame)
    return done


def _pairs_in(rows: Rows, table: Table | None) -> pl.DataFrame:
    """The file's pairs, with its own variables where it has them and else the table's."""
    given = rows.frame.filter(~_IS_JUDGMENT, pl.col("Sense").is_not_null()).select(
        *WORDS, GivenSense="Sense", GivenEase="Ease", GivenKind=pl.col("Kind").fill_null("imported")
    )
    is_vote = _IS_JUDGMENT & ~pl.col("Slip") & ~pl.col("Excluded")
    firsts = pl.col("Random", "Ruling", *VARIABLES).first(ignore_nulls=True)
    pairs = rows.frame.group_by(WORDS, maintain_order=True).agg(firsts, Votes=is_vote.sum())
    pairs = pairs.join(given, on=WORDS, how="left", maintain_order="left")
    if table:
        from simcore.similarity.sampling import with_variables

        return with_variables(pairs, table.open())
    return pairs


def _store(done: Imported, rows: Rows, offered: pl.DataFrame, seed: int) -> None:
    study = done.study
    stored = records_of(study)
    done.splits_drawn = settle_splits(rows, stored.pairs, seed)
    _forbid_known_pairs(rows, study)
    _refuse_overwriting(rows, study, stored)
    splits = rows.frame.select(*WORDS, "Split").unique(WORDS)
    offered = offered.join(splits, on=WORDS, maintain_order="left")
    new = offered.join(stored.pairs, on=WORDS, how="anti", maintain_order="left")
    new = new.with_columns(add_pairs(study, new, list(VARIABLES)))
    old = offered.join(labelled(stored), on=WORDS, suffix="_stored")
    done.pairs, done.labels = len(new), new["GivenSense"].count() + _fill_in(old)
    bare = pl.all_horizontal(pl.col(f"^({'|'.join(VARIABLES)})(_stored)?$").is_null())
    done.without_variables = sum(len(part.filter(bare)) for part in (new, old))
    Ruling.objects.bulk_create(
        Ruling(pair_id=pair, sense=sense)
        for part in (new, old.filter(pl.col("Ruling_stored").is_null()))
        for pair, sense in part.select("pair", "Ruling").drop_nulls().rows()
    )
    ids = pl.concat([part.select(*WORDS, "pair") for part in (new, old)])
    judgments = (
        rows.frame.filter(_IS_JUDGMENT).drop("pair").join(ids, on=WORDS, maintain_order="left")
    )
    if len(judgments):
        done.judgments = _add_judgments(study, judgments, rows.name)
        pool.recount(study)


def _forbid_known_pairs(rows: Rows, study: Study) -> None:
    known = study.pairs.filter(role__in=["check", "practice"]).values_list("head", "tail")
    if known:
        keys = pl.DataFrame(list(known), WORDS, orient="row").select(either_way()).to_series()
        rows.forbid(
            either_way().is_in(keys.to_list()),
            "{Head} and {Tail} are a practice or check pair, and nobody may meet a pair twice.",
        )


def _refuse_overwriting(rows: Rows, study: Study, records: Records) -> None:
    """Join each row with what the study has for it, and refuse those that differ."""
    stored = records.pairs
    given = stored.select("pair", Annotator=pl.lit(""), had="GivenSense", had_ease="GivenEase")
    judged = records.judgments.select("pair", "Annotator", had="Sense", had_ease="Ease")
    kinds = pl.DataFrame(
        list(study.annotators.values_list("name", "kind")),
        {"Annotator": pl.String, "had_kind": pl.String},
        orient="row",
    )
    rows.frame = (
        rows.frame.join(
            stored.select(*WORDS, "pair", had_ruling="Ruling"),
            on=WORDS,
            how="left",
            maintain_order="left",
        )
        .join(
            pl.concat([given, judged]), on=["pair", "Annotator"], how="left", maintain_order="left"
        )
        .join(kinds, on="Annotator", how="left", maintain_order="left")
    )
    rows.forbid(
        (pl.col("Sense") != pl.col("had")) | (pl.col("Ease") != pl.col("had_ease")),
        "the study already has another answer for {Head} and {Tail}, and an answer is never "
        "overwritten. Import into a new study, or under another Annotator.",
    )
    rows.forbid(
        pl.col("Ruling") != pl.col("had_ruling"),
        "the study has another ruling on {Head} and {Tail}.",
    )
    rows.forbid(
        pl.col("Kind") != pl.col("had_kind"), "{Annotator} is of the kind {had_kind} in this study."
    )
    rows.refuse_if_wrong()


def _fill_in(old: pl.DataFrame) -> int:
    """Give known pairs the ready-made labels and variables that they lack. Count the labels."""
    # A study's own export of labels says nothing new, and must not outlive the judgments behind it.
    is_new = pl.col("GivenSense").ne_missing(pl.col("Sense")) & pl.col("GivenSense").is_not_null()
    labels = old.filter(is_new, pl.col("GivenSense_stored").is_null())
    run_each(
        "UPDATE annotate_pair SET given_sense = %s, given_ease = %s, given_kind = %s WHERE id = %s",
        labels.select("GivenSense", pl.col("GivenEase").fill_null(""), "GivenKind", "pair").rows(),
    )
    gains = [pl.col(name).is_not_null() & pl.col(f"{name}_stored").is_null() for name in VARIABLES]
    richer = old.filter(pl.any_horizontal(gains))
    richer = richer.with_columns(
        pl.coalesce(f"{name}_stored", name).alias(name) for name in VARIABLES
    )
    run_each(
        "UPDATE annotate_pair SET variables = %s WHERE id = %s",
        richer.select(as_json(richer, list(VARIABLES)), "pair").rows(),
    )
    return len(labels)


def _add_annotators(study: Study, judgments: pl.DataFrame, file: str) -> dict[str, int]:
    """Return the ids by name. The file's exclusion yields to a decision made in the study."""
    known = set(study.annotators.values_list("name", flat=True))
    people = judgments.group_by("Annotator", maintain_order=True).agg(
        pl.col("Kind").first(ignore_nulls=True).fill_null("imported"), pl.col("Excluded").any()
    )
    Annotator.objects.bulk_create(
        Annotator(study=study, name=name, kind=kind)
        for name, kind, _ in people.rows()
        if name not in known
    )
    excluded = set(people.filter("Excluded")["Annotator"])
    for annotator in study.annotators.filter(exclusions=None) if excluded else ():
        if annotator.name in excluded:
            annotator.exclusions.create(excluded=True, reason=f"Excluded in {file}")
            study.annotators.filter(pk=annotator.pk).update(excluded=True)
            pool.release(annotator)
    return dict(study.annotators.values_list("name", "id"))


def _add_judgments(study: Study, judgments: pl.DataFrame, file: str) -> int:
    ids = _add_annotators(study, judgments, file)
    new = judgments.filter(pl.col("had").is_null()).select(
        pair_id="pair",
        annotator_id=pl.col("Annotator").replace_strict(ids, return_dtype=pl.Int64),
        sense="Sense",
        ease=pl.col("Ease").fill_null(""),
        ms="Ms",
        sequence="Sequence",
        guidelines="Guidelines",
        late="Late",
        revoked="Revoked",
        time=pl.col("Time").dt.strftime("%Y-%m-%d %H:%M:%S"),
    )
    insert_frame(Judgment, new)
    if judgments["Slip"].any():
        slips = (
            judgments_of(study)
            .filter(~pl.col("Slip"))
            .join(judgments.filter("Slip"), on=["pair", "Annotator"])
        )
        Slip.objects.bulk_create(Slip(judgment_id=judgment) for judgment in slips["id"])
    return len(new)
