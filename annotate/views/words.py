"""A word's list, and why a pair is on it."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from annotate.models import Table
from annotate.views.shared import opens
from simcore.terms import VARIABLES
from simcore.words import normal

SHOWN_ATTRIBUTES = 30


@opens(Table)
def word(request: HttpRequest, table: Table) -> HttpResponse:
    opened, asked = table.open(), normal(request.GET.get("word", "").strip())
    context = {"table": table, "word": asked}
    if asked not in opened.rows:
        return render(
            request, "tables/no_word.html", context | {"near": opened.spelt_like(asked)}, status=404
        )
    return render(request, "tables/word.html", context | {"tails": opened.neighbours(asked)})


@opens(Table)
def pair(request: HttpRequest, table: Table) -> HttpResponse:
    head, tail = request.GET.get("head", ""), request.GET.get("tail", "")
    found = table.open().explain(head, tail)
    context = {
        "table": table,
        "head": head,
        "tail": tail,
        "variables": [(name, value, VARIABLES[name]) for name, value in found.variables.items()],
        "shared": found.shared[:SHOWN_ATTRIBUTES],
    }
    return render(request, "tables/pair.html", context)


urlpatterns = [
    path("tables/<name>/word/", word, name="word"),
    path("tables/<name>/pair/", pair, name="pair"),
]
