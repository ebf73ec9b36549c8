"""The shape of counts: deciles and Zipf plots."""

from functools import partial

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from annotate.models import Counts
from annotate.views.access import opens
from annotate.views.files import figure_file


@opens(Counts)
def pictures(request: HttpRequest, counts: Counts) -> HttpResponse:
    from simcore.evaluation.distributions import DISTRIBUTIONS, deciles

    found = [(name, *DISTRIBUTIONS[name], own) for name, own in deciles(counts.open()).items()]
    return render(request, "counts/pictures.html", {"counts": counts, "distributions": found})


@opens(Counts)
def picture(request: HttpRequest, counts: Counts, of: str, ending: str) -> HttpResponse:
    from simcore.evaluation.distributions import DISTRIBUTIONS, zipf_plot

    if of not in DISTRIBUTIONS:
        raise Http404
    return figure_file(partial(zipf_plot, counts.open(), of), f"{counts}-{of}", ending)
