"""Writing a corrected thesaurus to a file: as a table, as SKOS, or as synonyms for Solr."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from simcore.errors import HeadtailError
from simcore.files.export import FORMATS, format_of, save_frame
from simcore.files.streams import ending, writing
from simcore.runs.report import wordnet_warning
from simcore.runs.result import RunResult
from simcore.studies.files import WORDS
from simcore.studies.labels import Records, labelled
from simcore.thesaurus.exports import linked_pairs, synonym_pairs, table_rows
from simcore.thesaurus.formats import skos_lines, solr_lines, solr_rules

ENDINGS = {"skos": "ttl", "solr": "txt"}
NO_SYNONYMS = (
    "There are no synonyms to export: similar words are not always synonyms. Mark some as Synonym "
    "in the entry editor, which opens from the study's Thesaurus page. Or label a study with the "
    "relation question, make synonym its only good answer, and retrain."
)


def kind_of_file(path: Path, asked: str | None = None) -> str:
    """Return table, skos or solr: the kind that was asked for, or else the one the ending names."""
    by_ending = dict.fromkeys(FORMATS, "table") | {end: kind for kind, end in ENDINGS.items()}
    if not (kind := asked or by_ending.get(ending(path)[1:])):
        raise HeadtailError(
            f"The ending of {path.name} names no format. Use .ttl for SKOS, .txt for Solr, or for "
            f"a table one of {', '.join(f'.{name}' for name in FORMATS)}."
        )
    if kind == "table":
        format_of(path)
    return kind


def notes_on_labels(result: RunResult) -> list[str]:
    """Say what a reader of the file must know about the run behind it."""
    by_model = (
        f"The run learnt from model-labelled pairs ({result.model_labelled:,} of its labels)."
        if result.model_labelled
        else "None of the run's labels is marked as model-labelled."
    )
    return [note for note in (by_model, wordnet_warning(result)) if note]


@dataclass
class Export:
    """Each method writes one kind of file, and returns the pairs that it holds."""

    pairs: pl.DataFrame  # the corrected candidates
    top: int
    threshold: float
    notes: list[str]  # on where the thesaurus comes from

    def as_table(self, path: Path, result: RunResult, **more_columns: int) -> pl.DataFrame:
        rows = _not_empty(table_rows(self.pairs, self.top, self.threshold))
        rows = rows.with_columns(**more_columns, ModelLabelled=bool(result.model_labelled))
        if result.wordnets:
            rows = rows.with_columns(Wordnet=pl.lit(", ".join(result.wordnets)))
        save_frame(rows, path)
        return rows

    def as_skos(self, path: Path, name: str, language: str) -> pl.DataFrame:
        links = _not_empty(linked_pairs(self.pairs, self.top, self.threshold))
        _write(skos_lines(links, name, language, self.notes), path)
        return links

    def as_solr(self, path: Path, records: Records, good: Iterable[str]) -> pl.DataFrame:
        """The run predicts synonyms only if no other answer was `good` when it was trained."""
        is_predicted = list(good) == ["synonym"]
        is_synonym = pl.col("Answer").cast(pl.String) == "synonym"
        marked = labelled(records).filter(is_synonym, pl.col("Kind") != "model").select(WORDS)
        synonyms = synonym_pairs(self.pairs, marked, is_predicted, self.top, self.threshold)
        if not (rules := solr_rules(synonyms)):
            raise HeadtailError(NO_SYNONYMS)
        predicted = ", and those that the run predicted" if is_predicted else " only"
        self.notes.append(f"It holds the synonyms that people marked{predicted}.")
        _write(solr_lines(rules, self.notes), path)
        return synonyms


def _not_empty(pairs: pl.DataFrame) -> pl.DataFrame:
    if pairs.is_empty():
        raise HeadtailError("No pair is kept at this threshold. Choose a lower one (--threshold).")
    return pairs


def _write(lines: Iterable[str], path: Path) -> None:
    with writing(path) as stream:
        stream.write("".join(f"{line}\n" for line in lines).encode())
