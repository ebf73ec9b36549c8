"""Who gets which pairs. They go to those who are answering.

- An annotator *holds* the next pairs, which wait in their browser.
- They count as *answering* for a minute after each answer, and after they first arrive. During
  that time their holds are *reserved*: nobody else is given those places.
- After that they keep their pairs, but reserve none. So a leaver or an idle tab holds nobody up
  for more than a minute. Their next answer reserves the pairs that are still free.
- Nobody keeps more than a fair share of the places left. If too few are free, pairs move from the
  far end of the longest queues, so that everyone has work while there are places for all. Someone
  who has only just answered is about to ask again, and hands their surplus over then.
"""

import math
import random
from collections import defaultdict
from datetime import datetime, timedelta

from annotate.services.labelling import exchange_sql as sql
from annotate.services.labelling.exchange_sql import AnnotatorState, ControlPair, ShownPair

HOLD_TIME = timedelta(minutes=1)
HANDOVER_TIME = timedelta(seconds=3)  # after an answer, in which no pair is taken from a queue
# An annotator draws at random from this many free pairs, those with the lowest ids. So each has
# an order of their own, and yet a large study completes some pairs early instead of all at the end.
WINDOW = 512
CHOICE = 8  # free pairs that are looked at for each one that is drawn


def expire_holds(study_id: int, now: datetime) -> None:
    """End the reservations of everyone who has stopped answering."""
    for annotator in sql.mark_idle_annotators(study_id, now):
        sql.set_reserved(annotator, False)


def reserve_again(who: AnnotatorState) -> None:
    """An annotator is back. They keep the pairs that others have not taken meanwhile."""
    sql.drop_holds(who.id, _taken(sql.held_pairs(who.id)))
    sql.set_reserved(who.id, True)


def _taken(unreserved: list[ShownPair]) -> list[int]:
    return [pair.id for pair in unreserved if pair.role == "sample" and not pair.is_free]


def checks_due(who: AnnotatorState, sampled: int) -> int:
    """Count the check pairs due so far: one at a random place in every `check_every` pairs."""
    stretch, within = divmod(sampled, who.check_every)
    secret_place = random.Random(f"{who.key} {stretch}").randrange(who.check_every)
    return stretch + 1 if within > secret_place else stretch


def assign_pairs(
    who: AnnotatorState, checks: list[ControlPair], want: int, now: datetime
) -> list[ShownPair]:
    """Give the annotator `want` pairs, as far as the overlap, the quota and fairness allow.

    Return all that they then hold, oldest first.
    """
    share = min(who.remaining, math.ceil(who.open_places / (sql.count_others_answering(who) + 1)))
    held = _without_surplus(who, sql.held_pairs(who.id), want, share)
    if (room := want - len(held)) <= 0:
        return held
    holding = sum(pair.role == "sample" for pair in held)
    drawn = _more_sampled(who, holding, min(share, holding + room), now)

    held_ids = {pair.id for pair in held}
    unmet = [
        check.shown
        for check in checks
        if check.first_try is None and not check.retired and check.shown.id not in held_ids
    ]
    sampled = who.done + holding
    checked = sum(check.first_try is not None for check in checks) + len(held) - holding
    fresh: list[ShownPair] = []
    while len(fresh) < room:
        if unmet and checked < checks_due(who, sampled):
            fresh.append(unmet.pop(random.randrange(len(unmet))))
            checked += 1
        elif drawn:
            fresh.append(drawn.pop())
            sampled += 1
        else:
            break
    sql.add_holds(who.id, [pair.id for pair in fresh], bool(who.is_answering))
    return held + fresh


def _without_surplus(
    who: AnnotatorState, held: list[ShownPair], want: int, share: int
) -> list[ShownPair]:
    """Drop the holds past `want` or their share, and unreserved ones that others have taken."""
    sampled = [pair.id for pair in held if pair.role == "sample"]
    surplus = {*sampled[share:], *(pair.id for pair in held[want:])}
    if not who.is_answering:
        surplus.update(_taken(held[1:]))  # The first is on their screen, and stays there.
    sql.drop_holds(who.id, list(surplus))
    return [pair for pair in held if pair.id not in surplus]


def _more_sampled(who: AnnotatorState, holding: int, most: int, now: datetime) -> list[ShownPair]:
    if most <= holding:
        return []
    chosen = _draw_free(who, most - holding)
    has = holding + len(chosen)
    # Looking through the others' queues costs more, so it waits until this one is half empty.
    if who.is_answering and 2 * has < most:
        holds = sql.holds_of_others(who, now + HOLD_TIME - HANDOVER_TIME)
        for holder, pairs in _spare_pairs(holds, has, most, chosen).items():
            sql.drop_holds(holder, pairs)
            chosen += pairs
    elif not has:
        # They need one pair to answer with. It also stays with its holder, who may get there first.
        holds = sql.holds_of_others(who, now + HOLD_TIME)
        chosen = [pair for pairs in _spare_pairs(holds, 0, 1, []).values() for pair in pairs]
    drawn = sql.shown_pairs(chosen)
    random.shuffle(drawn)
    return drawn


def _draw_free(who: AnnotatorState, number: int) -> list[int]:
    """Choose at random among the free pairs that follow a random place in the window."""
    if number <= 0 or (first := next(iter(sql.free_pairs(who, who.cursor, 1)), None)) is None:
        return []
    if first != who.cursor:
        sql.update_annotator(who.id, cursor=first)
    steps = random.randrange(min(WINDOW, who.open_pairs))
    start = sql.free_pair_after(who.study, first, steps) or first
    waits_elsewhere = sql.free_pairs(who, start, CHOICE * number)
    offered = random.sample(list(waits_elsewhere), len(waits_elsewhere))
    # Someone who has stopped answering may only be offline, so their pairs are taken last.
    return sorted(offered, key=waits_elsewhere.__getitem__)[:number]


def _spare_pairs(
    holds: list[tuple[int, int, bool]], has: int, most: int, chosen: list[int]
) -> dict[int, list[int]]:
    """Choose pairs from the ends of the longest queues, until they are no longer than this one.

    Return them by their holders. The first pair of a queue is on screen, and is never chosen.
    """
    lengths: dict[int, int] = defaultdict(int)
    movable: dict[int, list[int]] = defaultdict(list)
    for holder, pair, is_new in holds:
        if lengths[holder] and is_new:
            movable[holder].append(pair)
        lengths[holder] += 1
    spare: dict[int, list[int]] = defaultdict(list)
    met = set(chosen)
    while has < most and movable:
        holder = max(movable, key=lengths.__getitem__)
        if lengths[holder] <= has + 1:
            break
        if (pair := movable[holder].pop()) not in met:
            met.add(pair)
            spare[holder].append(pair)
            lengths[holder] -= 1
            has += 1
        if not movable[holder]:
            del movable[holder]
    return spare
