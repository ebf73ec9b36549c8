"""What the API sends."""

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from ninja import Field, Schema
from pydantic import BaseModel

from annotate.api.bodies import naming_fields
from annotate.models import Job, Study
from annotate.services.studies.importing import Imported


class ResultOut(BaseModel, extra="allow"):
    """A result that a command prints too. A key that is not described here is sent all the same."""


class StudyOut(Schema):
    name: str
    owner: str = Field(alias="owner.username")
    state: Literal["open", "paused", "closed"]
    created: datetime
    table: str | None = Field(
        default=None, alias="table.name", description="Null if it has none here."
    )
    overlap: int = Field(description="Judgments wanted for a pair.")
    question: dict[str, Any] = Field(
        description="Its `prompt`, `level`, `ease`, `directed` and `answers`, and the `name` of a "
        "built-in question."
    )
    offers_skip: bool = Field(description="Whether annotators may say that they don't know a word.")
    pairs: int
    judgments: int = Field(description="The valid judgments, by people and models.")
    model_labelled: bool = Field(
        description="Whether a model made any of its judgments or ready-made labels."
    )

    @staticmethod
    def resolve_question(study: Study) -> dict[str, Any]:
        return study.question.as_dict()

    @staticmethod
    def resolve_pairs(study: Study) -> int:
        return vars(study)["size"]

    @staticmethod
    def resolve_judgments(study: Study) -> int:
        return vars(study)["judged"]

    @staticmethod
    def resolve_model_labelled(study: Study) -> bool:
        return vars(study)["has_models"]


class ImportedOut(Schema):
    study: str = Field(alias="study.name")
    rows: int = Field(description="The items that were sent.")
    pairs: int = Field(description="The pairs that were new to the study.")
    judgments: int = Field(description="The new judgments. A repeated request gives 0.")
    labels: int = Field(description="The new ready-made labels.")
    without_variables: int = Field(description="Pairs that no model can be trained on.")
    splits_drawn: int
    ignored: list[str] = Field(description="What was sent but not stored.")
    notes: list[str]

    @staticmethod
    def resolve_notes(imported: Imported) -> list[str]:
        return list(map(naming_fields, imported.notes))


class InvitationOut(Schema):
    name: str
    path: str
    url: str = Field(description="The personal link to send. Whoever has it can label.")


class InvitedOut(Schema):
    invitations: list[InvitationOut]
    warning: str = Field(description="Names any of them who are excluded.")


class ProgressOut(ResultOut):
    state: Literal["open", "paused", "closed"]
    wanted: int = Field(description="Judgments that the study asks for.")
    given: int = Field(description="How many of those it has.")
    total: dict[str, int] = Field(description="Pairs: labelled, unjudged, tied and so on.")
    pairs: dict[str, dict[str, int]] = Field(description="The same for each split.")
    labels: dict[str, dict[str, int]] = Field(description="Labels by Sense, then Ease.")
    answers: dict[str, int] = Field(description="Labels by their answer.")
    skipped: int = Field(description="Pairs whose words someone did not know.")
    gathered: dict[str, int] = Field(description="Its pairs, judgments and ready-made labels.")
    annotators: list[dict[str, Any]] = Field(description="Each one's count, pace and checks.")


class AgreementOut(ResultOut):
    answer: dict[str, Any] = Field(description="On the answers, at the question's `level`.")
    sense: dict[str, Any] = Field(description="`alpha`, `fleiss` and more. Null if undefined.")
    ease: dict[str, Any]
    model_labelled: bool
    models: dict[str, Any] = Field(default={}, description="Among models, if people judged too.")
    with_models: dict[str, Any] = Field(default={}, description="Each person with each model.")
    model_rates: list[dict[str, Any]] = Field(
        default=[], description="Each model's five rates against people, if both have judged."
    )


class FileOut(Schema):
    name: str
    made: datetime
    bytes: int
    url: str = Field(description="Where to fetch it.")


class JobOut(Schema):
    id: UUID
    title: str
    state: Literal["draft", "waiting", "running", "done", "failed", "cancelled"]
    stage: str
    share: float = Field(description="Of the stage, from 0 to 1.")
    message: str = Field(description="Why it failed, or what it did.")
    url: str = Field(description="Where to follow it.")
    run: str | None = Field(description="Once a retraining is done, the address of its run.")

    @staticmethod
    def resolve_message(job: Job) -> str:
        return naming_fields(job.message)

    @staticmethod
    def resolve_url(job: Job) -> str:
        return f"/api/jobs/{job.pk}"

    @staticmethod
    def resolve_run(job: Job) -> str | None:
        is_run = job.task == Job.Task.RETRAIN and job.result
        return f"/api{job.result.removesuffix('/')}" if is_run else None


_LABELS_CHANGED = "Whether the study's labels have changed since the run."


class PrecisionOut(ResultOut):
    summary: str = Field(description="The result in one sentence.")
    created: datetime
    tables: dict[str, dict[str, Any]] = Field(
        description="By table: `precision`, its 95% `interval`, `n` and `labels_only`, and the "
        "same `by_rank` and `by_frequency`."
    )
    differences: list[dict[str, Any]] = Field(
        description="`a`, `b`, their `difference` (a minus b) and its `interval`."
    )
    pairs: dict[str, int] = Field(description="The pairs used, and those left out by cause.")
    model_labelled: bool = Field(description="Whether the labels are a model's, not people's.")
    max_rank: int | None
    population: int | None = Field(description="The pairs that the study could have drawn.")
    scored: int = Field(description="How many of them the model predicted.")
    sources: list[str] = Field(description="What the model learnt from, besides the tables.")
    labels_changed: bool = Field(description="Whether the labels have changed since the estimate.")
    notes: list[str]


class RunBrief(Schema):
    run: int
    created: datetime
    recommended: str = Field(description="The model that cross-validation prefers.")
    labels_changed: bool = Field(description=_LABELS_CHANGED)


class RunOut(ResultOut):
    run: int
    created: datetime
    settings: dict[str, Any] = Field(description="The seed, and the libraries' versions.")
    recommended: str = Field(description="The model that cross-validation prefers.")
    models: dict[str, dict[str, Any]] = Field(
        description="By model, then `train` or `test`, then `all` or `sure`: `n` and the five "
        "rates. An undefined rate is null."
    )
    baseline: dict[str, Any] = Field(description="The rates of always giving the commoner Sense.")
    best_tree: str = Field(description="Of Piitulainen's six trees, by cross-validation.")
    about: dict[str, Any] = Field(description="Each model's variables and cross-validated rate.")
    curve: dict[str, Any] = Field(description="The learning curves.")
    importance: list[dict[str, Any]] = Field(description="Of each family of variables.")
    unseen: dict[str, Any] = Field(description="The rates on test pairs of words not trained on.")
    against: dict[str, Any] = Field(description="McNemar's test of the recommended model.")
    annotators: list[dict[str, Any]] = Field(default=[], description="Each against the others.")
    sampled_rank: int = Field(default=0, description="The highest rank sampled, or 0 if unknown.")
    trial_model: str = Field(default="", description="The model that `trials` used.")
    pairs: dict[str, dict[str, int]] = Field(description="Where the labels stood, by split.")
    sources: list[dict[str, Any]] = Field(default=[], description="Vectors, wordnets and columns.")
    trials: list[dict[str, Any]] = Field(default=[], description="What each source added.")
    not_in_wordnet: dict[str, Any] = Field(
        default={}, description="The rates on test pairs with a word that the wordnet lacks."
    )
    notes: list[str]
    labels_changed: bool = Field(description=_LABELS_CHANGED)


class ThesaurusOut(ResultOut):
    study: str
    run: int
    threshold: float
    top: int
    sampled_rank: int = Field(description="The estimates in `quality` hold up to this rank.")
    words: int
    without_neighbour: int = Field(description="The words whose entry is empty.")
    bands: list[dict[str, Any]] = Field(description="The same two numbers by frequency.")
    quality: dict[str, Any] = Field(description="`kept` pairs, `precision`, `recall` and more.")
    checks: list[dict[str, Any]] = Field(description="Blind samples from the thesaurus.")
    model_labelled: bool = Field(description="Whether any of the run's labels are a model's.")
    labels_changed: bool = Field(description=_LABELS_CHANGED)
    notes: list[str]


class TailOut(Schema):
    tail: str = Field(alias="word")
    kept: bool = Field(alias="is_kept", description="Whether the tail is in the entry.")
    probability: float | None = Field(description="Null if the model has not rated the pair.")
    source: str | None = Field(
        description="`prediction`, `label` or `model-labelled`. Null if an editor added the tail."
    )
    label: str | None
    sampled: bool | None = Field(description="Whether the study could have drawn the pair.")
    correction: str | None = Field(None, alias="correction.verdict")
    relation: str | None = Field(None, alias="correction.relation")
    attributes: list[str] = Field(description="The main ones that the two words share.")


class EntryOut(Schema):
    head: str
    run: int
    model_labelled: bool = Field(description="Whether any of the run's labels are a model's.")
    tails: list[TailOut] = Field(description="The most probable first.")


class NeighbourOut(Schema):
    tail: str
    rank: int
    score: float


class NeighboursOut(Schema):
    head: str
    tails: list[NeighbourOut]


class StoredOut(Schema):
    name: str
    owner: str = Field(alias="owner.username")
    created: datetime
    recipe: dict[str, Any] = Field(description="The settings that made it.")
    report: dict[str, Any] = Field(description="Its sizes.")
