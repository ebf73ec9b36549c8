"""The precision of a study's tables. A job estimates it, and the page shows what that stored."""

import io
from functools import partial

from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotate.models import PrecisionEstimate, Study
from annotate.services.precision import stored
from annotate.views.access import opens, researcher
from annotate.views.files import figure_file, frame_file
from simcore.precision import report


@opens(Study)
def precision(request: HttpRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        return redirect(stored.start(study, researcher(request)))
    if not (estimate := PrecisionEstimate.objects.filter(study=study).first()):
        return render(request, "precision/page.html", {"study": study})
    result = estimate.report
    context = {
        "study": study,
        "estimate": estimate,
        "result": result,
        "labels_changed": stored.labels_changed(estimate),
        "headline": report.headline(result),
        "verdicts": list(map(report.verdict, result.differences)),
        "advice": report.advice(result),
        "stopping": report.STOPPING,
        "pairs": report.pairs_in_words(result.pairs),
    }
    return render(request, "precision/page.html", context)


@opens(Study)
def figure(request: HttpRequest, study: Study, ending: str) -> HttpResponse:
    result = get_object_or_404(PrecisionEstimate, study=study).report
    return figure_file(partial(report.figure_of, result), f"{study}-precision", ending)


@opens(Study)
def download(request: HttpRequest, study: Study, ending: str) -> FileResponse:
    return file_of(get_object_or_404(PrecisionEstimate, study=study), ending)


def file_of(estimate: PrecisionEstimate, ending: str) -> FileResponse:
    result, changed = estimate.report, stored.labels_changed(estimate)
    name = f"{estimate.study}-precision"
    if ending == "tex":
        file = io.BytesIO(report.latex_of(result, changed).encode())
        return FileResponse(file, as_attachment=True, filename=f"{name}.tex")
    return frame_file(report.frame_of(result, changed), name, ending)
