"""Statements that serve many exchanges at once, written once for SQLite and PostgreSQL."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from django.db import DEFAULT_DB_ALIAS, OperationalError, connection, connections

from annotate.services.sql import LOCK_STUDY, locked_study, slots

Row = Sequence[Any]

# PostgreSQL's statistics do not cover a new study, so it would take the study for a tiny one and
# scan it. With these settings it plans each statement once, and finds every row through an index.
_PLANNING = {
    "enable_seqscan": "off",
    "enable_bitmapscan": "off",
    "enable_hashjoin": "off",
    "enable_mergejoin": "off",
    "enable_material": "off",
    "enable_memoize": "off",
    "random_page_cost": "1",
    "jit": "off",
    "plan_cache_mode": "force_generic_plan",
}
# For each connection to PostgreSQL, the names under which it has prepared statements.
_prepared: WeakKeyDictionary[Any, dict["Statement", str]] = WeakKeyDictionary()


@lru_cache(maxsize=8)  # All the rows of a batch have the same few times.
def stored_time(moment: datetime) -> str:
    return str(connection.ops.adapt_datetimefield_value(moment))


class Statement:
    """SQL in which `{given}` stands for a table of rows that the caller supplies.

    `columns` names that table's columns, each with its type in PostgreSQL. The rows travel as one
    JSON text. So the statement is the same for any number of rows, and is prepared only once.

    `x {is_in} ({list_of}(SELECT …))` means `x IN (SELECT …)`. Written so, PostgreSQL too looks up
    each x through an index, even if the subquery depends on the given row.
    """

    def __init__(self, text: str, **columns: str) -> None:
        numbered = list(enumerate(columns.items()))
        cells = ", ".join(f"json_extract(value, '$[{k}]') AS {n}" for k, (n, _) in numbered)
        for_sqlite = text.format(
            given=f"(SELECT {cells} FROM json_each(%(given)s)) AS given",
            is_in="IN",
            list_of="SELECT * FROM ",
        )
        cells = ", ".join(f"(value->>{k})::{kind} AS {n}" for k, (n, kind) in numbered)
        for_postgresql = text.format(
            given=f"(SELECT {cells} FROM jsonb_array_elements(%(given)s::jsonb)) AS given",
            is_in="= ANY",
            list_of="ARRAY",
        )
        self.parameters = sorted(set(re.findall(r"%\((\w+)\)s", for_sqlite)))
        self.for_sqlite = for_sqlite % {name: f":{name}" for name in self.parameters}
        self.for_postgresql = for_postgresql % {
            n: f"${k}" for k, n in enumerate(self.parameters, 1)
        }


class _Call(NamedTuple):
    statement: Statement
    values: dict[str, Any]
    rows: list[Row]  # filled in once it has run


class Transaction:
    """Runs statements in order. They go to the database only when some rows are to be read."""

    def __init__(self) -> None:
        self._database = connections[DEFAULT_DB_ALIAS]
        self._unsent: list[_Call] = []

    def run(
        self, statement: Statement, given: Sequence[Row] | None = None, **values: Any
    ) -> Iterator[Row]:
        """Add a statement, unless `given` is empty, and return its rows to come."""
        rows: list[Row] = []
        if given or given is None:
            self._unsent.append(_Call(statement, values | {"given": json.dumps(given)}, rows))
        return self._once_sent(rows)

    def _once_sent(self, rows: list[Row]) -> Iterator[Row]:
        self.send()
        yield from rows

    def send(self) -> None:
        unsent, self._unsent = self._unsent, []
        if not unsent:
            return
        try:
            self._execute(unsent)
        except OperationalError:
            # The database may have restarted since the connection was last used. Trying again
            # here spares every other transaction the message that would check for that.
            if unsent[0].statement is not _BEGIN:
                raise
            self._database.close()
            self._execute(unsent)

    def _execute(self, calls: list[_Call]) -> None:
        self._database.ensure_connection()
        with self._database.wrap_database_errors:
            if self._database.vendor == "sqlite":
                for call in calls:
                    call.rows.extend(
                        self._database.connection.execute(call.statement.for_sqlite, call.values)
                    )
            else:
                _execute_as_one_message(self._database.connection, calls)


def _execute_as_one_message(postgresql: Any, calls: list[_Call]) -> None:
    """A message to PostgreSQL takes longer than the work of a small statement."""
    text = "; ".join(_text_that_runs(postgresql, call.statement) for call in calls)
    arguments = [call.values[name] for call in calls for name in call.statement.parameters]
    for call, result in zip(calls, postgresql.execute(text, arguments).results(), strict=True):
        if result.rownumber is not None:  # It is of a kind that returns rows.
            call.rows.extend(result.fetchall())


def _text_that_runs(postgresql: Any, statement: Statement) -> str:
    if statement in (_BEGIN, _COMMIT):
        return statement.for_postgresql
    names = _prepared.setdefault(postgresql, {})
    if statement not in names:
        name = f"headtail_{len(names)}"
        postgresql.execute(f"PREPARE {name} AS {statement.for_postgresql}")
        names[statement] = name
    arguments = f"({slots(statement.parameters)})" if statement.parameters else ""
    return f"EXECUTE {names[statement]}{arguments}"


_BEGIN, _COMMIT = Statement("BEGIN"), Statement("COMMIT")
_LOCK = Statement(LOCK_STUDY % "%(study)s")
_SET_PLANNING = Statement(
    "SELECT " + ", ".join(f"set_config('{name}', '{to}', true)" for name, to in _PLANNING.items())
)


@contextmanager
def exchange_transaction(study_id: int) -> Iterator[Transaction]:
    """As `locked_study`. On PostgreSQL, its beginning and end need no messages of their own.

    So it has begun only once something has been sent. Other SQL must not run before that.
    """
    transaction, is_sqlite = Transaction(), connection.vendor == "sqlite"
    if is_sqlite or connection.in_atomic_block:
        with locked_study(study_id):
            if not is_sqlite:
                transaction.run(_SET_PLANNING)
            yield transaction
            transaction.send()
        return
    try:
        transaction.run(_BEGIN)
        transaction.run(_SET_PLANNING)
        transaction.run(_LOCK, study=study_id)
        yield transaction
        transaction.run(_COMMIT)
        transaction.send()
    except BaseException:
        connection.close()  # This rolls back whatever was sent.
        raise
