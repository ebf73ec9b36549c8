"""The result on each kind of gold standard, as a flat list of scores."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

Result = Mapping[str, Any]
BANDS = ("all", "high", "middle", "low")
RELATIONS = {
    "synonyms": "Synonyms",
    "hypernyms": "Hypernyms",
    "hyponyms": "Hyponyms",
    "cohyponyms": "Co-hyponyms",
    "wu_palmer": "Wu–Palmer",
}


class Score(NamedTuple):
    figure: str
    band: str | None  # a frequency band, or a set of labels
    k: int | None
    value: float | None
    interval: Sequence[float] | None
    n: int

    @property
    def heading(self) -> str:
        parts = [self.band.capitalize()] if self.band else []
        if self.k:
            parts.append(f"k={self.k}")
        return ", ".join(parts) or "ρ"


def of_associations(result: Result) -> list[Score]:
    return [
        Score(
            "Precision", None, int(k), result["precision"][k], result["intervals"][k], result["n"]
        )
        for k in sorted(result["precision"], key=int)
    ]


def of_wordnet(result: Result) -> list[Score]:
    pools = [(band, k, result["bands"][band][str(k)]) for band in BANDS for k in (1, 5)]
    return [
        Score(title, band, k, pool[name], pool["intervals"][name], pool["pairs"])
        for name, title in RELATIONS.items()
        for band, k, pool in pools
    ]


def of_ratings(result: Result) -> list[Score]:
    rho = result["spearman"], result["interval"], result["n"]
    return [Score("Spearman's correlation", None, None, *rho)]


def of_labels(result: Result) -> list[Score]:
    title = "AUC, model-labelled" if result["model_labelled"] else "AUC"
    sets = {name: result[name] for name in ("all", "sure")}
    return [Score(title, name, None, s["auc"], s["interval"], s["n"]) for name, s in sets.items()]
