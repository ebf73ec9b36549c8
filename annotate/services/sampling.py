"""Drawing a study from a table."""

from django.contrib.auth.models import User
from django.db import transaction

import simcore
from annotate.models import Study, Table
from annotate.services.pairs import add_pairs
from annotate.services.studies import check_overlap
from simcore.progress import Progress, silent
from simcore.terms import VARIABLES


def sample(
    *,
    owner: User,
    name: str,
    table: Table,
    train: int = 400,
    test: int = 100,
    max_rank: int = 20,
    seed: int = 0,
    names: str = "auto",
    overlap: int = 1,
    overlap_share: float = 1,
    progress: Progress = silent,
) -> Study:
    name = Study.free_name(name)
    check_overlap(overlap, overlap_share)
    progress("Sampling", 0)
    pairs = simcore.sample(table.open(), train, test, max_rank, seed, names)
    recipe = {"train": train, "test": test, "max_rank": max_rank, "seed": seed, "names": names}
    progress("Saving", 0.5)
    with transaction.atomic():
        study = Study.objects.create(
            owner=owner,
            name=name,
            table=table,
            overlap=overlap,
            overlap_share=overlap_share,
            recipe=recipe | table.provenance,
        )
        add_pairs(study, pairs, list(VARIABLES))
    return study
