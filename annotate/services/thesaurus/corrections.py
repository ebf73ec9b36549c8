"""Correcting a study's thesaurus. Every correction stays on record, and a pair's latest stands."""

from collections import defaultdict
from typing import TYPE_CHECKING, NamedTuple

from django.contrib.auth.models import User
from django.db.models import Max, QuerySet

from annotate.models import Correction, Study
from annotate.services.sql import locked_study
from simcore.errors import HeadtailError, quoted, require_choice
from simcore.studies.questions import RELATION
from simcore.words import has_letter_or_digit, normal

if TYPE_CHECKING:
    import polars as pl

ACTIONS = ("accept", "reject", "clear", *RELATION.values)
MOST_WORD_LENGTH = 200
ACCEPTED, REJECTED = Correction.Verdict.ACCEPTED.value, Correction.Verdict.REJECTED.value


class Conflict(HeadtailError):
    """The pair has changed since the editor saw it."""

    def __init__(self, latest: Correction) -> None:
        super().__init__(
            f"Not saved: {latest.author} has changed {quoted(latest.tail)} meanwhile. "
            "The entry now shows that change. Correct it again if you disagree."
        )


class State(NamedTuple):
    verdict: str = ""
    relation: str = ""

    @classmethod
    def of(cls, record: Correction | None) -> "State":
        return cls(record.verdict, record.relation) if record else cls()

    def after(self, action: str) -> "State":
        """A relation brings its verdict: an opposite, for one, is no similar word."""
        if action == "accept":
            return State(ACCEPTED, "" if self.relation == "unrelated" else self.relation)
        if action == "reject":
            return State(REJECTED)
        if action == "clear":
            return State()
        return State(ACCEPTED if action in RELATION.good else REJECTED, action)


def correct(
    *, study: Study, head: str, tail: str, action: str, by: User, seen: int = 0
) -> Correction | None:
    """Record one of `ACTIONS`, unless it changes nothing. Return the pair's latest record.

    `seen` is the id of the pair's latest record that the editor was shown, or 0 for none.
    """
    require_choice("action", action, ACTIONS)
    with locked_study(study.pk):
        latest = study.corrections.filter(head=head, tail=tail).last()
        state = State.of(latest).after(action)
        if state == State.of(latest):
            return latest
        if latest and latest.verdict and latest.pk != seen:
            raise Conflict(latest)
        return _record(study, head, tail, state, by)


def typed_word(text: str, head: str) -> str:
    """Tidy a word that an editor wants to add to an entry. The table need not have it."""
    word = normal(" ".join(text.split()))
    if not has_letter_or_digit(word) or not word.isprintable():
        raise HeadtailError("Type a word to add, without invisible characters.")
    if len(word) > MOST_WORD_LENGTH:
        raise HeadtailError(f"A word can have at most {MOST_WORD_LENGTH} characters.")
    if word == head:
        raise HeadtailError("A word cannot be added to its own entry.")
    return word


def undo(*, study: Study, head: str, by: User) -> Correction:
    """Take back the editor's own latest correction in an entry. Calling again goes further back."""
    with locked_study(study.pk):
        in_force: dict[str, list[Correction]] = defaultdict(list)  # by tail, the oldest first
        for record in study.corrections.filter(head=head):
            if record.is_undo:
                del in_force[record.tail][-1:]
            else:
                in_force[record.tail].append(record)
        own = [one for records in in_force.values() for one in records if one.by_id == by.pk]
        if not own:
            raise HeadtailError(f"You have nothing to undo in the entry {quoted(head)}.")
        mine = max(own, key=lambda record: record.pk)
        *earlier, latest = in_force[mine.tail]
        if latest != mine:
            raise Conflict(latest)
        before = State.of(earlier[-1] if earlier else None)
        return _record(study, head, mine.tail, before, by, is_undo=True)


def _record(
    study: Study, head: str, tail: str, state: State, by: User, is_undo: bool = False
) -> Correction:
    return study.corrections.create(
        head=head, tail=tail, **state._asdict(), is_undo=is_undo, by=by, author=by.username
    )


def standing(study: Study, head: str | None = None) -> QuerySet[Correction]:
    """The corrections that hold now, in one entry or in all."""
    records = study.corrections.all() if head is None else study.corrections.filter(head=head)
    latest = records.order_by().values("head", "tail").annotate(latest=Max("id")).values("latest")
    return Correction.objects.filter(pk__in=latest).exclude(verdict="")


def with_corrections(
    study: Study, candidates: "pl.DataFrame", head: str | None = None
) -> "pl.DataFrame":
    """Apply the standing corrections to a frame with Head and Tail, as `corrected` describes."""
    import polars as pl

    from simcore.thesaurus.corrections import NO_CORRECTIONS, corrected

    rows = list(standing(study, head).values_list("head", "tail", "verdict", "relation"))
    frame = pl.DataFrame(rows, NO_CORRECTIONS.schema, orient="row")
    return corrected(candidates, frame.with_columns(pl.col("Relation").replace("", None)))
