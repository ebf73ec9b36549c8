"""Every statement of the exchange, in plain SQL, because the ORM takes several times as long.

Each one reaches a few rows through an index, so that an exchange costs the same in a study of any
size. All but those that find a study or a key must run while the study is locked.
"""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from annotate.models.studies import HIDDEN
from annotate.services.labelling.statements import Statement, stored_time
from annotate.services.sql import rows, run_each, slots


class KeyOwner(NamedTuple):
    annotator_id: int
    study_id: int
    study_name: str
    researcher_id: int | None  # the account, if this is a researcher's own key


def find_study(name: str) -> int | None:
    found = rows("SELECT id FROM annotate_study WHERE name = %s", name)
    return found[0][0] if found else None


def find_key(key: str) -> KeyOwner | None:
    """The answer is cached, so the key may since have been replaced, or its study deleted.

    The exchange checks that itself.
    """
    try:
        return _owner_of(key)
    except KeyError:  # An unknown key raises, so that it stays out of the cache.
        return None


@lru_cache(maxsize=10_000)
def _owner_of(key: str) -> KeyOwner:
    found = rows(
        "SELECT a.id, s.id, s.name, a.researcher_id FROM annotate_annotator a"
        " JOIN annotate_study s ON s.id = a.study_id WHERE a.key = %s",
        key,
    )
    if not found:
        raise KeyError(key)
    return KeyOwner(*found[0])


# Reading. The columns come in the order of the fields in states.py. A LEFT JOIN makes both
# databases start from the given rows. One that matches nothing comes back as a row of NULLs.

_PAIR = "p.id, p.head, p.tail, p.role, p.missing, p.held, p.examples IS NOT NULL"
_IS_NEW_TO_THEM = """
    (SELECT 1 FROM annotate_judgment WHERE pair_id = p.id AND annotator_id = {0}) IS NULL
    AND (SELECT 1 FROM annotate_hold WHERE pair_id = p.id AND annotator_id = {0}) IS NULL"""
_FREE_FOR_THEM = f"""
    FROM annotate_pair p WHERE a.done_open < s.open_pairs AND p.study_id = a.study_id
    AND p.missing > p.held AND {_IS_NEW_TO_THEM.format("a.id")}"""

STUDY = Statement(
    f"""
    SELECT s.state, s.open_pairs, s.open_places, s.consent <> '', s.check_every,
        s.guidelines_version, s.pass_mark, s.completion_code, s.completion_url,
        s.screened_out_code, CAST(s.question_data AS TEXT),
        (SELECT 1 FROM annotate_annotator WHERE study_id = s.id AND holds_until < %(now)s LIMIT 1)
    FROM annotate_study s WHERE s.id = %(study)s AND substr(s.name, 1, 1) <> '{HIDDEN}'
    """
)
ANNOTATORS = Statement(
    f"""
    SELECT a.study_id, a.id, a.key, a.quota, a.revoked, a.excluded, a.from_crowd,
        a.researcher_id IS NOT NULL, a.consented IS NOT NULL, a.started, a.holds_until,
        a.completed, a.earned_code, a.comprehension, a.answers, a.done, a.done_open,
        COALESCE((
            SELECT p.id {_FREE_FOR_THEM} AND p.id >= a.cursor ORDER BY p.id LIMIT 1
        ), a.cursor),
        (
            SELECT COUNT(*) FROM annotate_annotator o WHERE o.study_id = a.study_id
                AND o.holds_until IS NOT NULL AND o.id <> a.id AND o.done_open < s.open_pairs
                AND (o.quota IS NULL OR o.done < o.quota) AND NOT o.revoked AND NOT o.excluded
        )
    FROM {{given}} LEFT JOIN annotate_annotator a ON a.id = given.annotator
    LEFT JOIN annotate_study s ON s.id = a.study_id
    """,
    annotator="bigint",
)
QUEUES = Statement(
    f"""
    SELECT h.annotator_id, h.reserved, {_PAIR}
    FROM {{given}} LEFT JOIN annotate_hold h ON h.annotator_id = given.annotator
    LEFT JOIN annotate_pair p ON p.id = h.pair_id
    ORDER BY h.id
    """,
    annotator="bigint",
)
# A pair that a request names, with the annotator's own judgment of it. A sampled pair comes once
# for each of its judges and holders, since the answer that fills it changes their rows too.
NAMED_PAIRS = Statement(
    f"""
    SELECT p.study_id, given.annotator, other.annotator_id, h.annotator_id, h.reserved, {_PAIR},
        j.answer, j.ease, j.ms, j.sequence, j.late, j.revoked, s.judgment_id IS NOT NULL
    FROM {{given}} LEFT JOIN annotate_pair p ON p.id = given.pair
    LEFT JOIN annotate_judgment j ON j.pair_id = p.id AND j.annotator_id = given.annotator
    LEFT JOIN annotate_slip s ON s.judgment_id = j.id
    LEFT JOIN annotate_judgment other ON other.pair_id = CASE p.role WHEN 'sample' THEN p.id END
    LEFT JOIN annotate_hold h ON h.pair_id = CASE p.role WHEN 'sample' THEN p.id END
    """,
    annotator="bigint",
    pair="bigint",
)
# The roles are given as a range. With a list, PostgreSQL would scan all the study's pairs.
CONTROL_PAIRS = Statement(
    f"""
    SELECT given.annotator, {_PAIR}, p.given_answer, p.feedback, p.retired,
        (SELECT answer FROM annotate_judgment
            WHERE pair_id = p.id AND annotator_id = given.annotator),
        (SELECT answer FROM annotate_secondtry
            WHERE pair_id = p.id AND annotator_id = given.annotator)
    FROM {{given}} JOIN annotate_pair p ON p.study_id = %(study)s
        AND p.role BETWEEN 'check' AND 'practice'
    ORDER BY p.role, p.serial
    """,
    annotator="bigint",
)
# The first free pairs that the annotator has not met, from about `place` pairs past their cursor,
# or from the lowest id if that is NULL. Ids are spread evenly below 2**53, so the id at that place
# can be estimated without counting. Each pair comes with whether it waits in the browser of
# someone who has stopped answering.
FREE_PAIRS = Statement(
    f"""
    SELECT a.id,
        (SELECT 1 FROM annotate_hold WHERE pair_id = p.id AND NOT reserved LIMIT 1), {_PAIR}
    FROM {{given}} LEFT JOIN annotate_annotator a ON a.id = given.annotator
    LEFT JOIN annotate_study s ON s.id = a.study_id
    LEFT JOIN annotate_pair p ON p.id {{is_in}} ({{list_of}}(
        SELECT p.id {_FREE_FOR_THEM} AND p.id >= COALESCE(a.cursor + CAST(
            ({2**53} - a.cursor) * given.place / CASE
                WHEN s.open_pairs - a.done_open > %(window)s THEN s.open_pairs - a.done_open
                ELSE %(window)s
            END AS BIGINT
        ), 0)
        ORDER BY p.id LIMIT %(most)s
    ))
    """,
    annotator="bigint",
    place="float",
)
# The sampled pairs that others have reserved, oldest first, and whether each is new to this
# annotator. Holders whose latest answer reserved their pairs past `until` are left out.
HOLDS_OF_OTHERS = Statement(
    f"""
    SELECT a.id, {_IS_NEW_TO_THEM.format("given.annotator")}, {_PAIR}
    FROM {{given}} LEFT JOIN annotate_annotator a ON a.study_id = %(study)s
        AND a.holds_until IS NOT NULL AND a.id <> given.annotator
        AND (a.answers = 0 OR a.holds_until <= given.until)
    LEFT JOIN annotate_hold h ON h.annotator_id = a.id AND h.reserved
    LEFT JOIN annotate_pair p ON p.id = h.pair_id AND p.wanted > 0
    ORDER BY h.id
    """,
    annotator="bigint",
    until="timestamptz",
)
EXAMPLES = Statement(
    """
    SELECT given.pair, (SELECT CAST(examples AS TEXT) FROM annotate_pair WHERE id = given.pair)
    FROM {given}
    """,
    pair="bigint",
)


# Writing

ADD_JUDGMENTS = Statement(
    """
    INSERT INTO annotate_judgment
        (annotator_id, pair_id, answer, ease, ms, guidelines, sequence, late, revoked, time)
    SELECT * FROM {given}
    """,
    annotator="bigint",
    pair="bigint",
    answer="text",
    ease="text",
    ms="integer",
    guidelines="integer",
    sequence="integer",
    late="boolean",
    revoked="boolean",
    time="timestamptz",
)
ADD_SECOND_TRIES = Statement(
    "INSERT INTO annotate_secondtry (annotator_id, pair_id, answer) SELECT * FROM {given}",
    annotator="bigint",
    pair="bigint",
    answer="text",
)
ADD_SLIPS = Statement(
    """
    INSERT INTO annotate_slip (judgment_id, created)
    SELECT j.id, given.created FROM {given}
    LEFT JOIN annotate_judgment j ON j.pair_id = given.pair AND j.annotator_id = given.annotator
    """,
    annotator="bigint",
    pair="bigint",
    created="timestamptz",
)
DROP_HOLDS = Statement(
    """
    DELETE FROM annotate_hold WHERE id IN (
        SELECT (
            SELECT id FROM annotate_hold
            WHERE pair_id = given.pair AND annotator_id = given.annotator
        ) FROM {given}
    )
    """,
    annotator="bigint",
    pair="bigint",
)
ADD_HOLDS = Statement(
    "INSERT INTO annotate_hold (annotator_id, pair_id, reserved) SELECT * FROM {given}",
    annotator="bigint",
    pair="bigint",
    reserved="boolean",
)
UPDATE_PAIRS = Statement(
    """
    UPDATE annotate_pair SET missing = given.missing, held = given.held
    FROM {given} WHERE id = given.pair
    """,
    pair="bigint",
    missing="integer",
    held="integer",
)
UPDATE_STUDY = Statement(
    "UPDATE annotate_study SET open_pairs = %(pairs)s, open_places = %(places)s WHERE id = %(id)s"
)
# The columns that an exchange may set. One that is given as NULL keeps its value.
ANNOTATOR_COLUMNS = {
    **dict.fromkeys(("seen", "started", "holds_until", "completed"), "timestamptz"),
    **dict.fromkeys(("earned_code", "comprehension"), "text"),
    **dict.fromkeys(("cursor", "answers", "done"), "bigint"),
}
UPDATE_ANNOTATORS = Statement(
    "UPDATE annotate_annotator AS a SET done_open = a.done_open + given.more_done_open, "
    + ", ".join(f"{name} = COALESCE(given.{name}, a.{name})" for name in ANNOTATOR_COLUMNS)
    + " FROM {given} WHERE a.id = given.annotator",
    annotator="bigint",
    more_done_open="integer",
    **ANNOTATOR_COLUMNS,
)


# Ending holds. These write at once, and so are not for use while a working copy is open.


def expire_holds(study_id: int, now: datetime) -> None:
    """End the reservations of everyone who has stopped answering."""
    idle = rows(
        "UPDATE annotate_annotator SET holds_until = NULL"
        " WHERE study_id = %s AND holds_until < %s RETURNING id",
        *(study_id, stored_time(now)),
    )
    for (annotator,) in idle:
        ended = rows(
            "UPDATE annotate_hold SET reserved = false WHERE annotator_id = %s AND reserved"
            " RETURNING pair_id",
            annotator,
        )
        _free_places(pair for (pair,) in ended)


def drop_holds_of(annotator_id: int) -> None:
    _drop_holds("annotator_id = %s", annotator_id)


def drop_holds_on(pairs: Sequence[int]) -> None:
    _drop_holds(f"pair_id IN ({slots(pairs)})", *pairs)


def _drop_holds(where: str, *values: object) -> None:
    dropped = rows(f"DELETE FROM annotate_hold WHERE {where} RETURNING pair_id, reserved", *values)
    _free_places(pair for pair, reserved in dropped if reserved)


def _free_places(pairs: Iterable[int]) -> None:
    run_each("UPDATE annotate_pair SET held = held - 1 WHERE id = %s", ([pair] for pair in pairs))
