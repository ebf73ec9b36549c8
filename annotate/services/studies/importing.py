"""Importing labels and judgments: all or nothing, never overwriting, and harmless to repeat."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl
from django.contrib.auth.models import User
from django.db import IntegrityError

from annotate.models import Annotator, Judgment, Pair, Ruling, Slip, Study, Table
from annotate.models.runs import WiderVariables
from annotate.options.studies import ImportLabels
from annotate.services.studies import population, stepwise
from annotate.services.studies.annotators import record_exclusion
from annotate.services.studies.bundle_contents import BundleRows, read_description
from annotate.services.studies.examples import note_on_stored_checks, with_examples
from annotate.services.studies.merging import Additions, additions
from annotate.services.studies.pairs import check_pair_count, pair_rows, variables_as_json
from annotate.services.studies.records import judgments_of
from annotate.services.studies.stored_features import new_features
from annotate.services.studies.study_settings import change_study
from simcore.errors import HeadtailError, number_of, quoted
from simcore.files.rows import LINE, Rows
from simcore.progress import Progress, silent
from simcore.studies.answers import SKIP, answer_column
from simcore.studies.bundle import unbundled
from simcore.studies.files import WORDS, read_bundle, read_labels
from simcore.studies.question_files import asks_the_same, question_from
from simcore.studies.questions import SENSE, Question
from simcore.words import normal


@dataclass
class Imported:
    study: Study
    read_as: str
    rows: int
    pairs: int
    judgments: int
    labels: int
    without_variables: int
    splits_drawn: int
    ignored: Sequence[str]  # columns
    notes: Sequence[str]

    def __str__(self) -> str:
        summary = (
            f"Read {self.rows:,} rows ({self.read_as}). New in {self.study}: {self.pairs:,} pairs, "
            f"{self.judgments:,} judgments, {self.labels:,} ready-made labels."
        )
        return " ".join([summary, *self.notes])

    def get_absolute_url(self) -> str:
        return self.study.get_absolute_url()


def import_labels(
    *,
    owner: User,
    name: str,
    path: Path,
    into: Study | None = None,
    must_be_new: bool = False,
    progress: Progress = silent,
    **given: Any,
) -> Imported:
    """Create the study if it is new. `given` holds the fields of `ImportLabels`."""
    known, options = _known_study(name, into, must_be_new), ImportLabels(**given)
    progress("Reading", 0)
    rows, question, bundled = _read(path, options, known)
    # A line with a column for each annotator has become several rows.
    lines = len(rows.frame) if bundled else rows.frame.n_unique(LINE)
    study = known or (bundled.study if bundled else Study())
    if not known:
        study.owner, study.name, study.question = owner, name, question
        study.recipe = {"seed": options.seed} | study.recipe | {"imported_from": path.name}
    with stepwise.changing(study, progress) as steps:
        if known:
            _check_question(study, question)
            _check_source(study, options.table, bundled)
        elif bundled:
            for batch in bundled.rows:
                steps.create(batch)
        new = additions(rows, study, options.table or study.table, options.seed)
        _store(steps, new, rows)
        drawn = population.imported_draw(rows.frame, bundled.eligible_pairs if bundled else {})
        with steps.commit():
            if drawn and not known:
                population.store(study, drawn)
            _exclude(study, set(new.annotators.filter("Excluded")["Annotator"]), path.name)
            if (table := options.table) and not study.table:
                change_study(study, table=table, recipe=study.recipe | table.provenance)
    return _report(study, rows, lines, new, is_new_bundle=bool(bundled and not known))


def check_import(*, name: str, path: Path, start_only: bool = False, **given: Any) -> Rows:
    """Raise what `import_labels` would raise with these arguments, and store nothing.

    Return the rows as they were read. `start_only` checks just the start of a long file.
    """
    given.pop("owner", None)
    known = _known_study(name, given.pop("into", None), given.pop("must_be_new", False))
    options = ImportLabels(**given)
    rows, question, bundled = _read(path, options, known, start_only)
    if known:
        _check_question(known, question)
        _check_source(known, options.table, bundled)
        additions(copy(rows), known, options.table or known.table, options.seed)
    rows.frame = rows.frame.with_columns(pl.col("Answer").replace(SKIP, "skipped"))
    rows.frame = rows.frame.rename({"Answer": answer_column(question)})
    return rows


def _known_study(name: str, into: Study | None, must_be_new: bool) -> Study | None:
    """Return the study to import into, or None if the name is free for a new one."""
    known = into or (None if must_be_new else Study.objects.filter(name=normal(name)).first())
    if not known:
        Study.free_name(name)
    return known


def _read(
    path: Path, options: ImportLabels, known: Study | None, start_only: bool = False
) -> tuple[Rows, Question, BundleRows | None]:
    """Return the file's rows, the question that they answer, and the rest of a bundle."""
    asked = question_from(options.question) if options.question else None
    with unbundled(path) as bundle:
        if bundle:
            bundled = read_description(bundle)
            question = bundled.study.question
            # A form always names a question, and Sense is its default.
            if asked and not asked.is_sense and not asks_the_same(asked, question):
                raise HeadtailError(f"The bundle {path.name} has its own question. Choose none.")
            rows = read_bundle(bundle, question, start_only)
        else:
            bundled, question = None, asked or (known.question if known else SENSE)
            _check_question(known, question)
            rows = read_labels(path, question, options.encoding, options.header, start_only)
    check_pair_count(rows.frame.n_unique(WORDS))
    rows.frame = rows.frame.with_columns(pl.col("Kind").fill_null(pl.lit(options.kind, pl.String)))
    return rows, question, bundled


def _check_question(study: Study | None, question: Question) -> None:
    if study and not asks_the_same(study.question, question):
        raise HeadtailError(
            f"{study} asks another question: {quoted(study.question.prompt)} "
            "Import the file as a new study."
        )


def _check_source(study: Study, table: Table | None, bundled: BundleRows | None) -> None:
    if table and study.table and table != study.table:
        raise HeadtailError(
            f"The variables of {study} come from the table {study.table}, not {table}."
        )
    if bundled and study.annotators.exists():
        # Release 0.1 did not note which study a bundle was made of.
        origin = bundled.study.recipe["bundle_of"]
        if "run_seed" not in study.recipe or study.recipe.get("bundle_of", origin) != origin:
            raise HeadtailError(
                f"{study} has annotators of its own, and a bundle's may be the same people under "
                "pseudonyms. Import the bundle as a new study."
            )


def _store(steps: stepwise.Steps, new: Additions, rows: Rows) -> None:
    study = steps.study
    pairs = pair_rows(study, with_examples(study, new.pairs))
    steps.add(study.pairs.all(), pairs)
    labels = new.labels.select(
        id="pair",
        given_answer="GivenAnswer",
        given_ease=pl.col("GivenEase").fill_null(""),
        given_kind="GivenKind",
    )
    steps.change(Pair, labels.sort("id"))
    variables = new.variables.select(id="pair", variables=variables_as_json(new.variables))
    steps.change(Pair, variables.sort("id"))
    steps.change(Pair, new.examples.select(id="pair", examples="Examples").sort("id"))
    for batch in new_features(study, rows.frame):
        steps.create([WiderVariables(study=study, pairs=batch)])

    def with_ids(frame: pl.DataFrame) -> pl.DataFrame:
        ids = pairs.select("id", Head="head", Tail="tail")
        frame = frame.join(ids, on=WORDS, how="left", maintain_order="left")
        return frame.with_columns(pair=pl.coalesce("pair", "id")).drop("id")

    rulings = with_ids(new.rulings).select("pair", "Ruling").rows()
    steps.create([Ruling(pair_id=pair, answer=answer) for pair, answer in rulings])
    try:
        _store_judgments(steps, new.annotators, with_ids(new.judgments))
        if len(new.slips):
            slips = judgments_of(study).join(with_ids(new.slips), on=["pair", "Annotator"])
            steps.create([Slip(judgment_id=judgment) for judgment in slips["id"]])
    except IntegrityError:
        raise HeadtailError(
            f"An annotator of {rows.name} joined or answered while it was being stored, so "
            "nothing was imported. Try again."
        ) from None


def _store_judgments(
    steps: stepwise.Steps, annotators: pl.DataFrame, judgments: pl.DataFrame
) -> None:
    study = steps.study
    known = set(study.annotators.values_list("name", flat=True))
    named = annotators.select("Annotator", "Kind").rows()
    steps.create([Annotator(study=study, name=n, kind=kind) for n, kind in named if n not in known])
    ids = dict(study.annotators.values_list("name", "id"))
    stored = judgments.select(
        pair_id="pair",
        annotator_id=pl.col("Annotator").replace_strict(ids, return_dtype=pl.Int64),
        answer="Answer",
        ease=pl.col("Ease").fill_null(""),
        ms="Ms",
        sequence="Sequence",
        guidelines="Guidelines",
        late="Late",
        revoked="Revoked",
        time=pl.col("Time").dt.strftime("%Y-%m-%d %H:%M:%S"),
    )
    # In the order of the index, so that a step writes few of its pages.
    own = Judgment.objects.filter(annotator__study=study)
    steps.add(own, stored.sort("pair_id", maintain_order=True))


def _exclude(study: Study, names: set[str], file: str) -> None:
    """Exclude those whom the file marks, unless the study has its own decision on them."""
    for annotator in study.annotators.filter(exclusions=None) if names else ():
        if annotator.name in names:
            record_exclusion(annotator, excluded=True, reason=f"Excluded in {file}")


def _report(study: Study, rows: Rows, lines: int, new: Additions, is_new_bundle: bool) -> Imported:
    on_checks = note_on_stored_checks(study)
    notes = (
        (
            new.splits_drawn,
            f"The split (training or test) of {number_of(new.splits_drawn, 'pair')} was drawn.",
        ),
        (
            new.without_variables,
            f"{number_of(new.without_variables, 'pair has', 'pairs have')} no variables.",
        ),
        (
            new.is_recomputed,
            f"The file's variables differ from those of the table {study.table}. "
            "The table's are used.",
        ),
        (
            new.unanswered,
            f"{number_of(new.unanswered, 'row has', 'rows have')} no answer, and gave no judgment.",
        ),
        (
            new.on_control_pairs,
            f"Skipped {number_of(new.on_control_pairs, 'row')} on practice and check pairs.",
        ),
        (
            new.own_labels,
            f"Skipped {number_of(new.own_labels, 'label')} that the study's own answers give.",
        ),
        (
            rows.ignored,
            f"Ignored columns: {', '.join(map(quoted, rows.ignored[:10]))}. "
            "To train on a numeric column, name it imported:NAME.",
        ),
        (on_checks, on_checks),
        (is_new_bundle, "A bundle holds no links or completion codes. Make new ones to go on."),
    )
    return Imported(
        study=study,
        read_as=rows.how_read,
        rows=lines,
        pairs=len(new.pairs),
        judgments=len(new.judgments),
        labels=new.pairs["GivenAnswer"].count() + len(new.labels),
        without_variables=new.without_variables,
        splits_drawn=new.splits_drawn,
        ignored=rows.ignored,
        notes=[note for applies, note in notes if applies],
    )
