"""The labelling page's one request: store answers, and hand out pairs. Repeating it is harmless."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.utils import timezone

from annotate.models import Study
from annotate.services.labelling import assignment, crowd, recording
from annotate.services.labelling import exchange_sql as sql
from annotate.services.labelling.catalogues import catalogue_of
from annotate.services.labelling.exchange_sql import AnnotatorState, ControlPair, ShownPair
from annotate.services.labelling.group_commit import committed
from annotate.services.labelling.practice import other_round_id, practice_of


def exchange(
    *,
    study_id: int,
    key: str,
    judgments: Sequence[Any] = (),
    slips: Sequence[Any] = (),
    want: int | None = None,
    showing: int | None = None,
    has_examples: Sequence[Any] = (),
) -> dict[str, Any] | None:
    """Return the reply once it is on disk, or None if the key is nobody's in this study.

    Without `want`, the annotator's holds stay as they are. `showing` is the pair on their screen.
    `has_examples` names the pairs whose examples they have, so that those are sent only once.
    """
    marked = list(filter(recording.is_pair_id, slips))
    not_wanted = set(filter(recording.is_pair_id, has_examples))

    def work() -> dict[str, Any] | None:
        now, receipt = timezone.now(), recording.Receipt()
        assignment.expire_holds(study_id, now)
        if (who := sql.annotator_state(study_id, key)) is None:
            return None
        answers = recording.well_formed(judgments, who.question, receipt)
        # Answers that come before consent are neither saved nor refused. They wait in the browser.
        if answers and not _awaits_consent(who):
            recording.record_answers(who, answers, receipt, now)
            who = sql.annotator_state(study_id, key) or who
        if marked and not _awaits_consent(who):
            recording.record_slips(who, marked, receipt, now)
            who = sql.annotator_state(study_id, key) or who
        reply = vars(receipt) | _next_work(who, want, not_wanted, now)
        if showing is not None and all(pair["id"] != showing for pair in reply["pairs"]):
            on_screen = sql.answered_pairs(who, [showing]).get(showing)
            if on_screen and on_screen.judgment:
                reply["already_judged"] = showing
        return reply

    reply = committed(study_id, work)
    if reply and reply["refused"]:
        _translate_reasons(study_id, reply["refused"])
    return reply


def _translate_reasons(study_id: int, refused: list[dict[str, Any]]) -> None:
    """Refusals are rare, so only they pay for reading the study's catalogue."""
    study = Study.objects.filter(pk=study_id).first() or Study()
    catalogue, values = catalogue_of(study), ", ".join(study.question.values)
    for refusal in refused:
        refusal["reason"] = catalogue.gettext(refusal["reason"], values=values)


def _awaits_consent(who: AnnotatorState) -> bool:
    return who.needs_consent and not who.revoked and not who.has_completed


def _blocking_state(who: AnnotatorState) -> str | None:
    """The state that keeps this annotator from getting pairs, if any does."""
    if _awaits_consent(who):
        return "consent"
    is_out = who.revoked or who.excluded or who.has_completed or who.comprehension == "failed"
    if is_out or who.study_state == "closed":
        return "finished"
    return "paused" if who.study_state == "paused" else None


def _next_work(
    who: AnnotatorState, want: int | None, examples_not_wanted: set[int], now: datetime
) -> dict[str, Any]:
    controls = sql.control_pairs(who)
    checks = [pair for pair in controls if pair.shown.role == "check"]
    practice = practice_of(who, controls)
    who = who._replace(comprehension=practice.comprehension)
    stopped = _blocking_state(who)
    if stopped or who.has_started or not want:
        sql.update_annotator(who.id, seen=now)
    else:
        sql.update_annotator(who.id, seen=now, started=now, holds_until=now + assignment.HOLD_TIME)
        who = who._replace(is_answering=True)

    first = practice.pairs[:want] if who.remaining and not stopped else []
    if stopped or practice.blocks_real_pairs:
        held = assignment.assign_pairs(who, checks, 0, now)
    elif want is None:
        held = sql.held_pairs(who.id)
    else:
        held = assignment.assign_pairs(who, checks, want - len(first), now)
    pairs = first + [{"id": pair.id, "head": pair.head, "tail": pair.tail} for pair in held]
    _add_examples(pairs, [*held, *(pair.shown for pair in controls)], examples_not_wanted)

    # Check pairs are counted like any others, since the numbers must not give them away.
    checks_done = sum(check.first_try is not None for check in checks)
    remaining = who.remaining + _checks_to_come(who, checks, checks_done, held)
    state = stopped or ("open" if pairs else "waiting" if remaining else "finished")
    has_no_work_left = state == "finished" or (state == "paused" and not who.remaining)
    ending = crowd.ending_of(who, now) if has_no_work_left else {}
    if ending:
        state = "finished"
    return {
        "pairs": pairs,
        "done": who.done + checks_done,
        "remaining": 0 if state == "finished" else remaining,
        "state": state,
        "guidelines": who.guidelines,
        **ending,
    }


def _add_examples(
    pairs: list[dict[str, Any]], stored: list[ShownPair], not_wanted: set[int]
) -> None:
    """Give each pair its words' parts of speech and sentences, if it has any."""
    with_examples = {pair.id for pair in stored if pair.has_examples}
    by_stored_id = {
        other_round_id(pair["id"]) if pair.get("second_try") else pair["id"]: pair
        for pair in pairs
        if pair["id"] not in not_wanted
    }
    for key, examples in sql.examples_of(list(with_examples & by_stored_id.keys())).items():
        if examples:
            by_stored_id[key]["examples"] = examples


def _checks_to_come(
    who: AnnotatorState, checks: list[ControlPair], done: int, held: list[ShownPair]
) -> int:
    if not (unmet := sum(check.first_try is None and not check.retired for check in checks)):
        return 0
    due = assignment.checks_due(who, who.done + who.remaining) - done
    return max(min(due, unmet), sum(pair.role == "check" for pair in held))
