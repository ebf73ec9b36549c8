"""A run's result, arranged for reading: tables of rates, and trees laid out for drawing."""

from typing import Any, NamedTuple

from simcore.learning.nodes import Node
from simcore.terms import RATES, SENSES, SUBSETS

COLUMN, ROW = 84, 84  # of the grid that a tree is drawn on


def rate_tables(result: dict[str, Any]) -> list[dict[str, Any]]:
    """One table for each of the four sets, test first, with the best of each rate marked."""
    tables = []
    for split in ("test", "train"):
        for subset in SUBSETS:
            models = {name: sets[split][subset] for name, sets in result["models"].items()}
            best = {rate: max(rates[rate] or 0 for rates in models.values()) for rate in RATES}
            rows = [
                {
                    "model": name,
                    "counts": rates,
                    "rates": [(rates[r], rates[r] == best[r]) for r in RATES],
                }
                for name, rates in models.items()
            ]
            tables.append(
                {
                    "split": split,
                    "subset": subset,
                    "n": models[result["recommended"]]["n"],
                    "rows": rows,
                }
            )
    return tables


class Box(NamedTuple):
    """A node's place, and the branch that leads to it from its parent's."""

    node: Node
    x: float
    y: float
    parent_x: float | None
    condition: str


def laid_out(root: Node) -> list[Box]:
    """Give each leaf a column of its own, and put a parent midway above its children."""
    columns: dict[int, float] = {}
    nodes = list(root.walk())
    for number, _, node in nodes:
        if not node.below:
            columns[number] = (len(columns) + 0.5) * COLUMN
    for number, _, node in reversed(nodes):
        if node.below:
            columns[number] = (columns[2 * number] + columns[2 * number + 1]) / 2
    by_number, boxes = {number: node for number, _, node in nodes}, []
    for number, _, node in nodes:
        parent = by_number.get(number // 2)
        condition = (
            f"{'<' if node is parent.below else '≥'} {_short(parent.threshold)}" if parent else ""
        )
        y = (number.bit_length() - 1) * ROW
        boxes.append(Box(node, columns[number], y, columns.get(number // 2), condition))
    return boxes


def _short(threshold: float) -> str:
    return (
        f"{threshold:,.0f}"
        if abs(threshold) >= 10_000
        else f"{threshold:.5g}"
        if abs(threshold) >= 1
        else f"{threshold:.3g}"
    )


def tree_views(result: dict[str, Any]) -> list[dict[str, Any]]:
    views = []
    for name, about in result["about"].items():
        if "tree" not in about:
            continue
        root = Node.from_dict(about["tree"])
        boxes = laid_out(root)
        size = {
            "width": max(b.x for b in boxes) + COLUMN / 2,
            "height": max(b.y for b in boxes) + ROW * 0.6,
        }
        views.append(
            {"model": name, "cv": about["cv"], "boxes": boxes, "text": root.as_text(SENSES), **size}
        )
    return views
