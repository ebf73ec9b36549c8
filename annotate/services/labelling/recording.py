"""Storing the answers and slips that an exchange brings."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeGuard

from annotate.services.labelling import assignment, practice
from annotate.services.labelling.states import AnnotatorState, PairState, SentJudgment
from annotate.services.labelling.working_copy import WorkingCopy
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


def is_pair_id(value: Any) -> TypeGuard[int]:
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
    copy: WorkingCopy, who: AnnotatorState, answers: list[SentJudgment], receipt: Receipt
) -> None:
    """Store each answer that is the annotator's first to its pair, and within their quota."""
    stored_before, tried_again = who.answers, False
    for answer in answers:
        pair = copy.pairs.get(answer.pair)
        if pair is None:
            if not practice.record_second_try(copy, who, answer):
                receipt.refuse(answer.pair, N_("This pair is not in the study."))
                continue
            tried_again = True
        elif earlier := copy.judgment_of(who, pair.id):
            if (earlier.answer, earlier.ease, earlier.ms) != (
                answer.answer,
                answer.ease,
                answer.ms,
            ):
                receipt.repeated.append(answer.pair)
        elif pair.role != "sample" or not answer.answer or who.revoked:
            copy.add_judgment(who, answer)
        elif who.quota is None or who.done < who.quota:
            copy.add_judgment(who, answer)
            copy.update(who, done=who.done + 1)
            if _fills_a_place(copy, who, pair):
                copy.shift_missing(pair, -1)
        else:
            receipt.refuse(answer.pair, N_("Your quota of pairs was already met."))
            continue
        receipt.saved.append(answer.pair)

    if tried_again or who.answers > stored_before:
        is_back = not who.is_answering
        copy.update(who, holds_until=copy.now + assignment.HOLD_TIME)
        if is_back:
            assignment.reserve_again(copy, who)


def record_slips(
    copy: WorkingCopy, who: AnnotatorState, slips: list[int], receipt: Receipt
) -> None:
    """Mark judgments as slips. An annotator who has finished cannot void their earlier work.

    So a revoked annotator can mark nothing. In a closed study, only the answers that were under
    way can be marked: the annotator's last one, and those that came late.
    """
    if who.revoked:
        return
    for key in slips:
        if not (judgment := copy.judgment_of(who, key)):
            continue
        was_under_way = judgment.late or judgment.sequence == who.answers
        if not judgment.slipped and (who.study.state != "closed" or was_under_way):
            if _fills_a_place(copy, who, copy.pairs[key]):
                copy.shift_missing(copy.pairs[key], +1)
            copy.add_slip(who, key)
        if judgment.slipped:
            receipt.slipped.append(key)


def _fills_a_place(copy: WorkingCopy, who: AnnotatorState, pair: PairState) -> bool:
    """Whether the annotator's judgment of the pair counts towards its overlap."""
    judgment = copy.judgment_of(who, pair.id)
    if judgment is None or pair.role != "sample":
        return False
    return not is_void(
        skipped=not judgment.answer,
        slip=judgment.slipped,
        excluded=who.excluded,
        revoked=judgment.revoked,
    )
