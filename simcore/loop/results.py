"""What a study's labels give: a trained model, the tables' precision, and a thesaurus."""

from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from weakref import WeakKeyDictionary

import polars as pl

from simcore.counts.matrix import Counts
from simcore.defaults import TAILS, THRESHOLD
from simcore.errors import HeadtailError
from simcore.evaluation.wordnet import Wordnet
from simcore.features.from_counts import pair_features
from simcore.features.providers import Provider, with_sources
from simcore.features.sources import providers_for
from simcore.features.spaces import Spaces, prepare
from simcore.loop.judgments import require_study
from simcore.precision.result import StudyPrecision
from simcore.precision.study import Source, study_precision
from simcore.progress import Progress, silent
from simcore.runs.prediction import Predictor
from simcore.runs.rates import Rates
from simcore.runs.result import RunResult
from simcore.runs.training import require_enough, train_study
from simcore.studies.draw_columns import RANK_IN
from simcore.studies.files import WORDS
from simcore.studies.labels import Records, labelled
from simcore.studies.population import chances, population_of, with_frequencies
from simcore.studies.variables import completed_from, variables_from
from simcore.tables.table import Table
from simcore.terms import ABSENT, FEATURES
from simcore.thesaurus.building import predicted_thesaurus
from simcore.thesaurus.corrections import NO_CORRECTIONS, corrected
from simcore.thesaurus.language import require_language_tag
from simcore.thesaurus.lists import Thesaurus
from simcore.thesaurus.saving import Export, kind_of_file, notes_on_labels
from simcore.vectors.matrix import Vectors

Tables = Table | Mapping[str, Table]
_prepared: WeakKeyDictionary[Counts, Spaces] = WeakKeyDictionary()


@dataclass(eq=False)
class Run:
    """The models that `train_model` trained, and all that is needed to apply the best one."""

    result: RunResult
    pairs: pl.DataFrame
    study: Records
    predictor: Predictor | None  # None without a table
    other_tables: list[Table]
    names: str
    thesaurus: Thesaurus | None = None  # once `thesaurus_of` has built it

    def __repr__(self) -> str:
        marked = ", model-labelled" if self.result.model_labelled else ""
        return f"<Run: {self.result.recommended}, from {len(self.pairs):,} labels{marked}>"

    @property
    def rates(self) -> Rates:
        return self.result.models[self.result.recommended].test.all


def train_model(
    study: Records,
    table: Tables | None = None,
    *,
    vectors: Mapping[str, Vectors] | None = None,
    wordnets: Mapping[str, Wordnet] | None = None,
    max_rank: int | None = None,
    names: str = "auto",
    seed: int = 0,
    progress: Progress = silent,
) -> Run:
    """Train every model on the labels and recommend one, as `headtail retrain` does.

    Cross-validation on the training pairs chooses the model. The test pairs only rate it.

    Parameters
    ----------
    study : Records
        What `read_judgments` returned.
    table : Table or dict of str to Table, optional
        What the pairs were drawn from, as given to `sample`. The first table gives the variables
        and the additional features. Without one, the study's own columns are used.
    vectors : dict of str to Vectors, optional
        Word vectors to learn from as well, by name.
    wordnets : dict of str to Wordnet, optional
        Wordnets to learn from as well, by name. `read_wordnet` opens one.
    max_rank : int, optional
        As given to `sample`. By default it is estimated from the pairs' ranks.
    names : {"auto", "capitals", "keep"}
        As given to `sample`. The run's thesaurus leaves out the same words.
    seed : int
        The same seed and labels give the same run.
    progress : callable, optional
        Called with a stage's name and the share done.

    Returns
    -------
    Run
        `rates` holds the recommended model's five rates on the test pairs, with their intervals.
        `result` holds all that `headtail retrain --json` prints, such as `recommended`, `models`
        and `notes`. `pairs` has each pair's Probability, from a model not trained on that pair.

    Raises
    ------
    HeadtailError
        If fewer than 20 training pairs have a label and variables, or all have the same Sense.

    Examples
    --------
    >>> points = np.random.default_rng(0).normal(size=(30, 5))
    >>> table = simcore.rank(simcore.Vectors(points, [f"w{k}" for k in range(30)]))
    >>> pairs = simcore.sample(table, train=40, test=20)
    >>> study = simcore.read_judgments(pairs.with_columns(Sense=pairs["Rank"] <= 5))
    >>> run = simcore.train_model(study, table)
    >>> run.rates.n, run.rates.overall > 0.8
    (20, True)
    """
    require_study(study)
    first, *others = _by_name(table).values() if table else [None]
    labels = labelled(study).drop_nulls("Sense")
    if first:
        labels = completed_from(first, labels)[0]
    require_enough(labels)  # before the slow preparation
    spaces, providers = _features_of(first, vectors, wordnets, progress)
    if first:
        features = pair_features(first, spaces, labels, progress)
        labels = labels.drop(FEATURES, strict=False)
        labels = labels.join(features, on=WORDS, how="left", maintain_order="left")
    labels, max_rank = with_sources(labels, providers, progress), max_rank or _drawn_rank(study)
    result, model, pairs = train_study(study, labels, seed, max_rank, progress)
    predictor = Predictor(model, first, spaces, providers) if first else None
    return Run(result, pairs, study, predictor, list(filter(None, others)), names)


def table_precision(
    study: Records,
    table: Tables,
    *,
    vectors: Mapping[str, Vectors] | None = None,
    wordnets: Mapping[str, Wordnet] | None = None,
    max_rank: int | None = None,
    names: str = "auto",
    progress: Progress = silent,
) -> StudyPrecision:
    """Estimate the share of good pairs in one table or several, as `headtail precision` does.

    The study's pairs must be a random sample that `sample` drew from these tables. A model learns
    from the labels and narrows the intervals. `estimate_precision` describes the method.

    Parameters
    ----------
    study : Records
        What `read_judgments` returned.
    table : Table or dict of str to Table
        What the pairs were drawn from, as given to `sample`. A single table is named "table".
    vectors : dict of str to Vectors, optional
        Word vectors for the model to learn from, by name.
    wordnets : dict of str to Wordnet, optional
        Wordnets for the model to learn from, by name.
    max_rank : int, optional
        As given to `sample`. By default it is the highest rank among the pairs.
    names : {"auto", "capitals", "keep"}
        As given to `sample`.
    progress : callable, optional
        Called with a stage's name and the share done.

    Returns
    -------
    StudyPrecision
        `tables` has each table's `precision` and 95% `interval`, also `by_rank` and
        `by_frequency`. `differences` compares every two tables. `pairs` counts the pairs that were
        used and left out, and `notes` says what the estimate assumes.

    Examples
    --------
    >>> points = np.random.default_rng(0).normal(size=(30, 5))
    >>> table = simcore.rank(simcore.Vectors(points, [f"w{k}" for k in range(30)]))
    >>> pairs = simcore.sample(table, train=40, test=20)
    >>> study = simcore.read_judgments(pairs.with_columns(Sense=pairs["Rank"] <= 5))
    >>> low, high = simcore.table_precision(study, table).tables["table"].interval
    >>> low < 5 / 20 < high
    True
    """
    require_study(study)
    tables, pairs = _by_name(table), study.pairs.filter("Random").select("pair", *WORDS)
    opened, max_rank = list(tables.values()), max_rank or _drawn_rank(study)
    if not max_rank and len(opened) > 1:
        raise HeadtailError("Give `max_rank`, or read the judgments with the sample as `pairs`.")
    if not max_rank:
        ranks = variables_from(opened[0], pairs)["Rank"]
        max_rank = int(ranks.filter(ranks < ABSENT).to_numpy().max(initial=1))
    eligible = population_of(opened, max_rank, names)
    places = eligible.places_of(pairs)
    pairs, places = pairs.filter(places >= 0), places[places >= 0]
    chance = chances(eligible, len(places), study.question.directed)
    found = pairs.select("pair").hstack(eligible.ranks_and_chances(list(tables), places, chance))
    drawn = study.pairs.select("pair", *WORDS).join(
        found, on="pair", how="left", maintain_order="left"
    )
    source = Source(
        tables,
        with_frequencies(eligible.frame(list(tables)), opened),
        lambda name: _features_of(tables[name], vectors, wordnets, progress),
    )
    return study_precision(study, with_frequencies(drawn, opened), source, True, progress)


def thesaurus_of(run: Run, progress: Progress = silent) -> Thesaurus:
    """Give every word its best neighbours by a run's model, as `headtail thesaurus` does.

    It is built on the first call, and then kept with the run. `build_thesaurus` describes the
    method.

    Parameters
    ----------
    run : Run
        What `train_model` returned, when it was given a table.
    progress : callable, optional
        Called with a stage's name and the share done.

    Returns
    -------
    Thesaurus
        The heads and their candidates. A label overrides the model.

    Examples
    --------
    >>> points = np.random.default_rng(0).normal(size=(30, 5))
    >>> table = simcore.rank(simcore.Vectors(points, [f"w{k}" for k in range(30)]))
    >>> pairs = simcore.sample(table, train=40, test=20)
    >>> study = simcore.read_judgments(pairs.with_columns(Sense=pairs["Rank"] <= 5))
    >>> thesaurus = simcore.thesaurus_of(simcore.train_model(study, table))
    >>> len(thesaurus.heads), thesaurus.candidates("w0")[0].probability > 0.5
    (30, True)
    """
    if run.predictor is None:
        raise HeadtailError("A thesaurus needs a table. Give one to `train_model`.")
    if run.thesaurus is None:
        labels, rank = labelled(run.study), run.result.sampled_rank
        run.thesaurus = predicted_thesaurus(
            run.predictor, run.other_tables, labels, rank, run.names, progress
        )
    return run.thesaurus


def export_thesaurus(
    run: Run,
    path: str | PathLike[str],
    top: int = TAILS,
    threshold: float = THRESHOLD,
    language: str = "und",
) -> pl.DataFrame:
    """Write a run's thesaurus to a file, as `headtail export thesaurus` does.

    Parameters
    ----------
    run : Run
        What `train_model` returned, when it was given a table.
    path : path
        The ending chooses the format: .tsv, .csv, .xlsx, .jsonl or .parquet for a table, .ttl for
        SKOS, or .txt for Solr's synonyms, which need the relation question.
    top : int
        The most tails that a head keeps.
    threshold : float
        The lowest probability of a kept pair.
    language : str
        For SKOS, the words' language tag, such as "en" or "pt-BR".

    Returns
    -------
    polars.DataFrame
        The pairs that were written.

    Examples
    --------
    >>> points = np.random.default_rng(0).normal(size=(30, 5))
    >>> table = simcore.rank(simcore.Vectors(points, [f"w{k}" for k in range(30)]))
    >>> pairs = simcore.sample(table, train=40, test=20)
    >>> study = simcore.read_judgments(pairs.with_columns(Sense=pairs["Rank"] <= 5))
    >>> _ = simcore.export_thesaurus(simcore.train_model(study, table), "thesaurus.tsv", top=3)
    >>> simcore.read_table("thesaurus.tsv").top
    3
    """
    file = Path(path)
    kind = kind_of_file(file)
    require_language_tag(language)
    pairs = corrected(thesaurus_of(run).pairs, NO_CORRECTIONS)
    export = Export(pairs, top, threshold, notes_on_labels(run.result))
    if kind == "solr":
        return export.as_solr(file, run.study, run.study.question.good)
    if kind == "skos":
        return export.as_skos(file, file.stem, language)
    return export.as_table(file, run.result)


def _by_name(table: Tables) -> Mapping[str, Table]:
    return table if isinstance(table, Mapping) else {"table": table}


def _drawn_rank(study: Records) -> int | None:
    """The highest rank in the columns that `sample` gives for tables by name, if there are any."""
    ranks = (
        study.pairs[name].drop_nulls() for name in study.pairs.columns if name.startswith(RANK_IN)
    )
    return max((rank for column in ranks for rank in column), default=None)


def _features_of(
    table: Table | None,
    vectors: Mapping[str, Vectors] | None,
    wordnets: Mapping[str, Wordnet] | None,
    progress: Progress,
) -> tuple[Spaces | None, list[Provider]]:
    """Preparing the spaces is slow, so they are kept for as long as their counts are."""
    spaces = None
    if table and table.counts:
        if table.counts not in _prepared:
            _prepared[table.counts] = prepare(table.counts, progress)
        spaces = _prepared[table.counts]
    return spaces, providers_for(table, spaces, vectors or {}, wordnets or {})
