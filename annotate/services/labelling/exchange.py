"""The labelling page's one request: store answers, and hand out pairs. Repeating it is harmless."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.utils import timezone

from annotate.models import Study
from annotate.services.labelling import assignment, crowd, exchange_sql, recording
from annotate.services.labelling.catalogues import catalogue_of
from annotate.services.labelling.drawing import Drawing
from annotate.services.labelling.group_commit import GroupCommit
from annotate.services.labelling.practice import other_round_id, practice_of
from annotate.services.labelling.statements import Transaction
from annotate.services.labelling.states import AnnotatorState, ControlPair, PairState, Request
from annotate.services.labelling.working_copy import WorkingCopy

Reply = dict[str, Any]


def exchange(
    *,
    study_id: int,
    key: str,
    judgments: Sequence[Any] = (),
    slips: Sequence[Any] = (),
    want: int | None = None,
    showing: int | None = None,
    has_examples: Sequence[Any] = (),
) -> Reply | None:
    """Return the reply once it is on disk, or None if the key is nobody's in this study.

    Without `want`, the annotator's holds stay as they are. `showing` is the pair on their screen.
    `has_examples` names the pairs whose examples they have, so that those are sent only once.
    """
    if (
        request := request_of(study_id, key, judgments, slips, want, showing, has_examples)
    ) is None:
        return None
    reply = _group_commit.answer(study_id, request)
    if reply and reply["refused"]:
        _translate_reasons(study_id, reply["refused"])
    return reply


def request_of(
    study_id: int,
    key: str,
    judgments: Sequence[Any],
    slips: Sequence[Any],
    want: int | None,
    showing: int | None = None,
    has_examples: Sequence[Any] = (),
) -> Request | None:
    """Leave out whatever cannot be a pair's id. Return None for a stranger to the study."""
    if (owner := exchange_sql.find_key(key)) is None or owner.study_id != study_id:
        return None
    marked = list(dict.fromkeys(filter(recording.is_pair_id, slips)))
    not_wanted = set(filter(recording.is_pair_id, has_examples))
    answered = (item.get("pair") for item in judgments if isinstance(item, dict))
    named = set(filter(recording.is_pair_id, (*answered, *marked, showing)))
    return Request(owner.annotator_id, key, judgments, marked, want, showing, not_wanted, named)


def _translate_reasons(study_id: int, refused: list[dict[str, Any]]) -> None:
    """Refusals are rare, so only they pay for reading the study's catalogue."""
    study = Study.objects.filter(pk=study_id).first() or Study()
    catalogue, values = catalogue_of(study), ", ".join(study.question.values)
    for refusal in refused:
        refusal["reason"] = catalogue.gettext(refusal["reason"], values=values)


def answer_all(
    transaction: Transaction, study_id: int, requests: list[Request]
) -> list[Reply | None]:
    """Answer the requests in turn. However many they are, the usual cost is a read and a write."""
    now = timezone.now()
    copy, drawing = _load(transaction, study_id, requests, now)
    if copy.annotators and copy.study.has_expired_holds:
        exchange_sql.expire_holds(study_id, now)
        copy, drawing = _load(transaction, study_id, requests, now)
    replies = [_answer(copy, drawing, request) for request in requests]
    copy.save()
    _add_examples(copy, requests, replies)
    return replies


_group_commit = GroupCommit(answer_all)


def _load(
    transaction: Transaction, study_id: int, requests: list[Request], now: datetime
) -> tuple[WorkingCopy, Drawing]:
    copy = WorkingCopy(transaction, now)
    drawing = Drawing(copy, requests)
    copy.load(study_id, requests)
    drawing.load()
    return copy, drawing


def _answer(copy: WorkingCopy, drawing: Drawing, request: Request) -> Reply | None:
    who, receipt = copy.annotators.get(request.annotator), recording.Receipt()
    if who is None or who.key != request.key:
        return None
    answers = recording.well_formed(request.judgments, who.study.question, receipt)
    # Answers that come before consent are neither saved nor refused. They wait in the browser.
    if not who.awaits_consent:
        recording.record_answers(copy, who, answers, receipt)
        recording.record_slips(copy, who, request.slips, receipt)
    reply = vars(receipt) | _next_work(copy, drawing, who, request.want)
    if request.showing is not None and copy.judgment_of(who, request.showing):
        reply["already_judged"] = request.showing
    return reply


def _blocking_state(who: AnnotatorState) -> str | None:
    """The state that keeps this annotator from getting pairs, if any does."""
    if who.awaits_consent:
        return "consent"
    is_out = who.revoked or who.excluded or who.completed or who.comprehension == "failed"
    if is_out or who.study.state == "closed":
        return "finished"
    return "paused" if who.study.state == "paused" else None


def _next_work(copy: WorkingCopy, drawing: Drawing, who: AnnotatorState, want: int | None) -> Reply:
    checks = [pair for pair in copy.controls_of(who).values() if pair.shown.role == "check"]
    practice = practice_of(copy, who)
    stopped = _blocking_state(who)
    copy.update(who, seen=copy.now)
    if want and not stopped and not who.started:
        copy.update(who, started=copy.now, holds_until=copy.now + assignment.HOLD_TIME)

    first = practice.pairs[:want] if who.remaining and not stopped else []
    if stopped or practice.blocks_real_pairs:
        assignment.assign_pairs(copy, drawing, who, checks, 0)
    elif want is not None:
        assignment.assign_pairs(copy, drawing, who, checks, want - len(first))
    held = copy.queue_of(who)
    pairs = first + [{"id": pair.id, "head": pair.head, "tail": pair.tail} for pair in held]

    # Check pairs are counted like any others, since the numbers must not give them away.
    checks_done = sum(check.first_try is not None for check in checks)
    remaining = who.remaining + _checks_to_come(who, checks, checks_done, held)
    state = stopped or ("open" if pairs else "waiting" if remaining else "finished")
    has_no_work_left = state == "finished" or (state == "paused" and not who.remaining)
    ending = crowd.ending_of(copy, who) if has_no_work_left else {}
    if ending:
        state = "finished"
    return {
        "pairs": pairs,
        "done": who.done + checks_done,
        "remaining": 0 if state == "finished" else remaining,
        "state": state,
        "guidelines": who.study.guidelines,
        **ending,
    }


def _checks_to_come(
    who: AnnotatorState, checks: list[ControlPair], done: int, held: list[PairState]
) -> int:
    if not (unmet := sum(check.first_try is None and not check.retired for check in checks)):
        return 0
    due = assignment.checks_due(who, who.done + who.remaining) - done
    return max(min(due, unmet), sum(pair.role == "check" for pair in held))


def _add_examples(copy: WorkingCopy, requests: list[Request], replies: list[Reply | None]) -> None:
    """Give each pair its words' parts of speech and sentences, if it has any."""
    if not (with_examples := {pair.id for pair in copy.pairs.values() if pair.has_examples}):
        return
    wanting = [
        (other_round_id(sent["id"]) if sent.get("second_try") else sent["id"], sent)
        for request, reply in zip(requests, replies, strict=True)
        if reply
        for sent in reply["pairs"]
        if sent["id"] not in request.has_examples
    ]
    examples = copy.examples_of(with_examples & {pair for pair, _ in wanting})
    for pair, sent in wanting:
        if examples.get(pair):
            sent["examples"] = examples[pair]
