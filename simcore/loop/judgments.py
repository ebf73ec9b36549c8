"""Reading judgments, measuring agreement on them, and making labels of them."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import polars as pl

from simcore.errors import HeadtailError, require_choice
from simcore.files.rows import Rows
from simcore.studies.agreement import AgreementReport, report
from simcore.studies.as_file import as_file
from simcore.studies.contents import records_in
from simcore.studies.files import WORDS, assign_splits, read_labels
from simcore.studies.labels import Records, labels_frame
from simcore.studies.question_files import question_from
from simcore.studies.questions import Question
from simcore.terms import ANNOTATOR_KINDS

if TYPE_CHECKING:
    import pandas as pd

FrameOrFile: TypeAlias = "pl.DataFrame | pd.DataFrame | str | PathLike[str]"
_NO_PAIRS = pl.DataFrame(schema=dict.fromkeys([*WORDS, "Split"], pl.String))


def read_judgments(
    judgments: FrameOrFile,
    question: str | Path = "sense",
    *,
    pairs: "FrameOrFile | None" = None,
    kind: str | None = None,
    seed: int = 0,
) -> Records:
    """Read judgments or ready-made labels as a study, with the checks of `headtail import_labels`.

    Parameters
    ----------
    judgments : pandas.DataFrame, polars.DataFrame or path
        Rows with Head, Tail, and Sense or Answer, and often Annotator and Ease. Any layout that
        Headtail imports will do, such as a column for each annotator.
    question : {"sense", "relation", "similarity"} or path
        What the annotators were asked: a built-in question, or a TOML file.
    pairs : pandas.DataFrame, polars.DataFrame or path, optional
        The sample that was judged, as `sample` gave it. It supplies each pair's Split and
        variables, and shows which pairs have no judgment yet. Other pairs count as not random.
    kind : {"person", "model", "imported"}, optional
        Who gave the answers, where no column Kind says. Results are marked if it was a model.
    seed : int
        Pairs without a Split are divided 80/20 into training and test pairs, with this seed.

    Returns
    -------
    Records
        The study. Its `pairs` and `judgments` are polars frames.

    Raises
    ------
    HeadtailError
        If a row is wrong. The message names a file's line, or a frame's row counted from 0.

    Examples
    --------
    >>> import pandas as pd
    >>> rows = pd.DataFrame({"Head": "cat", "Tail": ["dog", "tax"], "Sense": ["good", "bad"]})
    >>> simcore.read_judgments(rows.assign(Annotator="first"))
    <Study: 2 pairs, 2 judgments>
    """
    if kind is not None:
        require_choice("kind", kind, ANNOTATOR_KINDS)
    asked, sampled = question_from(question), _NO_PAIRS
    if pairs is not None:
        sampled = _read("pairs", pairs, asked, _NO_PAIRS, seed).frame
        sampled = sampled.drop("Answer", "Annotator", "Ruling")
    rows = _read("judgments", judgments, asked, sampled, seed).frame
    rows = rows.with_columns(pl.col("Kind").fill_null(pl.lit(kind, pl.String)))
    if pairs is not None:
        rows = rows.with_columns(Random=False)  # The sample's own rows come first, and stay random.
    return records_in(pl.concat([sampled, rows], how="diagonal_relaxed"), asked)


def _read(name: str, source: FrameOrFile, asked: Question, known: pl.DataFrame, seed: int) -> Rows:
    with _path_of(name, source) as path:
        rows = read_labels(path, asked)
        assign_splits(rows, known, seed)
        rows.refuse_if_wrong()
    return rows


@contextmanager
def _path_of(name: str, source: FrameOrFile) -> Iterator[Path]:
    if isinstance(source, str | PathLike):
        yield Path(source)
        return
    if isinstance(source, pl.DataFrame):
        source.write_parquet(file := io.BytesIO())
        content = file.getvalue()
    elif hasattr(source, "to_json") and hasattr(source, "columns"):
        content = _json_lines(name, source)
    else:
        raise HeadtailError(
            f"Give the {name} as a pandas or polars DataFrame, or as a file's path."
        )
    with as_file(name, content) as path:
        yield path


def _json_lines(name: str, frame: "pd.DataFrame") -> bytes:
    """Unlike Parquet, JSON takes a pandas column that mixes texts and numbers."""
    # After `pivot` or `groupby`, Head and Tail are in the index.
    if levels := [level for level in frame.index.names if level and level not in frame.columns]:
        frame = frame.reset_index(levels)
    if frame.columns.nlevels > 1 or frame.columns.has_duplicates:
        raise HeadtailError(f"{name}: each column needs one name, which no other column has.")
    lines = frame.to_json(orient="records", lines=True, date_format="iso", double_precision=15)
    return lines.encode()


def require_study(study: object) -> None:
    if not isinstance(study, Records):
        raise HeadtailError("Read the judgments with `read_judgments` first, and give its result.")


def measure_agreement(study: Records, seed: int = 0) -> AgreementReport:
    """Measure how far the annotators agree beyond chance, as `headtail agreement` does.

    Parameters
    ----------
    study : Records
        What `read_judgments` returned.
    seed : int
        The seed of the bootstrap, which gives α its interval.

    Returns
    -------
    AgreementReport
        `answer`, `sense` and `ease` each have Krippendorff's `alpha` with its `alpha_interval`,
        Fleiss's κ as `fleiss`, and Cohen's κ for every two annotators in `cohen`. A value is None
        if it is undefined. Models are compared apart from people, in `models` and `with_models`.

    Examples
    --------
    >>> _ = Path("judgments.csv").write_text(
    ...     "Head,Tail,first,second\\ncat,dog,good,good\\ncat,tax,bad,bad\\ncat,fur,good,bad\\n"
    ... )
    >>> found = simcore.measure_agreement(simcore.read_judgments("judgments.csv"))
    >>> round(found.sense.alpha, 2), found.sense.pairs
    (0.44, 3)
    """
    require_study(study)
    return report(study.judgments, seed, study.question)


def make_labels(study: Records) -> pl.DataFrame:
    """Combine each pair's judgments into one label, as `headtail export labels` does.

    The answer with the most votes wins, and a tie gives no label. On a scale, the label is the
    median or the mean. A model's judgments count only for pairs that no person has judged.

    Parameters
    ----------
    study : Records
        What `read_judgments` returned.

    Returns
    -------
    polars.DataFrame
        A row for each labelled pair: Head, Tail, Split, Sense, Ease, its variables and its votes.

    Examples
    --------
    >>> _ = Path("judgments.csv").write_text(
    ...     "Head,Tail,first,second\\ncat,dog,good,good\\ncat,tax,bad,bad\\ncat,fur,good,bad\\n"
    ... )
    >>> simcore.make_labels(simcore.read_judgments("judgments.csv"))["Tail", "Sense"].rows()
    [('dog', 'good'), ('tax', 'bad')]
    """
    require_study(study)
    return labels_frame(study)
