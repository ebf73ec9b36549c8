"""A bundle: one archive with all that is needed to move or publish a study, and to retrain it."""

import io
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl
from django.template.loader import render_to_string

from annotate.models import Run, Study
from annotate.options.runs import Retrain
from annotate.services.runs import training
from annotate.services.runs.exports import rates_frame
from annotate.services.studies.bundle_contents import describe, describe_corrections
from annotate.services.studies.examples import with_example_columns
from annotate.services.studies.population import stored_pairs, with_draw_columns
from annotate.services.studies.records import records_of
from annotate.services.studies.stepwise import consistent_read
from annotate.services.studies.stored_features import with_features
from simcore import figures
from simcore.errors import HeadtailError
from simcore.files.export import write_frame
from simcore.files.streams import writing
from simcore.progress import Progress, silent
from simcore.results import Result
from simcore.runs import report
from simcore.runs.drawing import drawings
from simcore.runs.plots import noted, summary_plots
from simcore.studies import agreement
from simcore.studies.bundle import JUDGMENTS, PAIRS, write_bundle
from simcore.studies.files import pairs_frame
from simcore.studies.labels import Records, count_by_split, judgments_frame, labelled, labels_frame
from simcore.studies.question_files import as_toml
from simcore.terms import meaning_of, variables_in


@dataclass(frozen=True)
class SavedBundle(Result):
    run: int | None
    labels: int
    note: str
    message: str


def save(
    study: Study,
    path: Path,
    run: int | None = None,
    real_names: bool = False,
    progress: Progress = silent,
) -> SavedBundle:
    """Write the bundle. If no run was trained on today's labels, one is made for it first."""
    if path.suffix.lower() != ".zip":
        raise HeadtailError(f"A bundle is a zip archive. Name it {path.stem}.zip.")
    progress("Reading labels", 0)
    with consistent_read(study):
        records, drawn = records_of(study, notes=True), stored_pairs(study)
    with writing(path) as stream:
        found, note = _run_on(study, records, run, progress)
        names = {} if real_names else _pseudonyms(study)
        judgments = records.judgments.with_columns(pl.col("Annotator").replace(names))
        pairs = with_example_columns(study, with_features(study, records.pairs))
        records = Records(pairs, judgments, records.question)
        about, labels = _about(study, found, names, real_names), labels_frame(records)
        files = {
            "README.md": _card(study, found, records, labels, about).encode(),
            "question.toml": as_toml(records.question).encode(),
            "labels.tsv": _tsv(labels),
            PAIRS: _tsv(with_draw_columns(pairs_frame(records, also=["Ruling"]), drawn)),
            JUDGMENTS: _tsv(judgments_frame(records)),
        }
        write_bundle(stream, about, files | (_files_of(found, names, progress) if found else {}))
    number, with_run = (found.number, f", with run {found.number}") if found else (None, "")
    message = f"Wrote the bundle to {path}{with_run}. {note}"
    return SavedBundle(number, len(labels), note, message.strip())


def _run_on(
    study: Study, records: Records, number: int | None, progress: Progress
) -> tuple[Run | None, str]:
    """Return a run on just these labels, and what to tell the researcher about it."""
    last = study.runs.light().first() if number is None else training.run_of(study, number)
    if last and training.is_current(last, records):
        return last, ""
    if number is not None:
        raise HeadtailError(
            f"The labels have changed since run {number}, so they would not reproduce its rates. "
            "Name no run (--run) to bundle the current labels with a run on them."
        )
    from simcore.runs.training import Untrainable

    options = Retrain(seed=last.settings["seed"] if last else None)
    try:
        made = training.train_on(study, records, options, progress)
    except Untrainable as reason:
        return None, f"It has no run. {reason}"
    return made, f"No run had the current labels, so run {made.number} was made for it."


def _pseudonyms(study: Study) -> dict[str, str]:
    """Number the annotators in order of joining, so that later bundles use the same names."""
    names = study.annotators.order_by("id").values_list("name", flat=True)
    return {name: f"annotator-{number}" for number, name in enumerate(names, 1)}


def _about(
    study: Study, run: Run | None, names: dict[str, str], real_names: bool
) -> dict[str, Any]:
    # A file of labels is often named after the person who made it.
    recipe = {key: v for key, v in study.recipe.items() if real_names or key != "imported_from"}
    return {
        "study": study.name,
        "pseudonymised": not real_names,
        "recipe": recipe | {"overlap": study.overlap, "overlap_share": study.overlap_share},
        **describe(study, names),
        "corrections": describe_corrections(study, real_names),
        "run": run and {"number": run.number, "created": run.created.isoformat(), **run.settings},
    }


def _files_of(run: Run, names: dict[str, str], progress: Progress) -> dict[str, bytes]:
    rated = run.result["annotators"]
    rated = [rates | {"annotator": names.get(n := rates["annotator"], n)} for rates in rated]
    files = {
        "run.json": json.dumps(run.result | {"annotators": rated}, ensure_ascii=False).encode(),
        "rates.tsv": _tsv(rates_frame(run)),
        "rates.tex": report.as_latex(run.report).encode(),
        "model.npz": bytes(run.model),
    }
    files |= {f"trees/{t.slug}.txt": f"{t.text}\n".encode() for t in drawings(run.report.trees)}
    plots = summary_plots(run.report, run.diagnostics.variables)
    for done, (name, plot) in enumerate(plots.items()):
        progress("Drawing the figures", done / len(plots))
        figure = noted(plot(), run.report)
        files |= {f"figures/{name}.{ending}": figure.file(ending) for ending in figures.FORMATS}
    return files


def _card(
    study: Study, run: Run | None, records: Records, labels: pl.DataFrame, about: dict[str, Any]
) -> str:
    answered = records.judgments.filter(~pl.col("Skipped"))
    kinds = answered.group_by("Kind").agg(pl.col("Annotator").n_unique(), pl.len())
    splits = count_by_split(labelled(records))
    context: dict[str, Any] = {
        "study": study,
        "question": records.question,
        "skips": records.judgments["Skipped"].sum(),
        "run": run,
        "about": about,
        "tables": list(about["eligible_pairs"].items()),
        "splits": splits,
        "model_labelled": sum(split["model_labelled"] for split in splits.values()),
        "labels": len(labels),
        "good": (labels["Sense"] == "good").sum(),
        "sure": (labels["Ease"] == "sure").sum(),
        "kinds": sorted(kinds.rows()),
        "agreement": agreement.report(records.judgments, question=records.question),
        "variables": {name: meaning_of(name) for name in variables_in(labels.columns)},
    }
    if run:
        context["table"] = report.rate_table(run.report, "test", "all")
        context["headline"] = report.headline(run.report)
    return render_to_string("runs/card.md", context)


def _tsv(frame: pl.DataFrame) -> bytes:
    write_frame(frame, file := io.BytesIO(), "tsv")
    return file.getvalue()
