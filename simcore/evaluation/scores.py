"""A table's scores on each kind of gold standard. An undefined score or interval is None."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, Self

from simcore.results import Result

Interval = list[float] | None
BANDS = ("all", "high", "middle", "low")
WORDNET_KS = (1, 5)
RELATIONS = {
    "synonyms": "Synonyms",
    "hypernyms": "Hypernyms",
    "hyponyms": "Hyponyms",
    "cohyponyms": "Co-hyponyms",
    "wu_palmer": "Wu–Palmer",
}


class Score(NamedTuple):
    """One score in the form that is common to all kinds, for reports."""

    figure: str
    band: str | None  # a frequency band, or a set of labels
    k: int | None
    value: float | None
    interval: Interval
    n: int

    @property
    def heading(self) -> str:
        parts = [self.band and self.band.capitalize(), self.k and f"k={self.k}"]
        return ", ".join(part for part in parts if part) or "All pairs"


class Flattened(Result):
    """A result whose keys are not its fields' names, but those that `entries` gives."""

    def entries(self) -> dict[str, Any]:
        raise NotImplementedError

    def __getitem__(self, key: str) -> Any:
        return self.entries()[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self.entries())


def fields_in(stored: Mapping[str, Any], result_class: type[Result]) -> dict[str, Any]:
    """Pick the keys that are fields of a class out of a stored result."""
    return {one.name: stored[one.name] for one in fields(result_class) if one.name in stored}


@dataclass(frozen=True, eq=False)
class Scores(Result):
    n: int  # the cues, heads or pairs that were scored

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**fields_in(stored, cls))

    def listed(self) -> list[Score]:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class AssociationScores(Scores):
    precision: dict[str, float | None]  # by k, as text
    intervals: dict[str, Interval]

    def listed(self) -> list[Score]:
        return [
            Score("Precision", None, int(k), self.precision[k], self.intervals[k], self.n)
            for k in sorted(self.precision, key=int)
        ]


@dataclass(frozen=True, eq=False)
class Relations(Result):
    """Each relation's share of the pairs of a head and its first k tails, and mean Wu–Palmer."""

    pairs: int
    synonyms: float | None
    hypernyms: float | None
    hyponyms: float | None
    cohyponyms: float | None
    wu_palmer: float | None
    intervals: dict[str, Interval]


@dataclass(frozen=True, eq=False)
class Band(Flattened):
    """The heads of one frequency band. `band["5"]` is `band.by_k[5]`."""

    heads: int
    by_k: dict[int, Relations]

    def entries(self) -> dict[str, Any]:
        return {"heads": self.heads, **{str(k): one for k, one in self.by_k.items()}}


@dataclass(frozen=True, eq=False)
class WordnetScores(Scores):
    bands: dict[str, Band]

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> Self:
        bands = {
            name: Band(band["heads"], {k: Relations(**band[str(k)]) for k in WORDNET_KS})
            for name, band in stored["bands"].items()
        }
        return cls(stored["n"], bands)

    def listed(self) -> list[Score]:
        return [
            Score(title, band, k, getattr(one, name), one.intervals[name], one.pairs)
            for name, title in RELATIONS.items()
            for band in BANDS
            for k, one in self.bands[band].by_k.items()
        ]


@dataclass(frozen=True, eq=False)
class RatingScores(Scores):
    spearman: float | None
    interval: Interval

    def listed(self) -> list[Score]:
        return [Score("Spearman's correlation", None, None, self.spearman, self.interval, self.n)]


@dataclass(frozen=True, eq=False)
class Auc(Result):
    n: int
    good: int
    auc: float | None
    interval: Interval


@dataclass(frozen=True, eq=False)
class LabelScores(Scores):
    model_labelled: int
    all: Auc
    sure: Auc

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> Self:
        areas = Auc(**stored["all"]), Auc(**stored["sure"])
        return cls(stored["n"], stored["model_labelled"], *areas)

    def listed(self) -> list[Score]:
        title = "AUC, model-labelled" if self.model_labelled else "AUC"
        areas = {"all": self.all, "sure": self.sure}
        return [Score(title, name, None, a.auc, a.interval, a.n) for name, a in areas.items()]
