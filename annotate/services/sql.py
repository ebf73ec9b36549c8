"""Plain SQL for the two places where the ORM is too slow: the exchange, and whole studies."""

import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, TypeVar

from django.db import connection, models, transaction

if TYPE_CHECKING:
    import polars as pl

T = TypeVar("T")
# SQLite makes a waiting writer sleep and retry. Threads that wait for this lock lose no time.
_sqlite_writer = threading.RLock()
LOCK_STUDY = "SELECT 1 FROM annotate_study WHERE id = %s FOR NO KEY UPDATE"  # on PostgreSQL
BATCH = 20_000
STEP = 3000  # the number of rows that long work writes in one short transaction
LARGER_CACHE_KILOBYTES = 600_000
_in_snapshot = ContextVar("in_snapshot", default=False)
_LONGEST_RETRY_SECONDS = 0.11  # A writer that waits for SQLite tries again at least this often.


def rows(query: str, *values: Any) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(query, values)
        return cursor.fetchall()


def run(statement: str, *values: Any) -> None:
    run_each(statement, [values])


def run_each(statement: str, values: Iterable[Sequence[Any]]) -> None:
    if values := list(values):
        with connection.cursor() as cursor:
            cursor.executemany(statement, values)


def slots(values: Sequence[Any]) -> str:
    return ", ".join(["%s"] * len(values))


@contextmanager
def locked_study(study_id: int) -> Iterator[None]:
    """A transaction that has the study to itself, across threads and processes."""
    is_sqlite = connection.vendor == "sqlite"
    with _sqlite_writer if is_sqlite else nullcontext(), transaction.atomic():
        if not is_sqlite:
            rows(LOCK_STUDY, study_id)
        yield


@contextmanager
def short_transaction(study_id: int) -> Iterator[None]:
    """As `locked_study`, but pause afterwards, so that a series of these lets other writers in.

    SQLite keeps no queue. A waiting writer retries at intervals of up to half its wait so far.
    """
    with locked_study(study_id):
        began = time.monotonic()
        yield
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(min((time.monotonic() - began) / 2, _LONGEST_RETRY_SECONDS))


def batches(items: Sequence[T], size: int | None = None) -> list[Sequence[T]]:
    """Cut the items into one batch for each short transaction."""
    size = size or STEP
    return [items[start : start + size] for start in range(0, len(items), size)]


@contextmanager
def snapshot() -> Iterator[None]:
    """Read one state of the database. Unlike `atomic` on SQLite, this blocks no writer."""
    if connection.in_atomic_block or _in_snapshot.get():
        yield
        return
    how = "DEFERRED" if connection.vendor == "sqlite" else "ISOLATION LEVEL REPEATABLE READ"
    with connection.cursor() as cursor:
        cursor.execute(f"BEGIN {how}")
        token = _in_snapshot.set(True)
        try:
            yield
        finally:
            _in_snapshot.reset(token)
            cursor.execute("ROLLBACK")


@contextmanager
def larger_cache() -> Iterator[None]:
    """Let SQLite cache a whole study. Pairs have random ids, so each page is read many times."""
    if connection.vendor != "sqlite":
        yield
        return
    ((usual,),) = rows("PRAGMA cache_size")
    rows(f"PRAGMA cache_size = -{LARGER_CACHE_KILOBYTES}")
    try:
        yield
    finally:
        rows(f"PRAGMA cache_size = {usual}")


def insert_rows(
    model: type[models.Model], columns: Sequence[str], values: Iterable[Sequence[Any]]
) -> None:
    """Insert many rows at once. `columns` are named as in the model's table."""
    quote = connection.ops.quote_name
    into = f"{quote(model._meta.db_table)} ({', '.join(map(quote, columns))})"
    if connection.vendor == "sqlite":
        run_each(f"INSERT INTO {into} VALUES ({slots(columns)})", values)
        return
    statement = f"COPY {into} FROM STDIN"
    with (
        connection.cursor() as cursor,
        connection.wrap_database_errors,
        cursor.copy(statement) as copy,
    ):
        for row in values:
            copy.write_row(row)


def update_rows(
    model: type[models.Model], ids: Sequence[int], columns: Mapping[str, Sequence[Any]]
) -> None:
    """Give each row its own values. Each column has them in the order of `ids`."""
    changes = ", ".join(f"{connection.ops.quote_name(name)} = %s" for name in columns)
    run_each(
        f"UPDATE {model._meta.db_table} SET {changes} WHERE id = %s",
        zip(*columns.values(), ids, strict=True),
    )


def erase(chosen: models.QuerySet) -> None:
    """Delete rows and all rows that refer to them, even protected ones, without loading any."""
    meta = chosen.model._meta
    for relation in meta.get_fields(include_hidden=True):
        if isinstance(relation, models.ManyToOneRel):
            name = relation.field.name
            dependents = relation.field.model._base_manager.filter(**{f"{name}__in": chosen})
            if relation.on_delete is models.SET_NULL:
                dependents.update(**{name: None})
            else:
                erase(dependents)
    ids, values = chosen.order_by().values("pk").query.sql_with_params()
    run(f"DELETE FROM {meta.db_table} WHERE {meta.pk.column} IN ({ids})", *values)


def read_frame(query: models.QuerySet, columns: Mapping[str, tuple[Any, Any]]) -> "pl.DataFrame":
    """Fetch a frame. Each column is a name with its field or expression, and its type.

    The database packs each column into one JSON array, which is three times as quick as rows. An
    ordered query comes row by row, since packing keeps no order and holds at most a gigabyte.
    """
    import polars as pl

    if not query.ordered:
        return _read_packed(query, columns)
    fields, types = zip(*columns.values(), strict=True)
    statement, values = query.values_list(*fields).query.sql_with_params()
    parts = [pl.DataFrame(schema=dict(zip(columns, types, strict=True)))]
    with connection.cursor() as cursor:
        cursor.execute(statement, values)
        while batch := cursor.fetchmany(BATCH):
            parts.append(pl.DataFrame(batch, parts[0].schema, orient="row"))
    return pl.concat(parts, rechunk=True)


def _read_packed(query: models.QuerySet, columns: Mapping[str, tuple[Any, Any]]) -> "pl.DataFrame":
    import polars as pl

    is_sqlite = connection.vendor == "sqlite"
    template = (
        "json_group_array(%(expressions)s)" if is_sqlite else "json_agg(%(expressions)s)::text"
    )
    packers = [
        models.Aggregate(field, template=template, output_field=models.TextField())
        for field, _ in columns.values()
    ]
    packed = query.aggregate(**{f"c{k}": packer for k, packer in enumerate(packers)})

    def unpacked(k: int, name: str, kind: Any) -> pl.Expr:
        stored = pl.Int8 if is_sqlite and kind == pl.Boolean else kind
        values = pl.col(f"c{k}").fill_null("[]").str.json_decode(pl.List(stored))
        return values.explode(empty_as_null=False).cast(kind).alias(name)

    arrays = pl.DataFrame([packed], dict.fromkeys(packed, pl.String))
    return arrays.select(
        unpacked(k, name, kind) for k, (name, (_, kind)) in enumerate(columns.items())
    )
