"""A run's trees, laid out for drawing on a page or in a figure."""

from typing import NamedTuple

from simcore.runs.nodes import Node
from simcore.terms import ABSENT, MODELS, SENSES

COLUMN, ROW = 80, 84  # of the grid that a tree is drawn on
LETTER = 6  # about the width of a letter in a branch's condition
_WHOSE_LIST = {"Rank": "the head's list", "Knar": "the tail's list"}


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
    def description(self) -> str:
        return MODELS[self.model]

    @property
    def slug(self) -> str:
        return self.model.replace("/", "-")


def laid_out(root: Node) -> list[Box]:
    """Give each leaf a column of its own, and put a parent midway above its children."""
    nodes = {number: node for number, _, node in root.walk()}
    leaves = [number for number, node in nodes.items() if not node.below]
    conditions = {n: _condition(nodes[n // 2], nodes[n]) if n > 1 else "" for n in nodes}
    width = max(COLUMN, LETTER * max(map(len, conditions.values())))
    columns = {number: (at + 0.5) * width for at, number in enumerate(leaves)}
    for number, node in reversed(nodes.items()):
        if node.below:
            columns[number] = (columns[2 * number] + columns[2 * number + 1]) / 2
    boxes = []
    for number, node in nodes.items():
        y = (number.bit_length() - 1) * ROW
        boxes.append(Box(node, columns[number], y, columns.get(number // 2), conditions[number]))
    return boxes


def _list_condition(parent: Node, child: Node) -> str | None:
    """Put a branch into words, if its split only tells listed words from `ABSENT` ones."""
    if parent.variable not in _WHOSE_LIST or parent.threshold < ABSENT / 2:
        return None
    return f"{'on' if child is parent.below else 'not on'} {_WHOSE_LIST[parent.variable]}"


def _condition(parent: Node, child: Node) -> str:
    sign = "<" if child is parent.below else "≥"
    return _list_condition(parent, child) or f"{sign} {_short(parent.threshold)}"


def step_in_words(parent: Node, child: Node) -> str:
    """Describe one step of a pair's path through a tree."""
    if words := _list_condition(parent, child):
        return f"{parent.variable}: {words}"
    sign = "<" if child is parent.below else "≥"
    return f"{parent.variable} {sign}\N{NBSP}{parent.threshold:.7g}"


def _short(threshold: float) -> str:
    if abs(threshold) >= 10_000:
        return f"{threshold:,.0f}"
    return f"{threshold:.{5 if abs(threshold) >= 1 else 3}g}"


def drawings(trees: dict[str, Node]) -> list[Drawing]:
    found = []
    for name, root in trees.items():
        boxes = laid_out(root)
        across = [box.x for box in boxes]  # The smallest x is added again, as the right margin.
        width, height = max(across) + min(across), max(box.y for box in boxes) + 50
        found.append(Drawing(name, boxes, width, height, root.as_text(SENSES)))
    return found
