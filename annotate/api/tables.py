"""Tables, and the counts and vectors behind them."""

from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse, HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router

from annotate.api import shapes
from annotate.api.common import FILE, table_of
from annotate.models import Counts, Table, Vectors
from annotate.views.runs.exports import download
from simcore.errors import require_choice
from simcore.files.export import FORMATS

router = Router(tags=["Tables, counts and vectors"])


@router.get("/tables", response=list[shapes.StoredOut])
def list_tables(request: HttpRequest) -> QuerySet[Table]:
    """Your own tables, and those of studies shared with you."""
    return Table.visible_to(request.user).select_related("owner")


@router.get("/tables/{name}/neighbours", response=shapes.NeighboursOut)
def read_neighbours(request: HttpRequest, name: str, word: str) -> dict[str, Any]:
    """A word's most similar words, best first, as from `headtail neighbours --json`."""
    return {"head": word, "tails": table_of(request, name).open().neighbours(word)}


@router.get("/tables/{name}/export.{ending}", openapi_extra=FILE)
def export_table(request: HttpRequest, name: str, ending: str) -> FileResponse:
    """Every head with its tails and their scores."""
    table = table_of(request, name)
    require_choice("format", ending, FORMATS)
    return download(table, "table", ending)


@router.get("/counts", response=list[shapes.StoredOut])
def list_counts(request: HttpRequest) -> QuerySet[Counts]:
    """Your own counts, and those behind the tables that you can see."""
    return Counts.visible_to(request.user).select_related("owner")


@router.get("/counts/{name}/export.{ending}", openapi_extra=FILE)
def export_counts(request: HttpRequest, name: str, ending: str) -> FileResponse:
    """Rows of word, attribute and count."""
    counts = get_object_or_404(list_counts(request), name=name)
    require_choice("format", ending, FORMATS)
    return download(counts, "counts", ending)


@router.get("/vectors", response=list[shapes.StoredOut])
def list_vectors(request: HttpRequest) -> QuerySet[Vectors]:
    """Your own word vectors, and those behind the tables that you can see."""
    return Vectors.visible_to(request.user).select_related("owner")
