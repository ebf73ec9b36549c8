from annotate.models import tokens
from annotate.models.corrections import Correction
from annotate.models.evaluation import Evaluation, Gold, Sweep
from annotate.models.imports import ImportStep, UnfinishedImport
from annotate.models.jobs import Job
from annotate.models.judging import Annotator, Exclusion, Hold, Judgment, Ruling, SecondTry, Slip
from annotate.models.precision import PrecisionEstimate
from annotate.models.runs import Run
from annotate.models.sampling import DrawnPairs, StudyTable
from annotate.models.stored import Counts, Table, Vectors
from annotate.models.studies import Guidelines, Pair, Study
from annotate.models.thesaurus import StoredThesaurus

__all__ = [
    "Annotator",
    "Correction",
    "Counts",
    "DrawnPairs",
    "Evaluation",
    "Exclusion",
    "Gold",
    "Guidelines",
    "Hold",
    "ImportStep",
    "Job",
    "Judgment",
    "Pair",
    "PrecisionEstimate",
    "Ruling",
    "Run",
    "SecondTry",
    "Slip",
    "StoredThesaurus",
    "Study",
    "StudyTable",
    "Sweep",
    "Table",
    "UnfinishedImport",
    "Vectors",
    "tokens",
]
