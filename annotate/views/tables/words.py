"""Looking into a table: a word's list, why a pair is on it, examples, and the audit."""

from collections.abc import Collection
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

import simcore
from annotate.forms.tables import AuditForm
from annotate.models import Run, Study, Table
from annotate.services.runs.label_changes import labels_changed
from annotate.views.access import opens
from simcore.terms import ABSENT, VARIABLES
from simcore.words import normal

SHOWN_TAILS = SHOWN_HEADS = 100
SHOWN_CONTEXTS, SHOWN_SHARED, SHOWN_UNSHARED = 60, 25, 15


def _predictor(request: HttpRequest, table: Table) -> dict[str, Any]:
    """The latest run of the study that the address names, or else of any study of this table."""
    studies = Study.visible_to(request.user).filter(table=table, runs__isnull=False).distinct()
    runs = (
        Run.objects.filter(study__in=studies)
        .select_related("study")
        .defer("labels", "insight")
        .order_by("-created")
    )
    asked = request.GET.get("study")
    run = (runs.filter(study__name=asked) if asked else runs).first()
    return {"run": run, "studies": studies, "labels_changed": run and labels_changed(run)}


def _typical_contexts(
    counts: "simcore.Counts", row: int, most: int, without: Collection[str] = ()
) -> list[Any]:
    """Return a word's most typical contexts with their counts, in groups by relation."""
    from simcore.counts.context_names import context_names
    from simcore.tables.profiles import strongest

    counted = ((one.name, one.tokens) for one in strongest(counts, row, most, without))
    return list(context_names(counts).grouped(counted).items())


@opens(Table)
def word(request: HttpRequest, table: Table) -> HttpResponse:
    from annotate.services.runs.predictions import probabilities
    from simcore.tables.profiles import listed_by

    opened, asked = table.open(), normal(request.GET.get("word", "").strip())
    context: dict[str, Any] = {"table": table, "word": asked}
    if (row := opened.rows.get(asked)) is None:
        context |= {"why_dropped": opened.why_dropped(asked), "near": opened.spelt_like(asked)}
        return render(request, "tables/no_word.html", context, status=404)
    asked = context["word"] = opened.words[row]
    context |= _predictor(request, table)
    tails, heads = opened.neighbours(asked), listed_by(opened, row)
    pairs = [(asked, neighbour.tail) for neighbour in tails[:SHOWN_TAILS]]
    chances = (
        probabilities(context["run"], table, pairs)
        if context["run"] and pairs
        else [None] * len(pairs)
    )
    context |= {"tails": list(zip(tails, chances, strict=False)), "n_tails": len(tails)}
    context |= {"heads": heads[:SHOWN_HEADS], "n_heads": len(heads)}
    if opened.counts and row < len(opened.counts.words):
        context |= {
            "contexts": _typical_contexts(opened.counts, row, SHOWN_CONTEXTS),
            "frequency": opened.counts.frequency[row],
        }
    return render(request, "tables/word.html", context)


@opens(Table)
def pair(request: HttpRequest, table: Table) -> HttpResponse:
    from annotate.services.runs.predictions import probabilities, tree_paths
    from simcore.counts.context_names import context_names
    from simcore.tables.profiles import carrier, shares

    opened = table.open()
    head, tail = (opened.words[opened.row(request.GET.get(end, ""))] for end in ("head", "tail"))
    found = opened.explain(head, tail)
    context: dict[str, Any] = {
        "table": table,
        "head": head,
        "tail": tail,
        "variables": [(name, value, VARIABLES[name]) for name, value in found.variables.items()],
        "absent": ABSENT,
        "absent_text": opened.absent_text,
        **_predictor(request, table),
    }
    if opened.counts and "NShared" in found.variables:
        names, common = context_names(opened.counts), {one.attribute for one in found.shared}
        shown = list(zip(found.shared[:SHOWN_SHARED], shares(found.shared), strict=False))
        context |= {
            "shared": names.grouped((one.attribute, (one, share)) for one, share in shown).items(),
            "n_shared": len(found.shared),
            "n_shown": len(shown),
            "largest_share": max((share for _, share in shown), default=0),
            "own": [
                (w, _typical_contexts(opened.counts, opened.row(w), SHOWN_UNSHARED, common))
                for w in (head, tail)
            ],
        }
        if main := carrier(found.shared):
            context["carrier"] = names.of(main[0]), main[1]
    if run := context["run"]:
        context |= {
            "chance": probabilities(run, table, [(head, tail)])[0],
            "paths": tree_paths(run, table, head, tail),
        }
    return render(request, "tables/pair.html", context)


@opens(Table)
def examples(request: HttpRequest, table: Table) -> HttpResponse:
    from simcore.counts.context_names import context_names

    counts, attribute = table.open().counts, request.GET.get("attribute", "")
    context: dict[str, Any] = {"table": table}
    if counts and counts.sentences:
        context["shown"] = context_names(counts).of(attribute)
        context["found"] = [
            (w, counts.sentences.examples(w, attribute, counts.recipe.get("window")))
            for w in request.GET.getlist("word")[:2]
        ]
    return render(request, "tables/examples.html", context)


@opens(Table)
def audit(request: HttpRequest, table: Table) -> HttpResponse:
    from simcore.tables import audit as auditing

    form = AuditForm({"decile": 9, "seed": 0} | request.GET.dict())
    rows = auditing.audit(table.open(), **form.cleaned_data) if form.is_valid() else []
    return render(request, "tables/audit.html", {"table": table, "form": form, "rows": rows})
