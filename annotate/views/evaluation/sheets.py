"""A table of scores, as `evaluation/sheet.html` shows it."""

from collections.abc import Sequence
from itertools import repeat
from typing import NamedTuple

from simcore.evaluation.report import Cell, ResultTable


class RowLink(NamedTuple):
    text: str
    address: str = ""  # Without one, the text says why there is no link.


class Row(NamedTuple):
    name: str
    cells: list[tuple[str, Cell]]  # each with its column's heading, which a phone shows beside it
    link: RowLink | None


def rows_of(sheet: ResultTable, links: Sequence[RowLink] | None = None) -> list[Row]:
    return [
        Row(name, list(zip(sheet.columns, cells, strict=True)), link)
        for name, (_, cells), link in zip(
            sheet.row_names, sheet.rows, links or repeat(None), strict=False
        )
    ]
