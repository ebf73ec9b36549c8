"""A word's lists from several tables, side by side."""

from itertools import zip_longest
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

import simcore
from annotate.forms.evaluation import CompareForm
from annotate.forms.refusals import refuse
from annotate.models import Table
from annotate.views.access import opens
from simcore.errors import HeadtailError


@opens(Table)
def compare(request: HttpRequest, table: Table) -> HttpResponse:
    from simcore.tables.overview import example_lists  # It loads NumPy.

    others = Table.visible_to(request.user).exclude(pk=table.pk).select_related("counts")
    asked = request.GET.copy()
    if "top" not in asked:  # A first visit starts with something to look at.
        asked["top"] = "20"
        asked.setlistdefault("others", list(others.values_list("name", flat=True)[:1]))
        asked.setdefault("word", next(iter(example_lists(table.open(), heads=1)), ""))
    form = CompareForm(others, data=asked)
    context: dict[str, Any] = {"table": table, "form": form}
    if form.is_valid():
        tables = [table, *form.cleaned_data.get("others", ())]
        word, top = form.cleaned_data["word"], form.cleaned_data["top"]
        try:
            found = simcore.compare({one.name: one.open() for one in tables}, word, top)
        except HeadtailError as error:
            refuse(form, str(error))
        else:
            lists = found["lists"].values()
            context |= {"found": found, "heads": list(zip(tables, lists, strict=False))}
            context["rows"] = list(zip_longest(*(own["tails"] for own in lists)))
    return render(request, "evaluation/compare.html", context, status=400 if form.errors else 200)
