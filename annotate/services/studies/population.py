"""What a study could have drawn from its tables, and how its own pairs were drawn."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import polars as pl

import simcore
from annotate.models import DrawnPairs, Study, StudyTable, Table
from annotate.services.studies.records import pairs_of
from annotate.services.studies.stepwise import consistent_read
from annotate.services.studies.stored_features import packed, unpacked
from simcore.defaults import MAX_RANK
from simcore.studies.draw_columns import CHANCE, RANK_IN, draw_columns_in
from simcore.studies.files import WORDS
from simcore.studies.population import Population, chances, population_of, with_frequencies
from simcore.terms import ABSENT

UNKNOWN_RANK = 0  # of an imported pair that brought none, in a study without a table


@dataclass(frozen=True)
class Draw:
    """A study's tables, and its pairs with Head, Tail, Rank:NAME for each table, and Chance.

    A rank is null where the pair could not have been drawn from that table. Chance is null for a
    pair that was not drawn at random. In a study with neither a table nor a record of its draw,
    Chance is 1, which says only that the chances are equal.
    """

    tables: list[StudyTable]
    pairs: pl.DataFrame
    is_assumed: bool = False  # The pairs were imported, and are taken for a random sample.


def tables_of(study: Study) -> list[StudyTable]:
    """List the study's tables in order. One that was deleted has only its name and size."""
    name = (study.recipe.get("table") or {}).get("name") or study.name
    tables = list(study.drawn_from.select_related("table")) or [StudyTable(position=0, name=name)]
    tables[0].table = study.table
    return tables


def eligible_pairs(study: Study, max_rank: int = MAX_RANK) -> Population | None:
    """Return None if a table is gone. `max_rank` serves a study whose recipe has none."""
    tables = tables_of(study)
    opened = _opened(tables)
    if len(opened) < len(tables):
        return None
    recipe = study.recipe
    found = population_of(opened, recipe.get("max_rank", max_rank), recipe.get("names", "auto"))
    # A study from a bundle may have been given another table than it was drawn from.
    is_same = all(one.pairs in (None, size) for one, size in zip(tables, found.sizes, strict=True))
    return found if is_same else None


def population_frame(study: Study) -> pl.DataFrame | None:
    """Every pair that the study could have drawn, or None if one of its tables is gone.

    The columns are Head, Tail, Rank:NAME for each table, HeadFrequency and TailFrequency.
    """
    if (eligible := _sampled_population(study)) is None:
        return None
    tables = tables_of(study)
    return with_frequencies(eligible.frame([one.name for one in tables]), _opened(tables))


def draw_of(study: Study) -> Draw:
    """Every sampled pair in the study's order, with its id as `pair` and its words' frequencies."""
    with consistent_read(study):
        tables, stored = tables_of(study), stored_pairs(study)
        pairs = pairs_of(study, ["Rank"] if stored is None else [])
    found = _reconstruct(study, tables[0], pairs) if stored is None else Draw(tables, stored)
    pairs = pairs.select("pair", *WORDS).join(
        found.pairs, on=WORDS, how="left", maintain_order="left"
    )
    return Draw(found.tables, with_frequencies(pairs, _opened(found.tables)), found.is_assumed)


def stored_pairs(study: Study) -> pl.DataFrame | None:
    row = DrawnPairs.objects.filter(study=study).first()
    return unpacked(row.pairs) if row else None


def with_draw_columns(pairs: pl.DataFrame, stored: pl.DataFrame | None) -> pl.DataFrame:
    """Add `stored_pairs` to the rows of an export."""
    if stored is None:
        return pairs
    return pairs.join(stored, on=WORDS, how="left", maintain_order="left")


def of_first_table(study: Study, pairs: pl.DataFrame) -> pl.DataFrame:
    """Leave out the pairs that a comparison drew from its other tables alone."""
    stored, first = stored_pairs(study), study.drawn_from.first()
    if stored is None or first is None:
        return pairs
    others = stored.filter(pl.col(RANK_IN + first.name).is_null())
    return pairs.join(others, on=WORDS, how="anti", maintain_order="left")


def imported_draw(rows: pl.DataFrame, sizes: Mapping[str, int | None]) -> Draw | None:
    """Return the draw that a file's rows describe, if any. A bundle knows the tables' `sizes`."""
    if not (columns := draw_columns_in(rows.columns)):
        return None
    names = [name.removeprefix(RANK_IN) for name in columns if name != CHANCE]
    tables = [StudyTable(position=k, name=n, pairs=sizes.get(n)) for k, n in enumerate(names)]
    drawn = (
        rows.filter("Random").drop_nulls(CHANCE).unique(WORDS, keep="first", maintain_order=True)
    )
    return Draw(tables, drawn.select(*WORDS, *columns))


def _opened(tables: Sequence[StudyTable]) -> list["simcore.Table"]:
    """Open those of the tables that have not been deleted."""
    return [one.table.open() for one in tables if one.table]


def describe_draw(
    study: Study, tables: Sequence[Table], eligible: Population, pairs: pl.DataFrame
) -> Draw:
    """Work out the ranks and chances of all the pairs that the study has drawn at random."""
    places = eligible.places_of(pairs)
    words, places = pairs.select(WORDS).filter(places >= 0), places[places >= 0]
    test = study.recipe.get("test", 0)
    first = min(study.recipe.get("train", len(places)) + test, len(places))
    chance = chances(eligible, first, study.question.directed, len(places) - first, test)
    rows = [
        StudyTable(position=position, table=table, name=table.name, pairs=size)
        for position, (table, size) in enumerate(zip(tables, eligible.sizes, strict=True))
    ]
    names = [table.name for table in tables]
    return Draw(rows, words.hstack(eligible.ranks_and_chances(names, places, chance)))


def store(study: Study, draw: Draw) -> None:
    """Call this in the transaction that makes the pairs final."""
    study.drawn_from.all().delete()
    for row in draw.tables:
        row.study = study
    StudyTable.objects.bulk_create(draw.tables)
    DrawnPairs.objects.update_or_create(study=study, defaults={"pairs": packed(draw.pairs)})


def _sampled_population(study: Study) -> Population | None:
    """An imported study is taken to reach as far down the lists as its random pairs do."""
    if "max_rank" in study.recipe:
        return eligible_pairs(study)
    ranks = pairs_of(study, ["Rank"]).filter("Random", pl.col("Rank") < ABSENT)["Rank"]
    return eligible_pairs(study, int(ranks.to_numpy().max(initial=1)))


def _reconstruct(study: Study, only: StudyTable, pairs: pl.DataFrame) -> Draw:
    """Describe a study that has no record of its draw: an imported one, or one of release 0.1."""
    pairs, recipe = pairs.filter("Random"), study.recipe
    extensions = re.findall(r"(\d+) random", str(recipe.get("extended")))
    drawn = recipe.get("train", 0) + recipe.get("test", 0) + sum(map(int, extensions))
    is_assumed = len(pairs) != drawn
    if only.table and (eligible := _sampled_population(study)):
        found = describe_draw(study, [only.table], eligible, pairs)
        return Draw(found.tables, found.pairs, is_assumed)
    rank = pl.col("Rank").fill_null(UNKNOWN_RANK).cast(pl.Int64)
    listed = pairs.filter(rank <= recipe.get("max_rank", ABSENT - 1))
    columns = rank.alias(RANK_IN + only.name), pl.lit(1.0).alias(CHANCE)
    return Draw([only], listed.select(*WORDS, *columns), is_assumed)
