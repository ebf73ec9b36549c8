"""The demo: two real tables, a finished study, a fresh one and a comparison."""

from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User

from annotate.models import Counts, Study, Table
from simcore.progress import Progress, silent

DATA = Path(__file__).resolve().parent.parent / "demo"
NAME, FINISHED, FRESH = "demo", "demo-finished", "demo-fresh"
SECOND_TABLE, COMPARISON = "demo-cosine", "demo-comparison"


def prepare(*, owner: User, progress: Progress = silent) -> None:
    """Make what is still missing. Once that has all been done, leave the user's changes alone."""
    ready = settings.HOME / "demo-ready"
    if ready.exists():
        return
    from annotate.services import tables
    from annotate.services.counts import import_counts
    from annotate.services.runs import training
    from annotate.services.studies import importing, sampling

    counts = Counts.objects.filter(name=NAME).first() or import_counts(
        owner=owner, name=NAME, path=DATA / "counts.tsv.xz", progress=progress
    )
    counts.recipe["word_language"] = "en"
    counts.save(update_fields=["recipe"])
    table = Table.objects.filter(name=NAME).first() or tables.rank(
        owner=owner, name=NAME, counts=counts, progress=progress
    )
    second = Table.objects.filter(name=SECOND_TABLE).first() or tables.rank(
        owner=owner, name=SECOND_TABLE, counts=counts, measure="cosine", progress=progress
    )
    finished = importing.import_labels(
        owner=owner, name=FINISHED, path=DATA / "judgments.tsv", table=table
    ).study
    if not finished.runs.exists():
        training.retrain(study=finished, progress=progress)
    if not Study.objects.filter(name=COMPARISON).exists():
        sampling.sample(owner=owner, name=COMPARISON, table=table, others=[second], seed=2)
    # This one comes last, because the home page offers the newest study for labelling.
    if not Study.objects.filter(name=FRESH).exists():
        sampling.sample(owner=owner, name=FRESH, table=table, seed=1)
    ready.touch()
