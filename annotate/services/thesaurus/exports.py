"""Writing a study's corrected thesaurus to a file."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from annotate.models import Run, Study
from annotate.options.exports import ThesaurusExport
from annotate.services.jobs.attempts import Finished
from annotate.services.runs.export_jobs import prepare
from annotate.services.runs.label_changes import labels_changed
from annotate.services.runs.training import run_of
from annotate.services.studies.records import records_of
from annotate.services.thesaurus.corrections import with_corrections
from annotate.services.thesaurus.lists import thesaurus_of
from simcore.errors import HeadtailError
from simcore.files.export import FORMATS, format_of, save_frame
from simcore.files.streams import ending, writing
from simcore.progress import Progress, silent
from simcore.results import Result
from simcore.runs.report import changed_since, wordnet_warning
from simcore.studies.labels import labelled
from simcore.thesaurus.corrections import PAIR
from simcore.thesaurus.exports import linked_pairs, synonym_pairs, table_rows
from simcore.thesaurus.formats import skos_lines, solr_lines, solr_rules

ENDINGS = {"skos": "ttl", "solr": "txt"}
NO_SYNONYMS = (
    "There are no synonyms to export: similar words are not always synonyms. Mark some as Synonym "
    "in the entry editor (the study's Thesaurus tab), or label a study with the relation question, "
    "make synonym its only good answer, and retrain."
)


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
    kind, run = _format_of(path, options.format), run_of(study, options.run)
    pairs = with_corrections(study, thesaurus_of(run, progress).pairs)
    progress("Saving", 0)
    corrections, is_outdated = pairs["Correction"].count(), labels_changed(run)
    notes = _notes(run, options, corrections, is_outdated)
    cut, language = (options.top, options.threshold), None
    if kind == "solr":
        predicts_synonyms = run.settings.get("good") == ["synonym"]
        chosen = synonym_pairs(pairs, _labelled_synonyms(study), predicts_synonyms, *cut)
        if not (rules := solr_rules(chosen)):
            raise HeadtailError(NO_SYNONYMS)
        predicted = ", and those that the run predicted" if predicts_synonyms else " only"
        notes.append(f"It holds the synonyms that people marked{predicted}.")
        _write(solr_lines(rules, notes), path)
    elif kind == "skos":
        chosen = _not_empty(linked_pairs(pairs, *cut))
        language, why = _language_of(study, options.language)
        notes.append(f"Its words are tagged {language}, {why}")
        _write(skos_lines(chosen, study.name, language, notes), path)
    else:
        chosen = _not_empty(table_rows(pairs, *cut))
        chosen = chosen.with_columns(Run=run.number, ModelLabelled=bool(run.model_labelled))
        if wordnets := run.report.wordnets:
            chosen = chosen.with_columns(Wordnet=pl.lit(", ".join(wordnets)))
        save_frame(chosen, path)
    heads, note = chosen.to_series().n_unique(), " ".join(notes)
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


def _format_of(path: Path, asked: str | None) -> str:
    by_ending = dict.fromkeys(FORMATS, "table") | {end: kind for kind, end in ENDINGS.items()}
    if not (kind := asked or by_ending.get(ending(path)[1:])):
        raise HeadtailError(
            f"The ending of {path.name} names no format. Use .ttl for SKOS, .txt for Solr, or for "
            f"a table one of {', '.join(f'.{name}' for name in FORMATS)}."
        )
    if kind == "table":
        format_of(path)
    return kind


def _notes(run: Run, options: ThesaurusExport, corrections: int, is_outdated: bool) -> list[str]:
    """Say where the thesaurus comes from."""
    notes = [
        f"The thesaurus is from run {run.number} ({run.report.recommended}) of the Headtail study "
        f"{run.study}, with top {options.top} and threshold {options.threshold:g}.",
        f"The run learnt from model-labelled pairs ({run.model_labelled:,} of its labels)."
        if run.model_labelled
        else "People made all of the run's labels.",
        f"Pairs corrected by an editor: {corrections:,}.",
        wordnet_warning(run.report),
        changed_since(run.number) if is_outdated else "",
    ]
    return [note for note in notes if note]


def _labelled_synonyms(study: Study) -> pl.DataFrame:
    labels = labelled(records_of(study, ()))
    is_synonym = pl.col("Answer").cast(pl.String) == "synonym"
    return labels.filter(is_synonym, pl.col("Kind") != "model").select(PAIR)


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


def _not_empty(pairs: pl.DataFrame) -> pl.DataFrame:
    if pairs.is_empty():
        raise HeadtailError("No pair is kept at this threshold. Choose a lower one.")
    return pairs


def _write(lines: Iterable[str], path: Path) -> None:
    with writing(path) as stream:
        stream.write("".join(f"{line}\n" for line in lines).encode())
