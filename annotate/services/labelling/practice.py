"""The practice round, and the comprehension check that a study may make of it.

Practice comes before an annotator's first real answer, and never interrupts them afterwards. With
a pass mark, real pairs wait until the round is passed. Whoever fails gets the same pairs once
more, and whoever fails again gets no real pairs.
"""

from typing import Any, NamedTuple

from annotate.services.labelling import exchange_sql as sql
from annotate.services.labelling.exchange_sql import AnnotatorState, ControlPair
from simcore.studies.questions import Question


class Practice(NamedTuple):
    pairs: list[dict[str, Any]]  # those still to answer, as the exchange sends them
    comprehension: str  # passed, failed, or empty if it is undecided or there is no check
    blocks_real_pairs: bool = False


def other_round_id(pair: int) -> int:
    """Turn a pair's id into its id in the second round, or back.

    To the page, and to a repeated request, a second try is thus simply another pair.
    """
    return pair ^ 1


def practice_of(who: AnnotatorState, controls: list[ControlPair]) -> Practice:
    """Return where the annotator stands, and record the result of a round that has just ended."""
    pairs = [pair for pair in controls if pair.shown.role == "practice" and not pair.retired]
    if who.done or who.comprehension or not pairs:
        return Practice([], who.comprehension)
    first_round = [_sent(pair, who.question, 1) for pair in pairs if pair.first_try is None]
    if who.pass_mark is None or who.is_researcher:
        return Practice(first_round, "")
    if first_round:
        return Practice(first_round, "", blocks_real_pairs=True)

    passed = _meets_mark(who.question, who.pass_mark, pairs, [pair.first_try for pair in pairs])
    if not passed:
        second_round = [_sent(pair, who.question, 2) for pair in pairs if pair.second_try is None]
        if second_round:
            return Practice(second_round, "", blocks_real_pairs=True)
        tries = [pair.second_try for pair in pairs]
        passed = _meets_mark(who.question, who.pass_mark, pairs, tries)
    result = "passed" if passed else "failed"
    sql.update_annotator(who.id, comprehension=result)
    return Practice([], result)


def _meets_mark(
    question: Question, pass_mark: int, pairs: list[ControlPair], tries: list[str | None]
) -> bool:
    """Whether enough of one round's answers are right. `pass_mark` is a percentage."""
    answered = zip(pairs, tries, strict=True)
    right = sum(given in question.right_answers(pair.answer) for pair, given in answered)
    return right >= pass_mark * len(pairs) / 100


def record_second_tries(who: AnnotatorState, answers: list[sql.SentJudgment]) -> list[int]:
    """Store those of the answers that belong to the second round, and return their ids."""
    by_pair = {other_round_id(answer.pair): answer.answer for answer in answers}
    found = sql.answered_pairs(who, list(by_pair))
    tried = [key for key, pair in found.items() if pair.role == "practice" and pair.judgment]
    sql.add_second_tries(who.id, {pair: by_pair[pair] for pair in tried})
    return list(map(other_round_id, tried))


def _sent(pair: ControlPair, question: Question, round_number: int) -> dict[str, Any]:
    shown = pair.shown
    known: dict[str, Any] = {"sense": question.sense_of(pair.answer), "feedback": pair.feedback}
    if not question.is_sense:
        known |= {"answer": pair.answer, "right": question.right_answers(pair.answer)}
    sent = {"id": shown.id, "head": shown.head, "tail": shown.tail, "practice": known}
    if round_number == 2:
        return sent | {"id": other_round_id(shown.id), "second_try": True}
    return sent
