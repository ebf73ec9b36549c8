"""Gold standards, and a table's scores on them."""

from functools import partial

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from annotate.forms.evaluation import EvaluateForm, GoldForm
from annotate.models import Evaluation, Gold, Job, Table
from annotate.services.jobs import queue
from annotate.views.access import opens, researcher
from annotate.views.evaluation.sheets import rows_of
from annotate.views.form_pages import form_page, new_work, posted
from simcore.evaluation.kinds import FILE_KINDS
from simcore.evaluation.report import headline, notes_of, result_table


def golds(request: HttpRequest) -> HttpResponse:
    own = list(Gold.visible_to(request.user))
    kinds = [
        (kind, [gold for gold in own if gold.kind == name]) for name, kind in FILE_KINDS.items()
    ]
    return render(request, "evaluation/golds/list.html", {"kinds": kinds})


def import_gold(request: HttpRequest, kind: str) -> HttpResponse:
    if not (known := FILE_KINDS.get(kind)):
        raise Http404
    form = GoldForm(known, researcher(request), **posted(request))
    start = new_work(request, "Import", Job.Task.IMPORT_GOLD, preview=True, kind=kind)
    return form_page(request, "evaluation/golds/import.html", form, start, title=known.title)


@opens(Gold)
def gold(request: HttpRequest, gold: Gold) -> HttpResponse:
    results = dict(gold.evaluations.values_list("table", "result"))
    tables = [
        (table, table.pk in results and headline(gold.kind, results[table.pk]))
        for table in Table.visible_to(request.user)
    ]
    return render(request, "evaluation/golds/overview.html", {"gold": gold, "tables": tables})


@opens(Table)
def evaluate(request: HttpRequest, table: Table) -> HttpResponse:
    user = researcher(request)
    title = f"Evaluate {table}"
    start = partial(queue.start, title, Job.Task.EVALUATE, user, owner=user, table=table)
    made = Evaluation.objects.filter(owner=user, table=table).select_related("gold", "study")
    sheets = ((one, result_table(one.kind, one.result)) for one in made)
    evaluations = [(one, sheet, rows_of(sheet), notes_of(one.result)) for one, sheet in sheets]
    form = EvaluateForm(user, initial={"golds": request.GET.getlist("gold")}, **posted(request))
    context = {"table": table, "evaluations": evaluations}
    return form_page(request, "evaluation/evaluate.html", form, start, **context)
