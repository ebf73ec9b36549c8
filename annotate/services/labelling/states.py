"""What an exchange knows: its request, the study, annotators, pairs and judgments."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from simcore.studies.questions import Question, stored_question


@lru_cache(maxsize=100)
def _question(text: str) -> Question:
    return stored_question(json.loads(text))


@dataclass(frozen=True)
class Request:
    annotator: int
    key: str
    judgments: Sequence[Any]  # as they were sent
    slips: list[int]
    want: int | None
    showing: int | None
    has_examples: set[int]
    named_pairs: set[int]  # those of the judgments and the slips, and the one on screen


@dataclass(slots=True)
class StudyState:
    id: int
    state: str
    open_pairs: int
    open_places: int
    asks_consent: bool
    check_every: int
    guidelines: int
    pass_mark: int | None
    completion_code: str
    completion_url: str
    screened_out_code: str
    question_json: str
    has_expired_holds: bool

    @property
    def question(self) -> Question:
        return _question(self.question_json)


@dataclass(slots=True)
class AnnotatorState:
    study: StudyState
    id: int
    key: str
    quota: int | None
    revoked: bool
    excluded: bool
    from_crowd: bool
    is_researcher: bool
    has_consented: bool
    started: datetime | None
    holds_until: datetime | None
    completed: datetime | None
    earned_code: str
    comprehension: str
    answers: int
    done: int
    done_open: int
    cursor: int  # the first free pair that they have not met
    others_answering: int  # only those who could take some of the pairs left
    seen: datetime | None = None

    @property
    def is_answering(self) -> bool:
        return self.holds_until is not None

    @property
    def awaits_consent(self) -> bool:
        is_excused = self.has_consented or self.revoked or self.completed
        return self.study.asks_consent and not is_excused

    @property
    def unjudged(self) -> int:
        """The number of pairs that still want judgments, and lack this annotator's."""
        return self.study.open_pairs - self.done_open

    @property
    def remaining(self) -> int:
        """The number of sampled pairs that this annotator could still judge."""
        if self.quota is None:
            return self.unjudged
        return max(0, min(self.unjudged, self.quota - self.done))


@dataclass(slots=True, eq=False)
class PairState:
    id: int
    head: str
    tail: str
    role: str
    missing: int
    held: int
    has_examples: bool

    @property
    def is_free(self) -> bool:
        """Whether it has a place that nobody has filled or reserved."""
        return self.missing > self.held


@dataclass(slots=True)
class ControlPair:
    """A practice or check pair, with its known answer and one annotator's answers to it."""

    shown: PairState
    answer: str
    feedback: str
    retired: bool
    first_try: str | None
    second_try: str | None


class SentJudgment(NamedTuple):
    pair: int
    answer: str
    ease: str
    ms: int | None
    guidelines: int | None


@dataclass(slots=True)
class StoredJudgment:
    answer: str
    ease: str
    ms: int | None
    sequence: int | None
    late: bool
    revoked: bool
    slipped: bool = False


class FreePair(NamedTuple):
    annotator: int  # who has not met it
    pair: PairState
    waits_elsewhere: bool  # in the browser of someone who has stopped answering


class OthersHold(NamedTuple):
    holder: int
    pair: PairState
    is_new: bool  # to the annotator who might take it over
