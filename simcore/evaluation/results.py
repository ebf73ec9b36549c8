"""What `evaluate` and `sweep` return, and how it is read back from its JSON."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from simcore.evaluation.grid import Setting
from simcore.evaluation.kinds import GOLD_KINDS
from simcore.evaluation.scores import Flattened, Scores, fields_in
from simcore.results import Result


@dataclass(frozen=True, eq=False)
class Match(Flattened):
    """How much of a gold standard a table covers. Fields of other kinds are None, and no keys."""

    coverage: float | None  # matched / total
    matched: int
    total: int
    notes: list[str]
    tails: int | None = None  # association norms: the tails of the cues
    tails_known: int | None = None  # those that occur anywhere in the norms
    words: int | None = None  # ratings and labels: the words of the pairs
    words_matched: int | None = None  # those that the table knows
    unlisted: int | None = None  # pairs of known words that an imported table has no score for
    is_of_study: bool | None = None  # ratings: whether they are a study's labels
    parts_of_speech: dict[str, int] | None = None  # a wordnet: the heads scored under each

    def entries(self) -> dict[str, Any]:
        return {k: value for k, value in vars(self).items() if value is not None or k == "coverage"}


@dataclass(frozen=True, eq=False)
class Evaluation(Flattened):
    """A table's result on one gold standard. Its keys are those of `match` and `scores`.

    In a sweep, `scores` rest on the items that all tables cover, and `own` on all of this table's.
    """

    match: Match
    scores: Scores
    own: Scores | None = None

    def entries(self) -> dict[str, Any]:
        return self.match.entries() | vars(self.scores) | ({"own": self.own} if self.own else {})

    @classmethod
    def load(cls, kind: str, stored: Mapping[str, Any]) -> Self:
        scores = GOLD_KINDS[kind].scores
        own = scores.load(stored["own"]) if "own" in stored else None
        return cls(Match(**fields_in(stored, Match)), scores.load(stored), own)


@dataclass(frozen=True, eq=False)
class GoldResults(Result):
    kind: str
    results: list[Evaluation]  # one for each setting of the sweep

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> Self:
        kind = stored["kind"]
        return cls(kind, [Evaluation.load(kind, one) for one in stored["results"]])


@dataclass(frozen=True, eq=False)
class SweepResult(Result):
    settings: list[Setting]
    golds: dict[str, GoldResults]
