"""A run's trees, laid out for drawing on a page or in a figure."""

from typing import Any, NamedTuple

from simcore.learning.nodes import Node
from simcore.terms import MODELS, SENSES

COLUMN, ROW = 80, 84  # of the grid that a tree is drawn on


class Box(NamedTuple):
    """A node's place, and the branch that leads to it from its parent's."""

    node: Node
    x: float
    y: int
    parent_x: float | None
    condition: str


class Drawing(NamedTuple):
    model: str
    boxes: list[Box]
    width: float
    height: float
    text: str

    @property
    def slug(self) -> str:
        return self.model.replace("/", "-")


def laid_out(root: Node) -> list[Box]:
    """Give each leaf a column of its own, and put a parent midway above its children."""
    nodes = {number: node for number, _, node in root.walk()}
    leaves = [number for number, node in nodes.items() if not node.below]
    columns = {number: (at + 0.5) * COLUMN for at, number in enumerate(leaves)}
    for number, node in reversed(nodes.items()):
        if node.below:
            columns[number] = (columns[2 * number] + columns[2 * number + 1]) / 2
    boxes = []
    for number, node in nodes.items():
        condition = ""
        if parent := nodes.get(number // 2):
            condition = f"{'<' if node is parent.below else '≥'} {_short(parent.threshold)}"
        y = (number.bit_length() - 1) * ROW
        boxes.append(Box(node, columns[number], y, columns.get(number // 2), condition))
    return boxes


def _short(threshold: float) -> str:
    if abs(threshold) >= 10_000:
        return f"{threshold:,.0f}"
    return f"{threshold:.{5 if abs(threshold) >= 1 else 3}g}"


def drawings(result: dict[str, Any]) -> list[Drawing]:
    found = []
    for name in MODELS:
        if tree := result["about"].get(name, {}).get("tree"):
            boxes = laid_out(root := Node.from_dict(tree))
            width, height = max(b.x for b in boxes) + COLUMN / 2, max(b.y for b in boxes) + 50
            found.append(Drawing(name, boxes, width, height, root.as_text(SENSES)))
    return found
