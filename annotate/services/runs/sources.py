"""The sources that a run learns from besides its table: vectors, a wordnet, imported columns."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any
from uuid import UUID

import polars as pl
from pydantic import TypeAdapter, ValidationError

import simcore
from annotate.models import Gold, Run, Study, Table, Vectors
from annotate.options.runs import Retrain
from annotate.services.runs.features import spaces_of
from annotate.services.studies.records import pairs_of
from annotate.services.studies.stored_features import features_of, replace_features, with_features
from simcore.errors import HeadtailError
from simcore.evaluation.wordnet import Wordnet
from simcore.features.providers import Provider, with_sources
from simcore.features.sources import providers_for
from simcore.features.spaces import Spaces
from simcore.progress import Progress
from simcore.results import Result
from simcore.studies.files import WORDS
from simcore.terms import IMPORTED, KNOWN, kind_of, source_of


@dataclass(frozen=True)
class Choice(Result):
    """Which sources a run uses. Runs keep this in their settings, and so in their bundles.

    A source without a key is not in this installation, and has only the values that pairs store.
    """

    names: list[str] = field(default_factory=list)  # such as vectors:minilm and wordnet:oewn
    imported: bool = True
    part_of_speech: str | None = None
    stored_keys: dict[str, str] = field(default_factory=dict)  # Unlike names, never used again.
    recipes: dict[str, Any] = field(default_factory=dict)  # how each source came about

    def stored(self, name: str) -> Vectors | Gold | None:
        model = Vectors if kind_of(name) == "vectors" else Gold
        return (
            model.objects.filter(key=UUID(self.stored_keys[name])).first()
            if name in self.stored_keys
            else None
        )

    def without_others(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """Drop the columns of the sources that were not chosen."""
        chosen = ["", *self.names, *([IMPORTED] if self.imported else [])]
        return pairs.select(name for name in pairs.columns if source_of(name) in chosen)


def choice_of(run: Run) -> Choice:
    return Choice(**run.settings.get("sources", {}))


def last_choice(study: Study) -> Choice:
    """The latest run's sources. Before any run, the bundle's, or else all that the pairs store."""
    if last := study.runs.only("study", "settings").first():
        return choice_of(last)
    if of_bundle := study.recipe.get("run_sources"):
        try:
            return replace(TypeAdapter(Choice).validate_python(of_bundle), stored_keys={})
        except ValidationError:
            raise HeadtailError(
                f"The bundle that {study} came from lists its sources wrongly. Export it again."
            ) from None
    return Choice(sorted({source_of(name) for name in features_of(study).columns} - {"", IMPORTED}))


def choose(study: Study, options: Retrain) -> Choice:
    """Naming any vectors or a wordnet replaces all of the last run's. Otherwise they stay."""
    rows: dict[str, Vectors | Gold] = {f"vectors:{row.name}": row for row in options.vectors}
    if wordnet := options.wordnet:
        rows[f"wordnet:{wordnet.name}"] = wordnet
    last = Choice(imported=False) if options.counts_only else last_choice(study)
    imported = last.imported if options.imported is None else options.imported
    if not rows:
        return replace(last, imported=imported)
    keys = {name: row.key.hex for name, row in rows.items()}
    recipes = {name: row.report if row is wordnet else row.recipe for name, row in rows.items()}
    blend = [f"blend:{wordnet.name}"] if wordnet and options.vectors and study.table else []
    return Choice(sorted([*rows, *blend]), imported, options.part_of_speech, keys, recipes)


def providers_of(choice: Choice, table: Table | None, spaces: Spaces | None) -> list[Provider]:
    """Open those of the chosen sources that this installation has. `spaces` are the table's."""
    rows = [row for name in choice.names if (row := choice.stored(name))]
    if not rows:
        return []
    has_parts = len(rows) == len(choice.stored_keys) and bool(
        table and (spaces or not table.counts)
    )
    blends = has_parts and "blend" in map(kind_of, choice.names)
    opened = table.open() if table else None
    return _opened(
        tuple((row.key, row) for row in rows), opened, spaces, choice.part_of_speech, blends
    )


@lru_cache(maxsize=2)  # Pages ask about a few pairs at a time, and a blend takes seconds to make.
def _opened(
    rows_by_key: tuple[tuple[UUID, Vectors | Gold], ...],
    table: simcore.Table | None,
    spaces: Spaces | None,
    part_of_speech: str | None,
    blends: bool,
) -> list[Provider]:
    rows = [row for _, row in rows_by_key]
    vectors = {row.name: row.open() for row in rows if isinstance(row, Vectors)}
    golds = {row.name: row.open() for row in rows if isinstance(row, Gold)}
    wordnets = {name: gold for name, gold in golds.items() if isinstance(gold, Wordnet)}
    return providers_for(table, spaces, vectors, wordnets, part_of_speech, blends)


def store_values(study: Study, choice: Choice, afresh: bool, progress: Progress) -> dict[str, int]:
    """Have every pair of the study store the sources' values, so that they outlive the sources.

    `afresh` distrusts stored values, which may come from another source of the same name. Return
    how many of the study's words each source lacks, for the sources that can be asked.
    """
    if not choice.names:
        return {}
    pairs, lacking = with_features(study, pairs_of(study).select(WORDS)), {}
    words = pl.concat([pairs["Head"], pairs["Tail"]]).unique().sort().to_list()
    spaces = spaces_of(study.table, progress) if study.table else None
    progress("Opening the sources", 0)
    providers = providers_of(choice, study.table, spaces)
    for provider in providers:
        name = provider.source
        lacking[name] = int((provider.find(words) < 0).sum())
        if lacking[name] == len(words) and name in choice.stored_keys:
            raise HeadtailError(f"{name} has none of the words of {study}. Leave it out.")
    for provider in providers:
        known = f"{provider.source}:{KNOWN}"
        if afresh or known not in pairs or pairs[known].has_nulls():
            replace_features(study, with_sources(pairs.select(WORDS), [provider], progress))
    return lacking
