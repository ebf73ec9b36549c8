"""Storing the answers and slips that an exchange brings."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from annotate.services.labelling import assignment, practice
from annotate.services.labelling import exchange_sql as sql
from annotate.services.labelling.exchange_sql import AnnotatorState, SentJudgment
from simcore.studies.questions import N_, Question
from simcore.studies.validity import is_void
from simcore.terms import EASES

_LARGEST = 2**31 - 1


@dataclass
class Receipt:
    """What became of a request's answers, by the ids of their pairs."""

    saved: list[int] = field(default_factory=list)
    repeated: list[int] = field(default_factory=list)  # An earlier, different answer stands.
    refused: list[dict[str, Any]] = field(default_factory=list)
    slipped: list[int] = field(default_factory=list)

    def refuse(self, pair: Any, reason: str) -> None:
        self.refused.append({"pair": pair if type(pair) in (int, str) else None, "reason": reason})


def is_pair_id(value: Any) -> bool:
    return type(value) is int and 0 <= value < 2**63


def well_formed(
    judgments: Sequence[Any], question: Question, receipt: Receipt
) -> list[SentJudgment]:
    """Return the first well-formed answer to each pair, and refuse the malformed ones.

    An answer with an impossible time is kept, without the time.
    """

    def valid_number(value: Any) -> int | None:
        return round(value) if type(value) in (int, float) and 0 <= value <= _LARGEST else None

    answers: dict[int, SentJudgment] = {}
    for item in judgments:
        given: dict[str, Any] = item if isinstance(item, dict) else {}
        pair: Any = given.get("pair")
        if not is_pair_id(pair):
            receipt.refuse(pair, N_("A judgment needs the number of its pair."))
        elif said := _answer_and_ease(given, question):
            notes = valid_number(given.get("ms")), valid_number(given.get("guidelines"))
            answers.setdefault(pair, SentJudgment(pair, *said, *notes))
        elif question.ease:
            receipt.refuse(pair, N_("The answer must be one of {values}, and Ease sure or unsure."))
        else:
            receipt.refuse(pair, N_("The answer must be one of {values}."))
    return list(answers.values())


def _answer_and_ease(given: dict[str, Any], question: Question) -> tuple[str, str] | None:
    """Both are empty for a skip. The Sense question's answer may be sent as `sense`."""
    if given.get("skip") is True:
        return "", ""
    answer = given.get("answer", given.get("sense") if question.is_sense else None)
    answer = str(answer) if type(answer) is int else answer
    if answer not in question.values:
        return None
    if not question.ease:
        return answer, ""
    return (answer, given["ease"]) if given.get("ease") in EASES else None


def record_answers(
    who: AnnotatorState, answers: list[SentJudgment], receipt: Receipt, now: datetime
) -> None:
    """Store each answer that is the annotator's first to its pair, and within their quota."""
    pairs = sql.answered_pairs(who, [answer.pair for answer in answers])
    second_tries = practice.record_second_tries(who, [a for a in answers if a.pair not in pairs])
    new: list[SentJudgment] = []
    missing: dict[int, int] = {}  # for the new answers to sampled pairs, apart from skips
    for answer in answers:
        pair = pairs.get(answer.pair)
        if pair is None:
            if answer.pair not in second_tries:
                receipt.refuse(answer.pair, N_("This pair is not in the study."))
                continue
        elif pair.judgment:
            if (pair.answer, pair.ease, pair.ms) != (answer.answer, answer.ease, answer.ms):
                receipt.repeated.append(answer.pair)
        elif pair.role != "sample" or not answer.answer:
            new.append(answer)
        elif who.quota is None or who.revoked or who.done + len(missing) < who.quota:
            new.append(answer)
            missing[answer.pair] = pair.missing
        else:
            receipt.refuse(answer.pair, N_("Your quota of pairs was already met."))
            continue
        receipt.saved.append(answer.pair)
    if not new and not second_tries:
        return

    sql.add_judgments(who, new, now)
    sql.drop_holds(who.id, [answer.pair for answer in new])
    sql.update_annotator(
        who.id,
        answers=who.answers + len(new),
        done=who.done if who.revoked else who.done + len(missing),
        done_open=who.done_open + sum(pairs[answer.pair].missing > 0 for answer in new),
        holds_until=now + assignment.HOLD_TIME,
    )
    if not is_void(skipped=False, slip=False, excluded=who.excluded, revoked=who.revoked):
        sql.shift_totals(who.study, missing, -1)
    if not who.is_answering:
        assignment.reserve_again(who)


def record_slips(who: AnnotatorState, slips: list[int], receipt: Receipt, now: datetime) -> None:
    """Mark judgments as slips. An annotator who has finished cannot void their earlier work.

    So a revoked annotator can mark nothing. In a closed study, only the answers that were under
    way can be marked: the annotator's last one, and those that came late.
    """
    if who.revoked:
        return
    new = {}
    for key, pair in sql.answered_pairs(who, slips).items():
        was_under_way = pair.late or pair.sequence == who.answers
        if pair.slipped:
            receipt.slipped.append(key)
        elif pair.judgment and (who.study_state != "closed" or was_under_way):
            receipt.slipped.append(key)
            new[key] = pair
    sql.add_slips((pair.judgment for pair in new.values()), now)
    counted_before = {
        key: pair.missing
        for key, pair in new.items()
        if pair.role == "sample"
        and not is_void(
            skipped=not pair.answer, slip=False, excluded=who.excluded, revoked=pair.revoked
        )
    }
    sql.shift_totals(who.study, counted_before, +1)
