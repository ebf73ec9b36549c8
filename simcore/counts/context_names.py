"""Showing an attribute as a reader would say it: `eat-obj-` is object of “eat”."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, TypeVar

from simcore.counts.matrix import Counts
from simcore.counts.relation_names import FUNCTIONAL, UNIVERSAL, names_of

SAMPLED = 2000  # attributes, whose spelling shows what kind the counts are of
_KNOWN = UNIVERSAL.keys() | FUNCTIONAL.keys()
_LABELLED = re.compile(r"([^:\s]+):([^/].*)")  # such as nl:appel, or Byblo's dobj:eat

T = TypeVar("T")


class Relation(NamedTuple):
    """How a word is related to the words of its contexts."""

    name: str
    label: str = ""  # the parser's


@dataclass(frozen=True)
class Context:
    attribute: str
    relation: Relation
    word: str

    def __str__(self) -> str:
        return f"{self.relation.name} “{self.word}”"


class _Link(NamedTuple):
    label: str
    word: str
    is_up: bool  # Then `word` is the governor.

    @property
    def is_known(self) -> bool:
        return self.label.partition(":")[0].lower() in _KNOWN


def _readings(attribute: str) -> Iterator[_Link]:
    """Yield each way to read `-label-word` or `word-label-`, since both parts may have hyphens."""
    for hyphen in re.finditer("-", attribute[:-1]):
        before, after = attribute[: hyphen.start()], attribute[hyphen.end() :]
        if before.startswith("-") and before[1:]:
            yield _Link(before[1:], after, is_up=False)
        if before and after.endswith("-") and after[:-1]:
            yield _Link(after[:-1], before, is_up=True)


class ContextNames:
    """Names the attributes of one set of counts."""

    def __init__(self, counts: Counts) -> None:
        n = counts.sizes["attributes"]
        sample = counts.attributes_at(range(0, n, n // SAMPLED + 1))
        self.kind = counts.recipe.get("context") or _kind_of_imported(sample)
        self.window = counts.recipe.get("window")
        is_universal = any("-nsubj" in attribute for attribute in sample)
        self.known = FUNCTIONAL | UNIVERSAL if is_universal else UNIVERSAL | FUNCTIONAL
        self.labels: set[str] = set()  # those of the corpus, if its sentences were kept
        if self.kind == "dependency" and counts.sentences:
            blocks = counts.sentences.opened_blocks()
            frames = {frame for block in blocks for frame in block.strings("frames")}
            self.labels = {frame[1:-2] for frame in frames if frame.startswith("-")}

    def of(self, attribute: str) -> Context:
        """An attribute of no known form is shown as it is."""
        if self.kind == "dependency" and (link := self._link(attribute)):
            down, up = names_of(link.label, self.known)
            return Context(attribute, Relation(up if link.is_up else down, link.label), link.word)
        if self.kind in ("translation", "labelled") and (found := _LABELLED.fullmatch(attribute)):
            label, word = found.groups()
            name = f"translated ({label}) as" if self.kind == "translation" else label
            return Context(attribute, Relation(name), word)
        if self.kind == "window":
            name = "next to" if self.window == 1 else f"within {self.window} words of"
        else:
            name = "in the same sentence as" if self.kind == "sentence" else "occurs with"
        return Context(attribute, Relation(name), attribute)

    def _link(self, attribute: str) -> _Link | None:
        """Prefer the longest label that the corpus has, and else the shortest that is known."""
        links = list(_readings(attribute))
        if certain := [link for link in links if link.label in self.labels]:
            return max(certain, key=lambda link: len(link.label))
        return min(links, key=lambda link: (not link.is_known, len(link.label)), default=None)

    def grouped(self, items: Iterable[tuple[str, T]]) -> dict[Relation, list[tuple[Context, T]]]:
        """Group attributes, each with some data, by relation. Their order is kept."""
        groups: dict[Relation, list[tuple[Context, T]]] = {}
        for attribute, data in items:
            context = self.of(attribute)
            groups.setdefault(context.relation, []).append((context, data))
        return groups


def _kind_of_imported(sample: list[str]) -> str | None:
    n_links = sum(any(_readings(attribute)) for attribute in sample)
    is_known = (link.is_known for attribute in sample for link in _readings(attribute))
    if 2 * n_links > len(sample) or any(is_known):
        return "dependency"
    n_labelled = sum(bool(_LABELLED.fullmatch(attribute)) for attribute in sample)
    return "labelled" if 2 * n_labelled > len(sample) else None


@lru_cache(maxsize=8)
def context_names(counts: Counts) -> ContextNames:
    return ContextNames(counts)
