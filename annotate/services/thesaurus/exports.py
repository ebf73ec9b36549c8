"""Writing a study's corrected thesaurus to a file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from annotate.models import Run, Study
from annotate.options.exports import ThesaurusExport
from annotate.services.jobs.attempts import Finished
from annotate.services.runs.export_jobs import prepare
from annotate.services.runs.label_changes import labels_changed
from annotate.services.runs.training import run_of
from annotate.services.studies.records import records_of
from annotate.services.thesaurus.corrections import with_corrections
from annotate.services.thesaurus.lists import thesaurus_of
from simcore.progress import Progress, silent
from simcore.results import Result
from simcore.runs.report import changed_since
from simcore.thesaurus.saving import ENDINGS, Export, kind_of_file, notes_on_labels


@dataclass(frozen=True)
class SavedThesaurus(Result):
    format: str
    rows: int  # pairs of a head and a tail
    heads: int
    run: int
    corrections: int
    model_labelled: bool
    labels_changed: bool
    language: str | None  # of a SKOS file
    note: str
    message: str


def save(study: Study, path: Path, progress: Progress = silent, **given: Any) -> SavedThesaurus:
    """Build the thesaurus if need be. `given` holds the fields of `ThesaurusExport`."""
    options = ThesaurusExport(**given)
    kind, run = kind_of_file(path, options.format), run_of(study, options.run)
    pairs = with_corrections(study, thesaurus_of(run, progress).pairs)
    progress("Saving", 0)
    corrections, is_outdated = pairs["Correction"].count(), labels_changed(run)
    notes = _notes(run, options, corrections, is_outdated)
    export, language = Export(pairs, options.top, options.threshold, notes), None
    if kind == "solr":
        chosen = export.as_solr(path, records_of(study, ()), run.settings.get("good", ()))
    elif kind == "skos":
        language, why = _language_of(study, options.language)
        export.notes.append(f"Its words are tagged {language}, {why}")
        chosen = export.as_skos(path, study.name, language)
    else:
        chosen = export.as_table(path, run.report, Run=run.number)
    heads, note = chosen.to_series().n_unique(), " ".join(export.notes)
    return SavedThesaurus(
        format=kind,
        rows=len(chosen),
        heads=heads,
        run=run.number,
        corrections=corrections,
        model_labelled=bool(run.model_labelled),
        labels_changed=is_outdated,
        language=language,
        note=note,
        message=f"Wrote {len(chosen):,} pairs in {heads:,} entries to {path}. {note}",
    )


def save_as_job(
    *, study: Study, ending: str, progress: Progress = silent, **given: Any
) -> Finished:
    options = ThesaurusExport(**given)
    number = run_of(study, options.run).number
    name = f"thesaurus-run{number}-top{options.top}-at{options.threshold:g}"
    name += f".{ENDINGS.get(options.format or 'table', ending)}"
    return prepare(study, name, lambda path: save(study, path, progress, **given | {"run": number}))


def _notes(run: Run, options: ThesaurusExport, corrections: int, is_outdated: bool) -> list[str]:
    """Say where the thesaurus comes from."""
    notes = [
        f"The thesaurus is from run {run.number} ({run.report.recommended}) of the Headtail study "
        f"{run.study}, with top {options.top} and threshold {options.threshold:g}.",
        *notes_on_labels(run.report),
        f"Pairs corrected by an editor: {corrections:,}.",
        changed_since(run.number) if is_outdated else "",
    ]
    return [note for note in notes if note]


def _language_of(study: Study, asked: str | None) -> tuple[str, str]:
    """Return the words' language tag, and the end of a sentence that says how it is known."""
    if asked:
        return asked, "as was asked."
    counts = study.recipe.get("counts") or {}
    if known := counts.get("word_language") or counts.get("lemmatise"):
        return ThesaurusExport(language=str(known)).language or "", "the language of the counts."
    # English is what every study starts with, so it says nothing about the words.
    if study.language != "en":
        return study.language, "the annotators' language. You can set another (--language)."
    return "und", "for undetermined, since no language is on record. Set one (--language en)."
