"""Group commit: exchanges that arrive together share one transaction, and one wait for the disk."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from django.db import OperationalError

from annotate.services.sql import locked_study, prefer_indexes

T = TypeVar("T")
_Batch = list[tuple[Callable[[], Any], Future[Any]]]

_changed = threading.Condition()
_waiting: dict[int, _Batch] = {}
_busy: set[int] = set()


def committed(study_id: int, work: Callable[[], T]) -> T:
    """Do `work` with the study to itself, perhaps in another thread. Return once it is on disk."""
    mine: Future[T] = Future()
    with _changed:
        _waiting.setdefault(study_id, []).append((work, mine))
        _changed.wait_for(lambda: mine.done() or study_id not in _busy)
        if mine.done():
            return mine.result()
        _busy.add(study_id)
        batch = _waiting.pop(study_id)
    try:
        _commit(study_id, batch)
    finally:
        with _changed:
            _busy.remove(study_id)
            _changed.notify_all()
    return mine.result()


def _commit(study_id: int, batch: _Batch) -> None:
    try:
        with locked_study(study_id):
            prefer_indexes()
            results = [work() for work, _ in batch]
    except Exception as error:
        for work, future in batch:
            if len(batch) == 1 or isinstance(error, OperationalError):
                future.set_exception(error)
            else:  # One request's fault must not fail the others.
                _commit(study_id, [(work, future)])
    else:
        for (_, future), result in zip(batch, results, strict=True):
            future.set_result(result)
