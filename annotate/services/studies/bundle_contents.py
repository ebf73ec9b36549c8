"""What a bundle holds of a study besides its sampled pairs and their judgments.

Only the fields listed here are exported, so links, keys and completion codes never are.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import F

from annotate.limits import MOST_CONTROL_PAIRS, MOST_OVERLAP
from annotate.models import (
    Annotator,
    Correction,
    Exclusion,
    Guidelines,
    Judgment,
    Pair,
    Slip,
    Study,
)
from annotate.services.studies.pairs import new_ids
from simcore.studies.answers import SKIP
from simcore.studies.bundle import Bundle, damaged
from simcore.studies.example_columns import MOST_SENTENCES, are_sound
from simcore.studies.question_files import question_of
from simcore.studies.questions import BadQuestion
from simcore.terms import NAME_RULES

M = TypeVar("M", bound=models.Model)
_FIELDS: dict[type[models.Model], tuple[str, ...]] = {
    Study: (
        "state",
        "overlap",
        "overlap_share",
        "consent",
        "check_every",
        "crowd_quota",
        "pass_mark",
        "offers_skip",
        "language",
        "translations",
    ),
    Guidelines: ("version", "text", "replaces_standard"),
    Annotator: (
        *("name", "kind", "from_crowd", "quota", "revoked", "excluded"),
        *("consented", "consented_to", "comprehension"),
        *("model_name", "model_settings", "prompt"),
    ),
    Pair: ("role", "serial", "head", "tail", "given_answer", "feedback", "examples", "retired"),
    Judgment: ("answer", "ease", "ms", "sequence", "guidelines", "late", "revoked", "time"),
    Correction: ("head", "tail", "verdict", "relation", "is_undo", "author", "created"),
}


def describe(study: Study, pseudonyms: Mapping[str, str]) -> dict[str, Any]:
    """With pseudonyms, the reasons for exclusions are left out, since they may name people."""
    own = Exclusion.objects.filter(annotator__study=study).order_by("id")
    reasons = {} if pseudonyms else dict(own.values_list("annotator__name", "reason"))
    annotators = [
        row | {"name": pseudonyms.get(row["name"], row["name"]), "reason": reasons.get(row["name"])}
        for row in study.annotators.order_by("id").values(*_FIELDS[Annotator])
    ]
    chosen = study.control_pairs.order_by("role", "serial")
    pairs = {row.pop("id"): row | {"judgments": []} for row in chosen.values("id", *_FIELDS[Pair])}
    judgments = Judgment.objects.filter(pair__in=list(pairs)).order_by("id")
    for row in judgments.values("pair", "slip", *_FIELDS[Judgment], by=F("annotator__name")):
        by, is_slip = pseudonyms.get(row["by"], row["by"]), row["slip"] is not None
        pairs[row.pop("pair")]["judgments"].append(row | {"by": by, "slip": is_slip})
    return {
        "question": study.question.as_dict(),
        "settings": Study.objects.values(*_FIELDS[Study]).get(pk=study.pk),
        "eligible_pairs": dict(study.drawn_from.values_list("name", "pairs")),
        "guidelines": list(study.guidelines.order_by("version").values(*_FIELDS[Guidelines])),
        "annotators": annotators,
        "practice_and_check_pairs": list(pairs.values()),
    }


def describe_corrections(study: Study, real_names: bool) -> list[dict[str, Any]]:
    """The whole record, oldest first. Editors are numbered in order of their first correction."""
    rows = list(study.corrections.values(*_FIELDS[Correction]))
    authors = dict.fromkeys(row["author"] for row in rows)
    pseudonyms = {name: f"editor-{number}" for number, name in enumerate(authors, 1)}
    return [row | ({} if real_names else {"author": pseudonyms[row["author"]]}) for row in rows]


@dataclass
class BundleRows:
    """The rows that a bundle describes, checked and not yet saved."""

    study: Study
    rows: list[Sequence[models.Model]]  # a list for each model, in the order to save them
    eligible_pairs: dict[str, int | None]  # in each table that the study was drawn from


def read_description(bundle: Bundle) -> BundleRows:
    try:
        return _read(bundle.about, bundle.name)
    except (ValidationError, ValueError, KeyError, TypeError, AttributeError, BadQuestion):
        raise damaged(bundle.name) from None


def _read(about: dict[str, Any], file: str) -> BundleRows:
    # Format 1 has no settings but the overlap, which is in its recipe.
    study = _row(Study, about["recipe"] | about.get("settings", {}), recipe=_recipe(about))
    _require(1 <= study.overlap <= MOST_OVERLAP and 0 < study.overlap_share <= 1)
    _require(study.check_every >= 1)
    if described := about.get("question"):
        # Only the question itself shows whether it is a built-in one, whatever name it is given.
        study.question = question_of({k: v for k, v in described.items() if k != "name"})
    guidelines = [_row(Guidelines, row, study=study) for row in about.get("guidelines", [])]
    _require_distinct([row.version for row in guidelines])
    study.guidelines_version = max((row.version for row in guidelines), default=1)
    annotators, exclusions = [], []
    for row in about.get("annotators", []):
        annotators.append(annotator := _row(Annotator, row, study=study))
        if annotator.excluded:
            reason = str(row.get("reason") or f"Excluded in {file}")
            exclusions.append(Exclusion(annotator=annotator, excluded=True, reason=reason))
    _require_distinct([annotator.name for annotator in annotators])
    controls = _read_control_pairs(study, annotators, about.get("practice_and_check_pairs", []))
    corrections = [_row(Correction, row, study=study) for row in about.get("corrections", [])]
    _require(all(row.head and row.tail and row.author for row in corrections))
    sizes = about.get("eligible_pairs", {})
    _require(all(n is None or (type(n) is int and 0 < n < 2**53) for n in sizes.values()))
    return BundleRows(study, [guidelines, annotators, exclusions, *controls, corrections], sizes)


def _read_control_pairs(
    study: Study, annotators: list[Annotator], described: list[dict[str, Any]]
) -> tuple[list[Pair], list[Judgment], list[Slip]]:
    _require(len(described) <= MOST_CONTROL_PAIRS)
    by_name = {annotator.name: annotator for annotator in annotators}
    values = study.question.values
    pairs, judgments, slips = [], [], []
    for pair_id, row in zip(new_ids(len(described)).tolist(), described, strict=True):
        pairs.append(pair := _row(Pair, row, id=pair_id, study=study, wanted=0, missing=0))
        _require(pair.role in Pair.CONTROL_ROLES and pair.given_answer in values)
        _require(pair.examples is None or are_sound(pair.examples))
        _require_distinct([answer["by"] for answer in row["judgments"]])
        for answer in row["judgments"]:
            judgment = _row(Judgment, answer, pair=pair, annotator=by_name[answer["by"]])
            _require("answer" in answer and judgment.answer in (*values, SKIP))
            judgments.append(judgment)
            if answer["slip"]:
                slips.append(Slip(judgment=judgment))
    _require_distinct([(pair.role, pair.serial) for pair in pairs])
    return pairs, judgments, slips


def _recipe(about: dict[str, Any]) -> dict[str, Any]:
    """Return the recipe, after checking the parts that sampling, retraining and pages use."""
    recipe = {key: value for key, value in about["recipe"].items() if key not in _FIELDS[Study]}
    recipe["run_seed"] = about["run"]["seed"] if about["run"] else recipe.get("run_seed", 0)
    if about["run"] and "sources" in about["run"]:
        recipe["run_sources"] = about["run"]["sources"]
    recipe["bundle_of"] = about.get("study")
    whole = ("run_seed", "seed", "max_rank", "sentences", "train", "test")
    numbers = [recipe.get(key, 0) for key in whole]
    _require(all(type(number) is int for number in numbers) and 0 <= recipe["run_seed"] < 2**32)
    _require(recipe.get("max_rank", 1) > 0 and recipe.get("names", "auto") in NAME_RULES)
    _require(all(isinstance(recipe.get(key) or {}, dict) for key in ("table", "counts", "vectors")))
    _require(recipe.get("sentences", 0) in range(MOST_SENTENCES + 1))
    _require(isinstance(recipe.get("extended", []), list))
    return recipe


def _row(model: type[M], described: dict[str, Any], **others: Any) -> M:
    """Make a row of the described fields, each checked as the model defines it."""
    values = {}
    for field in model._meta.concrete_fields:
        if field.name in _FIELDS[model] and field.name in described:
            value = described[field.name]
            _require(value is not None or field.null)
            values[field.name] = None if value is None else field.clean(value, None)
    return model(**values, **others)


def _require(is_sound: bool) -> None:
    if not is_sound:
        raise ValueError


def _require_distinct(keys: list[Any]) -> None:
    _require(len(set(keys)) == len(keys))
