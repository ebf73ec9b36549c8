"""Every statement of the exchange, in plain SQL, because the ORM takes several times as long.

Each one reads or writes a few rows through an index, so that an exchange costs the same in a
study of any size. All but `find_study` must run while the study is locked.
"""

import json
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from django.db import connection

from annotate.services.sql import rows, run, run_each, slots
from simcore.studies.questions import Question, stored_question


def _time(moment: datetime) -> Any:
    return connection.ops.adapt_datetimefield_value(moment)


# Annotators


@lru_cache(maxsize=100)
def _question(text: str) -> Question:
    return stored_question(json.loads(text))


class AnnotatorState(NamedTuple):
    """The columns of an annotator and of their study that an exchange needs."""

    id: int
    key: str
    quota: int | None
    revoked: bool
    excluded: bool
    from_crowd: bool
    is_researcher: bool
    needs_consent: bool
    has_started: bool
    is_answering: bool
    has_completed: bool
    earned_code: str
    comprehension: str
    cursor: int
    answers: int
    done: int
    done_open: int
    study: int
    study_state: str
    open_pairs: int
    open_places: int
    check_every: int
    guidelines: int
    pass_mark: int | None
    completion_code: str
    completion_url: str
    screened_out_code: str
    question_json: str

    @property
    def question(self) -> Question:
        return _question(self.question_json)

    @property
    def remaining(self) -> int:
        """The number of sampled pairs that this annotator could still judge."""
        unjudged = self.open_pairs - self.done_open
        return unjudged if self.quota is None else max(0, min(unjudged, self.quota - self.done))


def find_study(name: str) -> int | None:
    found = rows("SELECT id FROM annotate_study WHERE name = %s", name)
    return found[0][0] if found else None


def find_researcher(key: str) -> int | None:
    """Return the id of the account that this key belongs to, if it is a researcher's own."""
    found = rows("SELECT researcher_id FROM annotate_annotator WHERE key = %s", key)
    return found[0][0] if found else None


def annotator_state(study_id: int, key: str) -> AnnotatorState | None:
    found = rows(
        "SELECT a.id, a.key, a.quota, a.revoked, a.excluded, a.from_crowd,"
        " a.researcher_id IS NOT NULL, s.consent <> '' AND a.consented IS NULL,"
        " a.started IS NOT NULL, a.holds_until IS NOT NULL, a.completed IS NOT NULL,"
        " a.earned_code, a.comprehension, a.cursor, a.answers, a.done, a.done_open,"
        " s.id, s.state, s.open_pairs, s.open_places, s.check_every, s.guidelines_version,"
        " s.pass_mark, s.completion_code, s.completion_url, s.screened_out_code,"
        " CAST(s.question_data AS TEXT)"
        " FROM annotate_annotator a JOIN annotate_study s ON s.id = a.study_id"
        " WHERE a.key = %s AND s.id = %s",
        key,
        study_id,
    )
    return AnnotatorState(*found[0]) if found else None


def update_annotator(annotator_id: int, **values: Any) -> None:
    columns = ", ".join(f"{name} = %s" for name in values)
    given = (_time(value) if isinstance(value, datetime) else value for value in values.values())
    run(f"UPDATE annotate_annotator SET {columns} WHERE id = %s", *given, annotator_id)


def count_others_answering(who: AnnotatorState) -> int:
    """Count the other annotators who are answering, and could take some of the pairs left."""
    ((others,),) = rows(
        "SELECT COUNT(*) FROM annotate_annotator WHERE study_id = %s AND holds_until IS NOT NULL"
        " AND id <> %s AND done_open < %s AND (quota IS NULL OR done < quota)"
        " AND NOT revoked AND NOT excluded",
        who.study,
        who.id,
        who.open_pairs,
    )
    return others


# Judgments


class SentJudgment(NamedTuple):
    pair: int
    answer: str
    ease: str
    ms: int | None
    guidelines: int | None


class AnsweredPair(NamedTuple):
    """A pair that a request names, with the annotator's stored judgment of it if there is one."""

    role: str
    missing: int
    judgment: int | None
    answer: str | None
    ease: str | None
    ms: int | None
    sequence: int | None
    late: bool | None
    revoked: bool | None
    slipped: bool


def answered_pairs(who: AnnotatorState, pairs: Sequence[int]) -> dict[int, AnsweredPair]:
    """Look up these pairs, and leave out those that are not in the annotator's study."""
    if not pairs:
        return {}
    found = rows(
        "SELECT p.id, p.study_id, p.role, p.missing,"
        " j.id, j.answer, j.ease, j.ms, j.sequence, j.late, j.revoked, s.judgment_id IS NOT NULL"
        " FROM annotate_pair p"
        " LEFT JOIN annotate_judgment j ON j.pair_id = p.id AND j.annotator_id = %s"
        " LEFT JOIN annotate_slip s ON s.judgment_id = j.id"
        f" WHERE p.id IN ({slots(pairs)})",
        who.id,
        *pairs,
    )
    return {pair: AnsweredPair(*rest) for pair, study, *rest in found if study == who.study}


def add_judgments(who: AnnotatorState, answers: Sequence[SentJudgment], now: datetime) -> None:
    revoked = bool(who.revoked)
    late = revoked or who.study_state != "open"
    run_each(
        "INSERT INTO annotate_judgment"
        " (pair_id, answer, ease, ms, guidelines, sequence, annotator_id, late, revoked, time)"
        " VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s, %s)",
        (
            (
                *(sent.pair, sent.answer, sent.ease, sent.ms),
                min(sent.guidelines or who.guidelines, who.guidelines),
                *(sequence, who.id, late, revoked, _time(now)),
            )
            for sequence, sent in enumerate(answers, who.answers + 1)
        ),
    )


def add_second_tries(annotator_id: int, answers: dict[int, str]) -> None:
    run_each(
        "INSERT INTO annotate_secondtry (annotator_id, pair_id, answer) VALUES (%s, %s, %s)"
        " ON CONFLICT DO NOTHING",
        ((annotator_id, pair, answer) for pair, answer in answers.items()),
    )


def add_slips(judgments: Iterable[int | None], now: datetime) -> None:
    run_each(
        "INSERT INTO annotate_slip (judgment_id, created) VALUES (%s, %s)",
        ((judgment, _time(now)) for judgment in judgments),
    )


def shift_totals(study_id: int, missing: dict[int, int], change: int) -> None:
    """Update the running totals after some pairs gained a judgment (-1) or lost one (+1).

    `missing` gives, for each of those pairs, how many judgments it lacked before.
    """
    if not missing:
        return
    run_each(
        "UPDATE annotate_pair SET missing = missing + %s WHERE id = %s",
        ((change, pair) for pair in missing),
    )
    filled_or_reopened = [pair for pair, n in missing.items() if (n > 0) != (n + change > 0)]
    run_each(
        "UPDATE annotate_annotator SET done_open = done_open + %s"
        " WHERE id IN (SELECT annotator_id FROM annotate_judgment WHERE pair_id = %s)",
        ((change, pair) for pair in filled_or_reopened),
    )
    if filled_or_reopened and change < 0:
        drop_holds_on(filled_or_reopened)
    places = sum(max(n + change, 0) - max(n, 0) for n in missing.values())
    run(
        "UPDATE annotate_study SET open_pairs = open_pairs + %s, open_places = open_places + %s"
        " WHERE id = %s",
        *(change * len(filled_or_reopened), places, study_id),
    )


# Pairs to show


class ShownPair(NamedTuple):
    id: int
    head: str
    tail: str
    role: str
    is_free: bool  # whether it has a place that nobody has filled or reserved
    has_examples: bool


_SHOWN = "p.id, p.head, p.tail, p.role, p.missing > p.held, p.examples IS NOT NULL"


class ControlPair(NamedTuple):
    """A practice or check pair, with its known answer and the annotator's answers to it."""

    shown: ShownPair
    answer: str
    feedback: str
    retired: bool
    first_try: str | None
    second_try: str | None


def shown_pairs(pairs: Sequence[int]) -> list[ShownPair]:
    if not pairs:
        return []
    found = rows(f"SELECT {_SHOWN} FROM annotate_pair p WHERE p.id IN ({slots(pairs)})", *pairs)
    return list(map(ShownPair._make, found))


def examples_of(pairs: Sequence[int]) -> dict[int, Any]:
    if not pairs:
        return {}
    found = rows(
        f"SELECT id, CAST(examples AS TEXT) FROM annotate_pair WHERE id IN ({slots(pairs)})", *pairs
    )
    return {pair: json.loads(text) for pair, text in found}


def held_pairs(annotator_id: int) -> list[ShownPair]:
    found = rows(
        f"SELECT {_SHOWN} FROM annotate_hold h JOIN annotate_pair p ON p.id = h.pair_id"
        " WHERE h.annotator_id = %s ORDER BY h.id",
        annotator_id,
    )
    return list(map(ShownPair._make, found))


def control_pairs(who: AnnotatorState) -> list[ControlPair]:
    # The roles are given as a range. With a list, PostgreSQL would scan all the study's pairs.
    found = rows(
        f"SELECT {_SHOWN}, p.given_answer, p.feedback, p.retired,"
        " (SELECT answer FROM annotate_judgment WHERE pair_id = p.id AND annotator_id = %s),"
        " (SELECT answer FROM annotate_secondtry WHERE pair_id = p.id AND annotator_id = %s)"
        " FROM annotate_pair p WHERE p.study_id = %s AND p.role BETWEEN 'check' AND 'practice'"
        " ORDER BY p.role, p.serial",
        *(who.id, who.id, who.study),
    )
    return [ControlPair(ShownPair(*row[:6]), *row[6:]) for row in found]


_IS_NEW_TO_THEM = (
    "NOT EXISTS (SELECT 1 FROM annotate_judgment WHERE pair_id = p.id AND annotator_id = %s)"
    " AND NOT EXISTS (SELECT 1 FROM annotate_hold WHERE pair_id = p.id AND annotator_id = %s)"
)


def free_pairs(who: AnnotatorState, start: int, most: int) -> dict[int, bool]:
    """Return free pairs that the annotator has not met, in the order of ids from `start` around.

    Each comes with whether it waits in the browser of someone who has stopped answering.
    """
    found: dict[int, bool] = {}
    for side in (">=", "<"):
        if len(found) < most:
            found |= rows(
                "SELECT id,"
                " EXISTS (SELECT 1 FROM annotate_hold WHERE pair_id = p.id AND NOT reserved)"
                f" FROM annotate_pair p WHERE study_id = %s AND missing > held AND id {side} %s"
                f" AND {_IS_NEW_TO_THEM} ORDER BY id LIMIT %s",
                *(who.study, start, who.id, who.id, most - len(found)),
            )
    return found


def free_pair_after(study_id: int, start: int, steps: int) -> int | None:
    found = rows(
        "SELECT id FROM annotate_pair WHERE study_id = %s AND missing > held AND id >= %s"
        " ORDER BY id LIMIT 1 OFFSET %s",
        *(study_id, start, steps),
    )
    return found[0][0] if found else None


# Holds


def holds_of_others(who: AnnotatorState, until: datetime) -> list[tuple[int, int, bool]]:
    """Return the sampled pairs that others have reserved, oldest first.

    Each row has the holder, the pair, and whether the pair is new to this annotator. Holders
    whose latest answer reserved their pairs past `until` are left out.
    """
    return rows(
        f"SELECT a.id, p.id, {_IS_NEW_TO_THEM} FROM annotate_annotator a"
        " JOIN annotate_hold h ON h.annotator_id = a.id JOIN annotate_pair p ON p.id = h.pair_id"
        " WHERE a.study_id = %s AND a.holds_until IS NOT NULL AND a.id <> %s AND p.wanted > 0"
        " AND (a.answers = 0 OR a.holds_until <= %s) ORDER BY h.id",
        *(who.id, who.id, who.study, who.id, _time(until)),
    )


def add_holds(annotator_id: int, pairs: Sequence[int], reserved: bool) -> None:
    run_each(
        "INSERT INTO annotate_hold (annotator_id, pair_id, reserved) VALUES (%s, %s, %s)",
        ((annotator_id, pair, reserved) for pair in pairs),
    )
    if reserved:
        _shift_held(pairs, +1)


def set_reserved(annotator_id: int, reserved: bool) -> None:
    changed = rows(
        "UPDATE annotate_hold SET reserved = %s WHERE annotator_id = %s AND reserved <> %s"
        " RETURNING pair_id",
        *(reserved, annotator_id, reserved),
    )
    _shift_held((pair for (pair,) in changed), +1 if reserved else -1)


def mark_idle_annotators(study_id: int, now: datetime) -> list[int]:
    """Mark the annotators whose time has run out as not answering, and return their ids."""
    found = rows(
        "UPDATE annotate_annotator SET holds_until = NULL"
        " WHERE study_id = %s AND holds_until < %s RETURNING id",
        *(study_id, _time(now)),
    )
    return [annotator for (annotator,) in found]


def drop_holds(annotator_id: int, pairs: Sequence[int]) -> None:
    if pairs:
        _drop_holds(f"annotator_id = %s AND pair_id IN ({slots(pairs)})", annotator_id, *pairs)


def drop_holds_of(annotator_id: int) -> None:
    _drop_holds("annotator_id = %s", annotator_id)


def drop_holds_on(pairs: Sequence[int]) -> None:
    _drop_holds(f"pair_id IN ({slots(pairs)})", *pairs)


def _drop_holds(where: str, *values: object) -> None:
    dropped = rows(f"DELETE FROM annotate_hold WHERE {where} RETURNING pair_id, reserved", *values)
    _shift_held((pair for pair, reserved in dropped if reserved), -1)


def _shift_held(pairs: Iterable[int], change: int) -> None:
    run_each(
        "UPDATE annotate_pair SET held = held + %s WHERE id = %s", ((change, p) for p in pairs)
    )
