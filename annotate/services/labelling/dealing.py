"""Which pairs an annotator holds next."""

import random
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db import connection

from annotate.services.labelling import pool
from annotate.services.sql import rows, run_each, slots

HOLD_TIME = timedelta(minutes=10)
# An annotator draws at random from the next so many free pairs. So each has an order of their
# own, and yet a large study completes pairs from the start instead of all at its end.
WINDOW = 512
CHOICE = 8  # pairs looked at for each that is drawn
_FREE = """
    SELECT id FROM annotate_pair p WHERE study_id = %s AND missing > held AND id {} %s
    AND NOT EXISTS (SELECT 1 FROM annotate_judgment WHERE pair_id = p.id AND annotator_id = %s)
    AND NOT EXISTS (SELECT 1 FROM annotate_hold WHERE pair_id = p.id AND annotator_id = %s)
    ORDER BY id LIMIT %s
"""


class Seat(NamedTuple):
    """An annotator and their study, as an exchange needs them."""

    id: int
    key: str
    quota: int | None
    revoked: bool
    excluded: bool
    has_consented: bool
    cursor: int
    answers: int
    done: int
    done_open: int
    study: int
    state: str
    open_pairs: int
    open_places: int
    check_every: int
    guidelines: int
    completion_code: str
    completion_url: str

    @property
    def remaining(self) -> int:
        """The sampled pairs that this annotator could still judge."""
        unjudged = self.open_pairs - self.done_open
        return unjudged if self.quota is None else max(0, min(unjudged, self.quota - self.done))


def seat_of(study_id: int, key: str) -> Seat | None:
    found = rows(
        "SELECT a.id, a.key, a.quota, a.revoked, a.excluded,"
        " s.consent = '' OR a.consented IS NOT NULL,"
        " a.cursor, a.answers, a.done, a.done_open, s.id, s.state, s.open_pairs, s.open_places,"
        " s.check_every, s.guidelines_version, s.completion_code, s.completion_url"
        " FROM annotate_annotator a JOIN annotate_study s ON s.id = a.study_id"
        " WHERE a.key = %s AND s.id = %s",
        key,
        study_id,
    )
    return Seat(*found[0]) if found else None


class Card(NamedTuple):
    id: int
    head: str
    tail: str
    role: str
    sense: str
    feedback: str


_CARD = "p.id, p.head, p.tail, p.role, p.given_sense, p.feedback"


@dataclass
class Hand:
    """What an annotator holds, oldest first, and how far they are with the known pairs."""

    held: list[Card]
    practice: list[Card] = field(default_factory=list)  # unjudged
    checks: list[Card] = field(default_factory=list)  # unjudged
    checks_done: int = 0

    def holding(self, role: str) -> int:
        return [card.role for card in self.held].count(role)


def stamp(moment: datetime) -> Any:
    return connection.ops.adapt_datetimefield_value(moment)


def lapse_holds(study_id: int, now: datetime) -> None:
    idle = rows(
        "UPDATE annotate_annotator SET holds_until = NULL"
        " WHERE study_id = %s AND holds_until < %s RETURNING id",
        study_id,
        stamp(now),
    )
    for (annotator,) in idle:
        pool.drop_holds("annotator_id = %s", annotator)


def hand_of(seat: Seat) -> Hand:
    held = rows(
        f"SELECT {_CARD} FROM annotate_hold h JOIN annotate_pair p ON p.id = h.pair_id"
        " WHERE h.annotator_id = %s ORDER BY h.id",
        seat.id,
    )
    hand = Hand(list(map(Card._make, held)))
    # A range of roles, since for a list PostgreSQL would walk the index through the whole sample.
    known = rows(
        f"SELECT {_CARD},"
        " EXISTS (SELECT 1 FROM annotate_judgment WHERE pair_id = p.id AND annotator_id = %s)"
        " FROM annotate_pair p WHERE p.study_id = %s AND p.role BETWEEN 'check' AND 'practice'"
        " ORDER BY p.role, p.serial",
        seat.id,
        seat.study,
    )
    for *columns, judged in known:
        card = Card(*columns)
        if card.role == "check":
            hand.checks_done += judged
        # Practice is for the start: pairs added to it later do not interrupt anyone.
        if not judged and (card.role == "check" or not seat.done):
            (hand.checks if card.role == "check" else hand.practice).append(card)
    return hand


def checks_due(seat: Seat, sampled: int) -> int:
    """How many check pairs go with so many sampled ones: one at a secret place in every stretch."""
    stretch, within = divmod(sampled, seat.check_every)
    return stretch + (within > random.Random(f"{seat.key} {stretch}").randrange(seat.check_every))


def deal(seat: Seat, hand: Hand, want: int, now: datetime) -> None:
    """Bring the hand to `want` pairs, as far as the overlap, the quota and fairness allow."""
    if surplus := [card.id for card in hand.held[want:]]:
        pool.drop_holds(f"annotator_id = %s AND pair_id IN ({slots(surplus)})", seat.id, *surplus)
        del hand.held[want:]
    if (room := want - len(hand.held)) <= 0:
        return
    in_hand = {card.id for card in hand.held}
    fresh = [card for card in hand.practice if card.id not in in_hand and seat.remaining][:room]
    allowed = min(seat.remaining, _fair_share(seat, now)) - hand.holding("sample")
    drawn = _draw(seat, min(room - len(fresh), allowed))
    checks = [card for card in hand.checks if card.id not in in_hand]
    sampled, checked = seat.done + hand.holding("sample"), hand.checks_done + hand.holding("check")
    while len(fresh) < room:
        if checks and checked < checks_due(seat, sampled):
            fresh.append(checks.pop(random.randrange(len(checks))))
            checked += 1
        elif drawn:
            fresh.append(drawn.pop())
            sampled += 1
        else:
            break
    pool.add_holds(seat.id, [card.id for card in fresh])
    if fresh and not hand.held:
        renew = "UPDATE annotate_annotator SET holds_until = %s WHERE id = %s"
        run_each(renew, [(stamp(now + HOLD_TIME), seat.id)])
    hand.held += fresh


def _fair_share(seat: Seat, now: datetime) -> int:
    """What is left, divided among those who are at work and could take some of it."""
    ((others,),) = rows(
        "SELECT COUNT(*) FROM annotate_annotator WHERE study_id = %s AND seen > %s AND id <> %s"
        " AND done_open < %s AND (quota IS NULL OR done < quota) AND NOT revoked AND NOT excluded",
        seat.study,
        stamp(now - HOLD_TIME),
        seat.id,
        seat.open_pairs,
    )
    return -(-seat.open_places // (others + 1))


def _draw(seat: Seat, number: int) -> list[Card]:
    """Choose at random among the free pairs that follow a random place in the window."""
    if number <= 0:
        return []

    def free(side: str, start: int, most: int) -> list[int]:
        found = rows(_FREE.format(side), seat.study, start, seat.id, seat.id, most)
        return [pair for (pair,) in found]

    if not (first := free(">=", seat.cursor, 1) or free("<", seat.cursor, 1)):
        return []
    if first[0] != seat.cursor:
        run_each("UPDATE annotate_annotator SET cursor = %s WHERE id = %s", [(first[0], seat.id)])
    place = rows(
        "SELECT id FROM annotate_pair WHERE study_id = %s AND missing > held AND id >= %s"
        " ORDER BY id LIMIT 1 OFFSET %s",
        *(seat.study, first[0], random.randrange(min(WINDOW, seat.open_pairs))),
    )
    start, most = (place[0] if place else first)[0], CHOICE * number
    offered = free(">=", start, most)
    if len(offered) < most:
        offered += free("<", start, most - len(offered))
    chosen = random.sample(offered, min(number, len(offered)))
    cards = rows(f"SELECT {_CARD} FROM annotate_pair p WHERE p.id IN ({slots(chosen)})", *chosen)
    random.shuffle(cards)
    return list(map(Card._make, cards))
