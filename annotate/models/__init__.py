from annotate.models import evaluation, tokens
from annotate.models.jobs import Job
from annotate.models.judging import Annotator, Exclusion, Hold, Judgment, Ruling, Slip
from annotate.models.runs import Run
from annotate.models.stored import Counts, Table
from annotate.models.studies import Guidelines, Pair, Study

__all__ = [
    "Annotator",
    "Counts",
    "Exclusion",
    "Guidelines",
    "Hold",
    "Job",
    "Judgment",
    "Pair",
    "Ruling",
    "Run",
    "Slip",
    "Study",
    "Table",
    "evaluation",
    "tokens",
]
