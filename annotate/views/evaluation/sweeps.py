"""Sweeps: starting one, going on with it, and its results as tables, plots and files."""

from functools import partial
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.urls import reverse
from django.utils.http import content_disposition_header, urlencode

from annotate.forms.evaluation import SweepForm
from annotate.forms.fields import Form
from annotate.models import Counts, Sweep, Table
from annotate.services.evaluation import sweeps
from annotate.views.access import opens, researcher
from annotate.views.evaluation.sheets import RowLink, rows_of
from annotate.views.files import figure_file, frame_file
from annotate.views.form_pages import form_page, number_asked, posted
from simcore.evaluation import report
from simcore.evaluation.grid import Setting
from simcore.evaluation.plots import result_plot


def listed(request: HttpRequest) -> HttpResponse:
    own = Sweep.visible_to(request.user).defer("report")
    return render(request, "evaluation/sweeps/list.html", {"sweeps": own})


def new(request: HttpRequest) -> HttpResponse:
    user = researcher(request)
    form = SweepForm(user, **posted(request))
    return form_page(request, "evaluation/sweeps/new.html", form, partial(sweeps.start, owner=user))


def _chosen(sweep: Sweep, gold: int, own: bool) -> tuple[str, list[report.ResultTable]]:
    """Gold standards are numbered by name, since a database may reorder the keys of JSON."""
    if not sweep.finished or gold >= len(names := sorted(sweep.report["golds"])):
        raise Http404
    return names[gold], report.sweep_result_tables(sweep.report, names[gold], own)


def _links_to_tables(sweep: Sweep) -> list[RowLink]:
    """For each row, lead to its table, or to the form that builds it."""
    visible = {*Counts.visible_to(sweep.owner), *Table.visible_to(sweep.owner)}
    inputs = {key: row for key, row in sweeps.surviving_inputs(sweep).items() if row in visible}

    def link(setting: Setting) -> RowLink:
        if not (source := inputs.get(("counts" if setting.measure else "tables", setting.source))):
            return RowLink(f"{setting.source} has been deleted, or is not shared with you.")
        if not setting.measure:
            return RowLink("Open this table", source.get_absolute_url())
        options = {key: value for key, value in setting.items() if value and key != "source"}
        name = "-".join(map(str, [setting.source[:20], *options.values()]))
        query = urlencode({"name": name, **options})
        return RowLink("Build this table", f"{reverse('rank', args=[source.name])}?{query}")

    return [link(Setting(**setting)) for setting in sweep.report["settings"]]


@opens(Sweep)
def overview(request: HttpRequest, sweep: Sweep) -> HttpResponse:
    if not sweep.finished:
        context = {"sweep": sweep, "job": sweeps.job_of(sweep), "done": sweeps.tables_scored(sweep)}
        go_on = partial(sweeps.resume, sweep)
        return form_page(
            request, "evaluation/sweeps/unfinished.html", Form(**posted(request)), go_on, **context
        )
    at = {name: number_asked(request, name) for name in ("gold", "figure", "own")}
    name, found = _chosen(sweep, at["gold"], bool(at["own"]))
    if at["figure"] >= len(found):
        raise Http404

    def links(key: str, titles: list[str], **also: int) -> list[tuple[str, str, bool]]:
        return [
            (title, urlencode(at | also | {key: n}), n == at[key]) for n, title in enumerate(titles)
        ]

    shown: dict[str, Any] = {
        "golds": links("gold", sorted(sweep.report["golds"]), figure=0),
        "figures": links("figure", [sheet.title for sheet in found]),
        "items": links("own", ["The words that all tables have", "Each table's own words"]),
        "notes": report.sweep_notes(sweep.report, name),
    }
    shown |= {"sweep": sweep, "gold": name, "sheet": found[at["figure"]], "at": at}
    shown["rows"] = rows_of(shown["sheet"], _links_to_tables(sweep))
    return render(request, "evaluation/sweeps/overview.html", shown)


@opens(Sweep)
def plot(
    request: HttpRequest, sweep: Sweep, gold: int, figure: int, own: int, ending: str
) -> HttpResponse:
    name, found = _chosen(sweep, gold, bool(own))
    if figure >= len(found) or not found[figure].plotted:
        raise Http404
    return figure_file(partial(result_plot, found[figure]), f"{sweep}-{name}-{figure + 1}", ending)


@opens(Sweep)
def results(request: HttpRequest, sweep: Sweep, ending: str) -> HttpResponseBase:
    if not sweep.finished:
        raise Http404
    if ending != "tex":
        return frame_file(report.sweep_frame(sweep.report), sweep.name, ending)
    headers = {"Content-Disposition": content_disposition_header(True, f"{sweep}.tex")}
    latex = report.sweep_latex(sweep.report)
    return HttpResponse(latex, "application/x-tex; charset=utf-8", headers=headers)
