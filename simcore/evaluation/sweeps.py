"""Ranking and scoring many tables, in a way that can be stopped and resumed."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from simcore.counts.higher_cutoffs import with_higher_cutoffs
from simcore.counts.matrix import Counts
from simcore.errors import HeadtailError
from simcore.evaluation.associations import KS
from simcore.evaluation.gold import Gold, Seen, on_shared_items
from simcore.evaluation.grid import Setting
from simcore.evaluation.results import GoldResults, Match, SweepResult
from simcore.files.store import Folder, save_folder
from simcore.progress import Progress, silent
from simcore.tables.table import Table, unranked


def sweep(
    settings: Sequence[Setting],
    sources: Mapping[str, Counts | Table] | Callable[[Setting], Counts | Table],
    golds: Mapping[str, Gold],
    folder: str | Path | None = None,
    *,
    part_of_speech: str | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> SweepResult:
    r"""Score many tables on gold standards, and compare them on the items that all cover.

    Parameters
    ----------
    settings : sequence of Setting
        The tables, usually from `grid`.
    sources : mapping of str to Counts or Table, or callable
        What each setting's `source` names, or a function that returns it for a setting.
    golds : mapping of str to Gold
        The gold standards, by name.
    folder : str or Path, optional
        Where to keep each table's scores. A second call with this folder ranks only the tables that
        are missing, or whose data has changed.
    part_of_speech : str, optional
        On a wordnet, score all words as this: noun, verb, adjective or adverb. By default each
        word's own part of speech decides.
    threads : int, optional
        By default the number of cores, up to 8.
    scheduler : str, optional
        The address of a Dask cluster, which gives the same result.
    progress : callable, optional
        Called with a stage's name and the share of it that is done.

    Returns
    -------
    SweepResult
        The `settings`, and in `golds[name].results` an `Evaluation` for each of them.

    Examples
    --------
    >>> _ = Path("pets.csv").write_text("head,tail,sim\ncat,dog,0.9\ncat,car,0.2")
    >>> table = simcore.read_table("pets.csv")
    >>> _ = Path("rated.csv").write_text("cat,dog,9\ncat,car,1")
    >>> golds = {"rated": simcore.read_ratings("rated.csv")}
    >>> result = simcore.sweep([simcore.Setting("pets")], {"pets": table}, golds)
    >>> result.golds["rated"].results[0].scores.spearman
    1.0
    """
    if not settings or not golds:
        raise HeadtailError("A sweep needs counts or tables, and at least one gold standard.")
    source_of: Any = sources if callable(sources) else lambda setting: sources[setting.source]
    needs_lists = any(gold.needs_lists for gold in golds.values())
    # Settings with the same counts and cut-offs follow each other.
    cut_once = lru_cache(1)(with_higher_cutoffs)
    digest_of = lru_cache(1)(lambda source: _digest(_parts(source)))
    of_golds = [_digest([gold.kind, *gold.parts.values()]) for gold in golds.values()]

    def table_of(setting: Setting, report: Progress) -> Any:
        if setting.measure is None:
            return source_of(setting)
        counts = cut_once(source_of(setting), setting.min_cell, setting.min_row_sum)
        if not needs_lists:
            return unranked(counts, setting.measure, setting.weight)
        from simcore.tables.ranking import rank  # It loads numba, which the server never does.

        how: dict[str, Any] = {"threads": threads, "scheduler": scheduler, "progress": report}
        return rank(counts, setting.measure, setting.weight, max(KS), **how)

    with ExitStack() as stack:
        home, steps = Path(folder or stack.enter_context(TemporaryDirectory())), []
        stack.enter_context(claimed(home))
        for draft in home.glob("step-*.partial"):
            shutil.rmtree(draft)
        for done, setting in enumerate(settings):
            _, *options = setting.values()
            name = _digest([digest_of(source_of(setting)), options, of_golds, part_of_speech])
            steps.append(step := home / f"step-{name}")
            if not step.exists():
                report = _within(progress, done, len(settings))
                report("", 0)
                _observe(table_of(setting, report), golds, part_of_speech, step)
        compared = {}
        for number, (name, gold) in enumerate(golds.items()):
            progress("Comparing", number / len(golds))
            results = on_shared_items(gold, [_seen(step, number) for step in steps])
            compared[name] = GoldResults(gold.kind, results)
    return SweepResult(list(settings), compared)


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Lock a sweep's folder. The lock is released when its process ends, however it ends."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        # Backups skip files that end in .partial.
        lock = FileLock(folder / "lock.partial").acquire(timeout=0)
    except Timeout:
        raise HeadtailError("This sweep is running. Wait for it, or stop it first.") from None
    with lock:
        yield


def _within(progress: Progress, done: int, total: int) -> Progress:
    return lambda _, share: progress(f"Table {done + 1} of {total}", (done + share) / total)


def _parts(source: Counts | Table | None) -> list[Any]:
    if isinstance(source, Table):
        lists = source.lists.without_gaps()
        arrays = [lists.tails, lists.scores, lists.lengths]
        if source.vectors:
            arrays += [source.vector_rows, source.vectors.matrix]
        return [source.words, source.recipe, *arrays, *_parts(source.counts)]
    if source is None:
        return []
    matrix = source.matrix
    tags = [source.recipe.get("word_tags"), source.word_classes]
    return [source.words, *tags, source.frequency, matrix.indptr, matrix.indices, matrix.data]


def _digest(parts: Iterable[Any]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        is_array = isinstance(part, np.ndarray)
        digest.update(np.ascontiguousarray(part).data if is_array else json.dumps(part).encode())
    return digest.hexdigest()[:24]


def _observe(
    table: Table, golds: Mapping[str, Gold], part_of_speech: str | None, step: Path
) -> None:
    parts: dict[str, Any] = {}
    for n, gold in enumerate(golds.values()):
        items, values, match = gold.observe(table, part_of_speech)
        parts |= {f"items-{n}": items, f"values-{n}": values, f"facts-{n}": match.as_dict()}
    save_folder(step, {}, parts)


def _seen(step: Path, number: int) -> Seen:
    stored = Folder(step)
    # The arrays are copied, since each memory map would keep a file open.
    items, values = (stored.array(f"{name}-{number}").copy() for name in ("items", "values"))
    return Seen(items, values, Match(**stored.json(f"facts-{number}")))
