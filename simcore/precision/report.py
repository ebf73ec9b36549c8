"""A study's precision in words, as a table and as a figure."""

from collections.abc import Iterator
from math import ceil
from typing import TYPE_CHECKING, Any, NamedTuple

from simcore import figures
from simcore.files import latex
from simcore.precision.result import Difference, PairsUsed, Precision, StudyPrecision

if TYPE_CHECKING:
    import polars as pl

STOPPING = (
    "If you add labels, decide first how many, and estimate again only when you have them all. "
    "Stopping as soon as you see a difference makes the risk of a false result much higher than 5%."
)
_LEFT_OUT = {
    "unjudged": "not judged yet",
    "tied": "with tied votes",
    "skipped": "skipped",
    "not_random": "not drawn at random",
    "outside": "not among the pairs that could be drawn",
    "model_labelled": "labelled only by a model",
}


class Row(NamedTuple):
    table: str
    group: str
    found: Precision


def rows_of(result: StudyPrecision) -> Iterator[Row]:
    for name, table in result.tables.items():
        yield Row(name, "all", table)
        for ranks, found in table.by_rank.items():
            yield Row(name, f"rank {ranks}", found)
        for band, found in table.by_frequency.items():
            yield Row(name, f"{band} frequency", found)


def headline(result: StudyPrecision) -> str:
    """One sentence: a single table's precision, or how the two leading tables compare."""
    shares = {name: t.precision for name, t in result.tables.items() if t.precision is not None}
    leading = sorted(shares, key=lambda name: -shares[name])[:2]
    if len(leading) == 1:
        table = result.tables[leading[0]]
        low, high = table.interval or (0, 1)
        said = f"{table.precision:.0%} of the pairs of {leading[0]} are good"
        said += f" ({low:.0%} to {high:.0%})"
    else:
        said = verdict(next(d for d in result.differences if {d.a, d.b} == {*leading}))
        if len(shares) > 2:
            said = f"Of the two tables with the highest precision, {said}"
    return said + (", according to a model's labels." if result.model_labelled else ".")


def verdict(found: Difference) -> str:
    ahead, behind, (low, high) = found.a, found.b, found.interval
    if found.difference < 0:
        ahead, behind, low, high = behind, ahead, -high, -low
    gap = _points(abs(found.difference))
    by = f"{gap} percentage point{'' if gap == '1' else 's'} ({_points(low)} to {_points(high)})"
    if low > 0:
        return f"{ahead} is better than {behind} by {by}"
    return f"{ahead} leads {behind} by {by}, but this may be due to chance"


def _points(share: float) -> str:
    """Whole points, except near 0, where rounding would hide on which side an interval ends."""
    points = 100 * share
    return (f"{points:.1g}" if 0.001 < abs(points) < 1 else str(round(points))).replace("-", "−")


def advice(result: StudyPrecision) -> list[str]:
    """Say what would settle each comparison that is still open."""
    return [
        f"If the difference between {found.a} and {found.b} is really "
        f"{max(100 * abs(found.difference), 1):.1f} percentage points, about "
        f"{10 * ceil(found.more_labels / 10):,} more labels would probably show it."
        for found in result.differences
        if found.more_labels
    ]


def pairs_in_words(pairs: PairsUsed) -> str:
    used = f"The estimate uses {pairs.used:,} labelled pair{'' if pairs.used == 1 else 's'}."
    return f"{used} {left_out_in_words(pairs)}".strip()


def left_out_in_words(pairs: PairsUsed) -> str:
    counts = ", ".join(f"{pairs[key]:,} {why}" for key, why in _LEFT_OUT.items() if pairs[key])
    return f"These pairs are left out: {counts}." if counts else ""


def _ends(interval: list[float] | None) -> list[Any]:
    return interval or [None, None]


def frame_of(result: StudyPrecision, labels_changed: bool) -> "pl.DataFrame":
    """A row for each table and each of its groups, and then one for each difference."""
    import polars as pl

    rows = []
    for table, group, found in rows_of(result):
        alone = [found.labels_only.precision, *_ends(found.labels_only.interval)]
        rows.append([table, None, group, found.n, found.precision, *_ends(found.interval), *alone])
    for one in result.differences:
        rows.append([one.a, one.b, "all", None, one.difference, *one.interval, None, None, None])
    numbers = ["Estimate", "Low", "High", "LabelsOnly", "LabelsOnlyLow", "LabelsOnlyHigh"]
    schema: dict[str, Any] = dict.fromkeys(["Table", "Minus", "Group"], pl.String)
    schema |= {"Labels": pl.Int64} | dict.fromkeys(numbers, pl.Float64)
    frame = pl.DataFrame(rows, schema, orient="row")
    return frame.with_columns(ModelLabelled=result.model_labelled, LabelsChanged=labels_changed)


def with_interval(share: float | None, interval: list[float] | None) -> str:
    return f"{share:.3f} ({interval[0]:.3f} to {interval[1]:.3f})" if interval else "–"


HEADER = ["Table", "Pairs", "Labels", "Precision", "From the labels alone"]


def cells_of(result: StudyPrecision) -> Iterator[list[Any]]:
    """The rows under `HEADER`."""
    for table, group, found in rows_of(result):
        both = (with_interval(one.precision, one.interval) for one in (found, found.labels_only))
        yield [table, group, found.n, *both]


def latex_of(result: StudyPrecision, labels_changed: bool) -> str:
    marks = " The labels are model-labelled." if result.model_labelled else ""
    if labels_changed:
        marks += " The labels have changed since this estimate."
    caption = f"Precision, with 95% intervals. {pairs_in_words(result.pairs)}{marks}"
    parts = [latex.table(caption, HEADER, cells_of(result), left=2)]
    if result.differences:
        rows = [
            (d.a, d.b, with_interval(d.difference, d.interval).replace("-", "−"))
            for d in result.differences
        ]
        caption = f"Differences in precision, with simultaneous 95% intervals.{marks}"
        parts.append(latex.table(caption, ["Table", "Minus", "Difference"], rows, left=2))
    return "\n".join(parts)


def figure_of(result: StudyPrecision, ending: str) -> bytes:
    """Each table's precision as a point with its interval, above that from the labels alone."""
    estimates = list(result.tables.values())
    kinds: list[tuple[list[Any], float, str, float, str]] = [
        (estimates, -0.12, figures.GOOD, 2.5, "Estimate"),
        ([t.labels_only for t in estimates], 0.12, figures.QUIET, 1, "From the labels alone"),
    ]
    marks = []
    for found, shift, colour, width, title in kinds:
        rows = {row + shift: one for row, one in enumerate(found) if one["interval"]}
        marks += [
            figures.bars({row: one["interval"] for row, one in rows.items()}, colour, width),
            figures.dots({row: one["precision"] for row, one in rows.items()}, colour, title),
        ]
    marked = " (model-labelled)" if result.model_labelled else ""
    x = figures.Axis(f"Share of good pairs{marked}", format=lambda share: f"{100 * share:g}%")
    panel = figures.Panel(marks, x, figures.named_rows(list(result.tables)))
    return figures.Figure([panel], (5.4, 1.1 + 0.5 * len(estimates))).file(ending)
