"""The practice round, and the comprehension check that a study may make of it.

Practice comes before an annotator's first real answer, and never interrupts them afterwards. With
a pass mark, real pairs wait until the round is passed. Whoever fails gets the same pairs once
more, and whoever fails again gets no real pairs.
"""

from typing import Any, NamedTuple

from annotate.services.labelling.states import AnnotatorState, ControlPair, SentJudgment
from annotate.services.labelling.working_copy import WorkingCopy
from simcore.studies.questions import Question


class Practice(NamedTuple):
    pairs: list[dict[str, Any]]  # those still to answer, as the exchange sends them
    blocks_real_pairs: bool = False


def other_round_id(pair: int) -> int:
    """Turn a pair's id into its id in the second round, or back.

    To the page, and to a repeated request, a second try is thus simply another pair.
    """
    return pair ^ 1


def practice_of(copy: WorkingCopy, who: AnnotatorState) -> Practice:
    """Return where the annotator stands, and record the result of a round that has just ended."""
    study, controls = who.study, copy.controls_of(who).values()
    pairs = [pair for pair in controls if pair.shown.role == "practice" and not pair.retired]
    if who.done or who.comprehension or not pairs:
        return Practice([])
    first_round = [_sent(pair, study.question, 1) for pair in pairs if pair.first_try is None]
    if study.pass_mark is None or who.is_researcher:
        return Practice(first_round)
    if first_round:
        return Practice(first_round, blocks_real_pairs=True)

    passed = _meets_mark(study.question, study.pass_mark, pairs, [pair.first_try for pair in pairs])
    if not passed:
        second_round = [_sent(pair, study.question, 2) for pair in pairs if pair.second_try is None]
        if second_round:
            return Practice(second_round, blocks_real_pairs=True)
        tries = [pair.second_try for pair in pairs]
        passed = _meets_mark(study.question, study.pass_mark, pairs, tries)
    copy.update(who, comprehension="passed" if passed else "failed")
    return Practice([])


def _meets_mark(
    question: Question, pass_mark: int, pairs: list[ControlPair], tries: list[str | None]
) -> bool:
    """Whether enough of one round's answers are right. `pass_mark` is a percentage."""
    answered = zip(pairs, tries, strict=True)
    right = sum(given in question.right_answers(pair.answer) for pair, given in answered)
    return right >= pass_mark * len(pairs) / 100


def record_second_try(copy: WorkingCopy, who: AnnotatorState, answer: SentJudgment) -> bool:
    """Return whether the answer belongs to the second round. The first such answer is stored."""
    pair = copy.controls_of(who).get(other_round_id(answer.pair))
    if pair is None or pair.shown.role != "practice" or pair.first_try is None:
        return False
    if pair.second_try is None:
        copy.add_second_try(who, pair, answer.answer)
    return True


def _sent(pair: ControlPair, question: Question, round_number: int) -> dict[str, Any]:
    shown = pair.shown
    known: dict[str, Any] = {"sense": question.sense_of(pair.answer), "feedback": pair.feedback}
    if not question.is_sense:
        known |= {"answer": pair.answer, "right": question.right_answers(pair.answer)}
    sent = {"id": shown.id, "head": shown.head, "tail": shown.tail, "practice": known}
    if round_number == 2:
        return sent | {"id": other_round_id(shown.id), "second_try": True}
    return sent
