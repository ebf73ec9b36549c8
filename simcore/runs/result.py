"""What a run stores: its result and its diagnostics. The field names are the JSON keys.

Stored runs never change, so a field that is added here needs a default.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Generic, Self, TypeVar

from pydantic import TypeAdapter

from simcore.results import Result
from simcore.runs.nodes import Node
from simcore.runs.rates import McNemar, Rates, Share
from simcore.terms import MODELS, kind_of, source_of

T = TypeVar("T")
loader_of = cache(TypeAdapter)  # Making one takes a tenth of a second, so each is kept.


class _Stored(Result):
    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """Load what `as_dict` gave. Keys that are not fields are ignored."""
        return loader_of(cls).validate_python(data)


@dataclass(frozen=True)
class BySubset(Result, Generic[T]):
    all: T
    sure: T


@dataclass(frozen=True)
class BySplit(Result):
    train: BySubset[Rates]
    test: BySubset[Rates]


@dataclass(frozen=True)
class Baseline(BySplit):
    sense: str  # the training pairs' commoner Sense, which the baseline always answers


@dataclass(frozen=True)
class AnnotatorRates(Rates):
    annotator: str
    kind: str


@dataclass(frozen=True)
class ModelSummary(Result):
    variables: list[str]
    cv: float  # the overall rate in cross-validation
    cv_interval: list[float] | None
    brier: float  # the mean squared error of the held-out probabilities


@dataclass(frozen=True)
class TreeSummary(ModelSummary):
    tree: Node


@dataclass(frozen=True)
class CurvePoint(Result):
    """When trained on `pairs` pairs, a `share` of all, a model gets `correct` of `n` right."""

    share: float
    pairs: int
    correct: int
    n: int


@dataclass(frozen=True)
class Importance(Result):
    family: str
    rise: float  # of the Brier score, when the family's variables are shuffled


@dataclass(frozen=True)
class SourceSummary(Result):
    source: str  # such as vectors:minilm, wordnet:oewn or imported
    pairs_lacking: int  # of the run's labelled pairs
    words_lacking: int | None = None  # of the study's words; None if only values are stored


@dataclass(frozen=True)
class Trial(Result):
    """The rates of one model with the table's variables and one source, "none" or "all"."""

    source: str
    cv: float
    test: BySubset[Rates]
    against_none: BySubset[McNemar] | None


@dataclass(frozen=True)
class RunResult(_Stored):
    """A run's models and rates. `pairs`, `annotators` and `sampled_rank` describe its study."""

    recommended: str
    best_tree: str  # of Piitulainen's six, by cross-validation
    about: dict[str, TreeSummary | ModelSummary]
    curve: dict[str, list[CurvePoint]]
    importance: list[Importance]
    baseline: Baseline
    models: dict[str, BySplit]
    unseen: dict[str, BySubset[Rates]]  # on test pairs that share no word with a training pair
    against: dict[str, BySubset[McNemar]]  # the recommended model against each other one
    notes: list[str]
    pairs: Mapping[str, Mapping[str, int]] = field(default_factory=dict)  # see count_by_split
    annotators: list[AnnotatorRates] = field(default_factory=list)
    sampled_rank: int = 0  # the highest Rank that was sampled, or 0 if it is unknown
    sources: list[SourceSummary] = field(default_factory=list)
    trials: list[Trial] = field(default_factory=list)  # what each source added
    trial_model: str = ""  # the recommended model, unless that is one of the six trees
    # On the test pairs with a word that the wordnet lacks. Empty if the run had no wordnet.
    not_in_wordnet: dict[str, BySubset[Rates]] = field(default_factory=dict)

    @property
    def wordnets(self) -> list[str]:
        """The wordnets that the recommended model learnt from. Scores on these flatter it."""
        used = dict.fromkeys(map(source_of, self.about[self.recommended].variables))
        return sorted({s.partition(":")[2] for s in used if kind_of(s) in ("wordnet", "blend")})

    @property
    def trees(self) -> dict[str, Node]:
        about = ((name, self.about.get(name)) for name in MODELS)
        return {name: model.tree for name, model in about if isinstance(model, TreeSummary)}

    @property
    def model_labelled(self) -> int:
        """The number of the run's labels that rest on a model's judgments."""
        return sum(split["model_labelled"] for split in self.pairs.values())


@dataclass(frozen=True)
class Curve(Result):
    n: int
    density: list[float]


@dataclass(frozen=True)
class Distribution(Result):
    """A variable's density curves from `low` to `high`, by Sense and by "Sense, Ease"."""

    low: float
    high: float
    auc: float | None  # the chance that a good pair has a higher value than a bad one
    curves: dict[str, Curve]


@dataclass(frozen=True)
class Mistakes(Result):
    n: int
    pairs: list[dict[str, Any]]  # the most confident of them, as rows


@dataclass(frozen=True)
class Precision(Result):
    """The share of good pairs `before` and `after` dropping those under the threshold."""

    threshold: float
    split: str
    before: Share
    after: Share
    recall: Share  # the share of the good pairs that is kept


@dataclass(frozen=True)
class Diagnostics(_Stored):
    variables: dict[str, Distribution]
    mistakes: dict[str, Mistakes]  # by split
    thresholds: list[Precision]
