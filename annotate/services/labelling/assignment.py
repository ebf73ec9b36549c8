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
from datetime import timedelta

from annotate.services.labelling.drawing import Drawing
from annotate.services.labelling.states import AnnotatorState, ControlPair, OthersHold, PairState
from annotate.services.labelling.working_copy import WorkingCopy

HOLD_TIME = timedelta(minutes=1)
HANDOVER_TIME = timedelta(seconds=3)  # after an answer, in which no pair is taken from a queue


def reserve_again(copy: WorkingCopy, who: AnnotatorState) -> None:
    """An annotator is back. They keep the pairs that others have not taken meanwhile."""
    for pair in copy.queue_of(who):
        copy.drop_hold(who.id, pair)
        if not _is_taken(pair):
            copy.add_hold(who, pair)


def _is_taken(unreserved: PairState) -> bool:
    return unreserved.role == "sample" and not unreserved.is_free


def checks_due(who: AnnotatorState, sampled: int) -> int:
    """Count the check pairs due so far: one at a random place in every `check_every` pairs."""
    stretch, within = divmod(sampled, who.study.check_every)
    secret_place = random.Random(f"{who.key} {stretch}").randrange(who.study.check_every)
    return stretch + 1 if within > secret_place else stretch


def assign_pairs(
    copy: WorkingCopy, drawing: Drawing, who: AnnotatorState, checks: list[ControlPair], want: int
) -> None:
    """Make the queue `want` pairs long, as far as the overlap, the quota and fairness allow."""
    share = min(who.remaining, math.ceil(who.study.open_places / (who.others_answering + 1)))
    _drop_surplus(copy, who, want, share)
    held = copy.queue_of(who)
    if (room := want - len(held)) <= 0:
        return
    holding = sum(pair.role == "sample" for pair in held)
    drawn = _more_sampled(copy, drawing, who, holding, min(share, holding + room))

    unmet = [
        check.shown
        for check in checks
        if check.first_try is None and not check.retired and check.shown not in held
    ]
    sampled = who.done + holding
    checked = sum(check.first_try is not None for check in checks) + len(held) - holding
    for _ in range(room):
        if unmet and checked < checks_due(who, sampled):
            copy.add_hold(who, unmet.pop(random.randrange(len(unmet))))
            checked += 1
        elif drawn:
            copy.add_hold(who, drawn.pop())
            sampled += 1


def _drop_surplus(copy: WorkingCopy, who: AnnotatorState, want: int, share: int) -> None:
    """Drop the holds past `want` or their share, and unreserved ones that others have taken."""
    held = copy.queue_of(who)
    surplus = [pair for pair in held if pair.role == "sample"][share:] + held[want:]
    if not who.is_answering:
        surplus += filter(_is_taken, held[1:])  # The first is on their screen, and stays there.
    for pair in surplus:
        copy.drop_hold(who.id, pair)


def _more_sampled(
    copy: WorkingCopy, drawing: Drawing, who: AnnotatorState, holding: int, most: int
) -> list[PairState]:
    if most <= holding:
        return []
    chosen = drawing.draw(who, most - holding)
    has = holding + len(chosen)
    # Looking through the others' queues costs more, so it waits until this one is half empty.
    if who.is_answering and 2 * has < most:
        holds = copy.holds_of_others(who, copy.now + HOLD_TIME - HANDOVER_TIME)
        for hold in _spare_holds(holds, has, most, chosen):
            copy.drop_hold(hold.holder, hold.pair)
            chosen.append(hold.pair)
    elif not has:
        # They need one pair to answer with. It also stays with its holder, who may get there first.
        holds = copy.holds_of_others(who, copy.now + HOLD_TIME)
        chosen = [hold.pair for hold in _spare_holds(holds, 0, 1, [])]
    random.shuffle(chosen)
    return chosen


def _spare_holds(
    holds: list[OthersHold], has: int, most: int, chosen: list[PairState]
) -> list[OthersHold]:
    """Choose holds from the ends of the longest queues, until they are no longer than this one.

    The first pair of a queue is on screen, and is never chosen.
    """
    lengths: dict[int, int] = defaultdict(int)
    movable: dict[int, list[OthersHold]] = defaultdict(list)
    for hold in holds:
        if lengths[hold.holder] and hold.is_new:
            movable[hold.holder].append(hold)
        lengths[hold.holder] += 1
    spare = []
    met = set(chosen)
    while has < most and movable:
        holder = max(movable, key=lengths.__getitem__)
        if lengths[holder] <= has + 1:
            break
        if (hold := movable[holder].pop()).pair not in met:
            met.add(hold.pair)
            spare.append(hold)
            lengths[holder] -= 1
            has += 1
        if not movable[holder]:
            del movable[holder]
    return spare
