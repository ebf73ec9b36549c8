"""Which part of the manual explains each page."""

from typing import Any

from django import template
from django.urls import reverse

register = template.Library()

# By the name of the page's address. A new page needs an entry here.
SECTIONS = {
    "home": "README.md",
    "job": "deployment.md#jobs",
    "account": "deployment.md#accounts",
    "sign_in": "deployment.md#accounts",
    "welcome": "deployment.md#accounts",
    # Counts and vectors
    "count": "corpora.md",
    "import_counts": "corpora.md#importing-counts",
    "counts": "corpora.md#cut-offs",
    "counts_pictures": "corpora.md#pictures-of-counts",
    "import_vectors": "vectors.md#importing-vectors",
    "embed": "vectors.md#encoding-words",
    "vectors": "vectors.md",
    "rank_vectors": "vectors.md#building-a-table",
    # Tables
    "rank": "tables.md#building-a-table",
    "import_table": "tables.md#importing-a-table",
    "table": "tables.md",
    "word": "tables.md#looking-up-words-and-pairs",
    "pair": "tables.md#looking-up-words-and-pairs",
    "audit": "tables.md#looking-up-words-and-pairs",
    "examples": "corpora.md#example-sentences",
    # Evaluation
    "compare": "evaluation.md#comparing-lists",
    "evaluate": "evaluation.md#scores",
    "import_gold": "evaluation.md#gold-standards",
    "golds": "evaluation.md#gold-standards",
    "gold": "evaluation.md#gold-standards",
    "new_sweep": "evaluation.md#sweeps",
    "sweeps": "evaluation.md#sweeps",
    "sweep": "evaluation.md#sweeps",
    # Studies
    "sample": "studies.md#pairs",
    "pairs": "studies.md#pairs",
    "import_study": "formats.md#pairs-labels-and-judgments",
    "import_labels": "formats.md#pairs-labels-and-judgments",
    "study": "studies.md#the-dashboard",
    "study_settings": "studies.md#settings",
    "question": "questions.md",
    "guide": "guidelines.md",
    "team": "studies.md#annotators",
    "annotator": "studies.md#annotators",
    "agreement": "studies.md#agreement",
    "adjudicate": "studies.md#adjudication",
    "rule": "studies.md#adjudication",
    # Results
    "runs": "models.md",
    "run": "models.md#reading-a-run",
    "retrain_sources": "models.md#sources-of-features",
    "compare_runs": "models.md#comparing-runs",
    "variables": "models.md#inspecting-the-variables",
    "precision": "comparing.md#reading-the-result",
    "thesaurus": "thesaurus.md",
    "entry_editor": "correcting.md#correcting-an-entry",
    "exports": "exports.md",
    # Deleting
    "delete_counts": "deployment.md#deleting",
    "delete_vectors": "deployment.md#deleting",
    "delete_table": "deployment.md#deleting",
    "delete_gold": "deployment.md#deleting",
    "delete_sweep": "deployment.md#deleting",
    "delete_study": "deployment.md#deleting",
}


@register.simple_tag(takes_context=True)
def help_address(context: Any) -> str:
    """Return the address of this page's part of the manual, or "" if it has none."""
    match = getattr(context.get("request"), "resolver_match", None)
    section = SECTIONS.get(match.url_name) if match else None
    return f"{reverse('manual')}{section}" if section else ""
