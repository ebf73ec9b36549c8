"""Word vectors: from a file or an encoder, what they hold, and ranking them."""

import tempfile

from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import render

from annotate.forms.vectors import EmbedForm, ImportVectorsForm, RankVectorsForm
from annotate.models import Counts, Job, Table, Vectors
from annotate.views.access import opens, researcher
from annotate.views.form_pages import form_page, new_work, posted

SHOWN_WORDS = 30


def import_vectors(request: HttpRequest) -> HttpResponse:
    form = ImportVectorsForm(user=researcher(request), **posted(request))
    start = new_work(request, "Import", Job.Task.IMPORT_VECTORS)
    return form_page(request, "vectors/import.html", form, start)


def embed(request: HttpRequest) -> HttpResponse:
    from simcore.vectors.encoders import can_embed, installed_models

    user, models = researcher(request), installed_models()
    form = EmbedForm(models, user=user, **posted(request))
    start = new_work(request, "Encode", Job.Task.EMBED, download=False)
    has_counts = Counts.visible_to(user).exists()
    context = {"can_embed": can_embed(), "models": models, "has_counts": has_counts}
    return form_page(request, "vectors/embed.html", form, start, **context)


@opens(Vectors)
def overview(request: HttpRequest, vectors: Vectors) -> HttpResponse:
    context = {
        "vectors": vectors,
        "tables": Table.visible_to(request.user).filter(vectors=vectors),
        "first_words": vectors.open().words[:SHOWN_WORDS],
    }
    return render(request, "vectors/overview.html", context)


@opens(Vectors)
def rank(request: HttpRequest, vectors: Vectors) -> HttpResponse:
    user = researcher(request)
    counts = Counts.visible_to(user).filter(name=vectors.recipe.get("words_of")).first()
    form = RankVectorsForm(user=user, initial={"counts": counts}, **posted(request))
    start = new_work(request, "Build", Job.Task.RANK, vectors=vectors)
    return form_page(request, "vectors/rank.html", form, start, vectors=vectors)


@opens(Vectors)
def download(request: HttpRequest, vectors: Vectors) -> FileResponse:
    from simcore.vectors.files import write_vectors

    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    write_vectors(vectors.open(), file)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{vectors}.vec")
