"""Keeping the pairs and judgments of recently opened studies in memory, so that pages are quick.

Reading a large study takes longer than all that a page computes from it. Kept rows are checked
against the database each time that they are used, so they are never out of date.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

import polars as pl
from django.db.models import Exists, QuerySet

from annotate.models import Judgment, Study, UnfinishedImport

STUDIES_KEPT = 3


@dataclass
class KeptRows:
    """One study's rows. Call the methods inside `consistent_read`.

    Threads share it. Each attribute is replaced whole, and no frame is ever changed.
    """

    study_id: int
    _pairs: tuple[int, pl.DataFrame] | None = None  # with the study's revision at the time
    _judgments: pl.DataFrame | None = None  # in the order of their ids

    def pairs(self, read: Callable[[], pl.DataFrame]) -> pl.DataFrame:
        """Return what `read` returns. It is called only after a large change to the study."""
        is_changing = Exists(UnfinishedImport.objects.filter(study=self.study_id))
        settled = Study.objects.filter(~is_changing, pk=self.study_id)
        revision = settled.values_list("revision", flat=True).first()
        if revision is None:
            return read()
        kept = self._pairs
        if kept is None or kept[0] != revision:
            self._pairs = kept = revision, read()
        return kept[1]

    def judgments(
        self, own: QuerySet[Judgment], read: Callable[[QuerySet[Judgment]], pl.DataFrame]
    ) -> pl.DataFrame:
        """Return `read(own)`, which is in the order of the ids, but read only the new judgments.

        A judgment never changes, and its id is never used again. The count shows when those that
        were kept are not simply the start of today's: an import was undone, or two transactions
        ended in another order than they began.
        """
        found, count = self._judgments, own.count()
        if found is not None and len(found):
            newer = read(own.filter(id__gt=found["id"][-1]))
            found = found.vstack(newer)
        if found is None or len(found) != count:
            found = read(own)
        self._judgments = found = found.rechunk()
        return found


def kept_rows_of(study: Study) -> KeptRows:
    return _kept_rows(study.pk, study.created)


@lru_cache(maxsize=STUDIES_KEPT)
def _kept_rows(study_id: int, created: datetime) -> KeptRows:
    """`created` tells a study from an earlier one whose creation was rolled back."""
    return KeptRows(study_id)
