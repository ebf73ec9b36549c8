"""Group commit: exchanges that arrive together share one transaction, and one wait for the disk."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Generic, TypeVar

from django.db import OperationalError

from annotate.services.labelling.statements import Transaction, exchange_transaction

Request = TypeVar("Request")
Reply = TypeVar("Reply")


class GroupCommit(Generic[Request, Reply]):
    """`answer_all` takes a transaction, a study's id and requests, and returns their replies."""

    def __init__(
        self, answer_all: Callable[[Transaction, int, list[Request]], list[Reply]]
    ) -> None:
        self._answer_all = answer_all
        self._changed = threading.Condition()
        self._waiting: dict[int, list[tuple[Request, Future[Reply]]]] = {}
        self._busy: set[int] = set()

    def answer(self, study_id: int, request: Request) -> Reply:
        """Have the request answered, perhaps by another thread. Return once it is on disk."""
        mine: Future[Reply] = Future()
        with self._changed:
            self._waiting.setdefault(study_id, []).append((request, mine))
            self._changed.wait_for(lambda: mine.done() or study_id not in self._busy)
            if mine.done():
                return mine.result()
            self._busy.add(study_id)
            batch = self._waiting.pop(study_id)
        try:
            self._commit(study_id, batch)
        finally:
            with self._changed:
                self._busy.remove(study_id)
                self._changed.notify_all()
        return mine.result()

    def _commit(self, study_id: int, batch: list[tuple[Request, Future[Reply]]]) -> None:
        try:
            with exchange_transaction(study_id) as transaction:
                replies = self._answer_all(transaction, study_id, [request for request, _ in batch])
        except Exception as error:
            for request, future in batch:
                if len(batch) == 1 or isinstance(error, OperationalError):
                    future.set_exception(error)
                else:  # One request's fault must not fail the others.
                    self._commit(study_id, [(request, future)])
        else:
            for (_, future), reply in zip(batch, replies, strict=True):
                future.set_result(reply)
