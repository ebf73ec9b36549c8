"""The labelling page's one request: store answers, and hand out pairs. Repeating it is harmless."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.utils import timezone

from annotate.models import Study
from annotate.services.labelling import assignment, crowd, exchange_sql, recording
from annotate.services.labelling.catalogues import catalogue_of
from annotate.services.labelling.drawing import Drawing, plan_draws
from annotate.services.labelling.group_commit import GroupCommit
from annotate.services.labelling.practice import other_round_id, practice_of
from annotate.services.labelling.statements import Transaction
from annotate.services.labelling.states import AnnotatorState, ControlPair, PairState, SentJudgment
from annotate.services.labelling.working_copy import WorkingCopy, read_states

Reply = dict[str, Any]


@dataclass(frozen=True)
class Request:
    key: str
    judgments: Sequence[Any]
    slips: list[int]
    want: int | None
    showing: int | None
    has_examples: set[int]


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
    marked = list(dict.fromkeys(filter(recording.is_pair_id, slips)))
    not_wanted = set(filter(recording.is_pair_id, has_examples))
    request = Request(key, judgments, marked, want, showing, not_wanted)
    reply = _group_commit.answer(study_id, request)
    if reply and reply["refused"]:
        _translate_reasons(study_id, reply["refused"])
    return reply


def _translate_reasons(study_id: int, refused: list[dict[str, Any]]) -> None:
    """Refusals are rare, so only they pay for reading the study's catalogue."""
    study = Study.objects.filter(pk=study_id).first() or Study()
    catalogue, values = catalogue_of(study), ", ".join(study.question.values)
    for refusal in refused:
        refusal["reason"] = catalogue.gettext(refusal["reason"], values=values)


@dataclass
class _Turn:
    """One annotator's request, while it is being answered."""

    who: AnnotatorState
    request: Request
    answers: list[SentJudgment] = field(default_factory=list)
    receipt: recording.Receipt = field(default_factory=recording.Receipt)

    def named_pairs(self) -> set[int]:
        on_screen = [] if self.request.showing is None else [self.request.showing]
        return {*(answer.pair for answer in self.answers), *self.request.slips, *on_screen}


def answer_all(
    transaction: Transaction, study_id: int, requests: list[Request]
) -> list[Reply | None]:
    """Answer the requests in turn. However many they are, this takes about a dozen statements."""
    now, keys = timezone.now(), {request.key for request in requests}
    annotators = read_states(transaction, study_id, keys, now)
    if annotators and annotators[0].study.has_expired_holds:
        exchange_sql.expire_holds(study_id, now)
        annotators = read_states(transaction, study_id, keys, now)
    if not annotators:
        return [None] * len(requests)
    study, by_key = annotators[0].study, {who.key: who for who in annotators}

    turns = {k: _Turn(by_key[r.key], r) for k, r in enumerate(requests) if r.key in by_key}
    for turn in turns.values():
        turn.answers = recording.well_formed(turn.request.judgments, study.question, turn.receipt)
    named = {(turn.who.id, pair) for turn in turns.values() for pair in turn.named_pairs()}
    # Whoever sends answers will most likely need as many new pairs.
    needs = [(turn.who, min(len(turn.answers), turn.request.want or 0)) for turn in turns.values()]
    copy = WorkingCopy(transaction, annotators, now)
    drawing = Drawing(copy, copy.load(list(named), *plan_draws(needs)))

    replies = {k: _answer(copy, drawing, turn) for k, turn in turns.items()}
    copy.save()
    _add_examples(copy, [(requests[k], reply) for k, reply in replies.items()])
    return [replies.get(k) for k in range(len(requests))]


_group_commit = GroupCommit(answer_all)


def _answer(copy: WorkingCopy, drawing: Drawing, turn: _Turn) -> Reply:
    who, request = turn.who, turn.request
    # Answers that come before consent are neither saved nor refused. They wait in the browser.
    if not who.awaits_consent:
        recording.record_answers(copy, who, turn.answers, turn.receipt)
        recording.record_slips(copy, who, request.slips, turn.receipt)
    reply = vars(turn.receipt) | _next_work(copy, drawing, who, request.want)
    is_judged = request.showing is not None and copy.judgment_of(who, request.showing)
    if is_judged:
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


def _add_examples(copy: WorkingCopy, answered: list[tuple[Request, Reply]]) -> None:
    """Give each pair its words' parts of speech and sentences, if it has any."""
    if not (with_examples := {pair.id for pair in copy.pairs.values() if pair.has_examples}):
        return
    wanting = [
        (other_round_id(sent["id"]) if sent.get("second_try") else sent["id"], sent)
        for request, reply in answered
        for sent in reply["pairs"]
        if sent["id"] not in request.has_examples
    ]
    examples = copy.examples_of(with_examples & {pair for pair, _ in wanting})
    for pair, sent in wanting:
        if examples.get(pair):
            sent["examples"] = examples[pair]
