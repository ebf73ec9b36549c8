"""The labelling page's one request: store answers, and hand out pairs. Repeating it is harmless."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from django.utils import timezone

from annotate.services.labelling import dealing, pool
from annotate.services.labelling.dealing import HOLD_TIME, Card, Hand, Seat, stamp
from annotate.services.labelling.together import committed
from annotate.services.sql import rows, run_each, slots
from simcore.terms import EASES, SENSES

_LARGEST = 2**31 - 1


class Answer(NamedTuple):
    pair: int
    sense: str
    ease: str
    ms: int | None
    guidelines: int | None


class _Target(NamedTuple):
    """A pair of the study, and what this annotator has said of it."""

    is_sampled: bool
    missing: int
    judgment: int | None
    slipped: bool


def study_id_of(name: str) -> int | None:
    found = rows("SELECT id FROM annotate_study WHERE name = %s", name)
    return found[0][0] if found else None


def exchange(
    *,
    study_id: int,
    key: str,
    judgments: Sequence[Any] = (),
    slips: Sequence[Any] = (),
    want: int | None = None,
) -> dict[str, Any] | None:
    """Return the reply once it is on disk, or None if the key is nobody's in this study.

    Without `want`, the annotator's holds stay as they are.
    """
    answers, refused = _checked(judgments)
    marked = [pair for pair in slips if _is_id(pair)]
    if reply := committed(study_id, lambda: _exchange(study_id, key, answers, marked, want)):
        saved = set(reply["saved"])
        strays = (answer.pair for answer in answers if answer.pair not in saved)
        reply["refused"] = refused + [_refusal(p, "This pair is not in the study.") for p in strays]
    return reply


def _exchange(
    study_id: int, key: str, answers: list[Answer], slips: list[int], want: int | None
) -> dict[str, Any] | None:
    now, seat = timezone.now(), dealing.seat_of(study_id, key)
    if seat is None:
        return None
    dealing.lapse_holds(study_id, now)
    saved, slipped = _record(seat, answers, now), _mark_slips(seat, slips, now)
    if saved or slipped:
        seat = dealing.seat_of(study_id, key) or seat
    run_each("UPDATE annotate_annotator SET seen = %s WHERE id = %s", [(stamp(now), seat.id)])
    hand, stop = dealing.hand_of(seat), _stop(seat)
    if stop or want is not None:
        dealing.deal(seat, hand, 0 if stop else want or 0, now)
    return {"saved": saved, "slipped": slipped, **_standing(seat, hand, stop)}


def _is_id(value: Any) -> bool:
    return type(value) is int and 0 <= value < 2**63


def _refusal(pair: Any, reason: str) -> dict[str, Any]:
    return {"pair": pair if type(pair) in (int, str) else None, "reason": reason}


def _checked(judgments: Sequence[Any]) -> tuple[list[Answer], list[dict[str, Any]]]:
    """Part the well-formed answers from the others. A bad time costs only the time."""

    def small(value: Any) -> int | None:
        return round(value) if type(value) in (int, float) and 0 <= value <= _LARGEST else None

    answers, refused = [], []
    for item in judgments:
        given = item if isinstance(item, dict) else {}
        pair, sense, ease = given.get("pair"), given.get("sense"), given.get("ease")
        if not _is_id(pair):
            refused.append(_refusal(pair, "A judgment needs the number of its pair."))
        elif sense not in SENSES or ease not in EASES:
            refused.append(_refusal(pair, "Sense must be good or bad, and Ease sure or unsure."))
        else:
            answers.append(
                Answer(
                    given["pair"],
                    sense,
                    ease,
                    small(given.get("ms")),
                    small(given.get("guidelines")),
                )
            )
    return answers, refused


def _targets(seat: Seat, pairs: Sequence[int]) -> dict[int, _Target]:
    if not pairs:
        return {}
    found = rows(
        "SELECT p.id, p.study_id, p.role = 'sample', p.missing, j.id, s.judgment_id IS NOT NULL"
        " FROM annotate_pair p"
        " LEFT JOIN annotate_judgment j ON j.pair_id = p.id AND j.annotator_id = %s"
        " LEFT JOIN annotate_slip s ON s.judgment_id = j.id"
        f" WHERE p.id IN ({slots(pairs)})",
        seat.id,
        *pairs,
    )
    return {pair: _Target(*rest) for pair, study, *rest in found if study == seat.study}


def _record(seat: Seat, answers: list[Answer], now: datetime) -> list[int]:
    """Store first answers, and return the pairs that now have this annotator's judgment."""
    targets = _targets(seat, [answer.pair for answer in answers])
    firsts: dict[int, Answer] = {}
    for answer in answers:
        if answer.pair in targets:
            firsts.setdefault(answer.pair, answer)
    new = [answer for pair, answer in firsts.items() if targets[pair].judgment is None]
    if not new:
        return list(firsts)
    late = seat.state != "open" or bool(seat.revoked)
    run_each(
        "INSERT INTO annotate_judgment"
        " (pair_id, sense, ease, ms, guidelines, sequence, annotator_id, late, time)"
        " VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s)",
        (
            (
                *a[:4],
                min(a.guidelines or seat.guidelines, seat.guidelines),
                place,
                seat.id,
                late,
                stamp(now),
            )
            for place, a in enumerate(new, seat.answers + 1)
        ),
    )
    pool.drop_holds(
        f"annotator_id = %s AND pair_id IN ({slots(new)})", seat.id, *(a.pair for a in new)
    )
    missing = {a.pair: targets[a.pair].missing for a in new if targets[a.pair].is_sampled}
    run_each(
        "UPDATE annotate_annotator SET answers = answers + %s, done = done + %s,"
        " done_open = done_open + %s, holds_until = %s WHERE id = %s",
        [
            (
                len(new),
                len(missing),
                sum(n > 0 for n in missing.values()),
                stamp(now + HOLD_TIME),
                seat.id,
            )
        ],
    )
    if not seat.excluded:
        pool.shift(seat.study, missing, -1)
    return list(firsts)


def _mark_slips(seat: Seat, pairs: list[int], now: datetime) -> list[int]:
    judged = {pair: target for pair, target in _targets(seat, pairs).items() if target.judgment}
    new = {pair: target for pair, target in judged.items() if not target.slipped}
    run_each(
        "INSERT INTO annotate_slip (judgment_id, created) VALUES (%s, %s)",
        ((target.judgment, stamp(now)) for target in new.values()),
    )
    if not seat.excluded:
        pool.shift(seat.study, {pair: t.missing for pair, t in new.items() if t.is_sampled}, +1)
    return list(judged)


def _stop(seat: Seat) -> str | None:
    """The state that keeps this annotator from getting pairs, if any does."""
    if seat.state == "closed" or seat.revoked or seat.excluded:
        return "finished"
    return "paused" if seat.state == "paused" or not seat.has_consented else None


def _standing(seat: Seat, hand: Hand, stop: str | None) -> dict[str, Any]:
    """Check pairs count like any others, since the numbers must not give them away."""
    checks = (
        dealing.checks_due(seat, seat.done + seat.remaining) - hand.checks_done
        if hand.checks
        else 0
    )
    checks = max(min(checks, len(hand.checks)), hand.holding("check"))
    remaining = 0 if stop == "finished" else seat.remaining + checks
    state = stop or ("open" if hand.held else "waiting" if remaining else "finished")
    reply = {
        "pairs": [_shown(card) for card in hand.held],
        "done": seat.done + hand.checks_done,
        "remaining": remaining,
        "state": state,
        "guidelines": seat.guidelines,
    }
    earned = state == "finished" and seat.done and not seat.revoked
    if earned and (seat.completion_code or seat.completion_url):
        reply["completion"] = {"code": seat.completion_code, "url": seat.completion_url}
    return reply


def _shown(card: Card) -> dict[str, Any]:
    shown: dict[str, Any] = {"id": card.id, "head": card.head, "tail": card.tail}
    if card.role == "practice":
        shown["practice"] = {"sense": card.sense, "feedback": card.feedback}
    return shown
