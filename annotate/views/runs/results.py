"""Retraining, and reading runs. The pages show what a run has stored, and so stay quick.

simcore.runs loads NumPy, which would slow the start of every command, so the views import it late.
"""

from typing import TYPE_CHECKING, Any

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotate.forms.runs import LeastSureForm, RetrainForm
from annotate.models import Gold, Job, Run, Study, Vectors
from annotate.options.runs import Retrain
from annotate.services.jobs import queue
from annotate.services.runs.label_changes import labels_changed, outdated_runs
from annotate.views.access import opens, researcher
from annotate.views.files import figure_file
from annotate.views.form_pages import form_page, posted
from simcore.terms import (
    IMPORTED,
    MODELS,
    SENSES,
    SPLITS,
    VARIABLES,
    family_of,
    kind_of,
    meaning_of,
    variables_in,
)

if TYPE_CHECKING:
    from simcore.runs.rates import Share

RUNS_PER_PAGE, SHOWN_ANNOTATORS = 25, 20
_BEST_TREE = "The best in cross-validation of the six trees in Piitulainen's thesis (2011)"


def _run(study: Study, number: object) -> Run:
    if not str(number).isdecimal() or len(str(number)) > 9:
        raise Http404
    return get_object_or_404(study.runs.light(), number=number)


def _overall(run: Run) -> dict[str, "Share"]:
    """The overall test rates of the recommended model, the best tree and the baseline."""
    result = run.report
    own, tree = result.models[result.recommended].test, result.models[result.best_tree].test
    shown = {"all": own.all, "sure": own.sure, "tree": tree.all}
    shown["baseline"] = result.baseline.test.all
    return {role: rates.share("overall") for role, rates in shown.items()}


@require_POST
@opens(Study)
def retrain(request: HttpRequest, study: Study) -> HttpResponse:
    user = researcher(request)
    return redirect(queue.start(f"Retrain {study}", Job.Task.RETRAIN, user, study=study))


@opens(Study)
def runs(request: HttpRequest, study: Study) -> HttpResponse:
    page = Paginator(study.runs.light(), RUNS_PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "study": study,
        "page": page,
        "runs": [(run, _overall(run)) for run in page],
        "outdated": outdated_runs(study, list(page)),
        "numbers": list(study.runs.values_list("number", flat=True)),
    }
    return render(request, "runs/list.html", context)


@opens(Study)
def sources(request: HttpRequest, study: Study) -> HttpResponse:
    """Retrain with other sources than the last run's."""
    from annotate.services.runs.sources import last_choice
    from annotate.services.studies.stored_features import features_of

    user = researcher(request)

    def start(**given: Any) -> Job:
        Retrain(**given)  # checks that the options go together
        return queue.start(f"Retrain {study}", Job.Task.RETRAIN, user, study=study, **given)

    last = last_choice(study)
    rows = {name: last.stored(name) for name in last.names}
    initial = {
        "vectors": [row for row in rows.values() if isinstance(row, Vectors)],
        "wordnet": next((row for row in rows.values() if isinstance(row, Gold)), None),
        "part_of_speech": last.part_of_speech,
        "imported": last.imported,
    }
    imported = [name for name in features_of(study).columns if kind_of(name) == IMPORTED]
    form = RetrainForm(user=user, initial=initial, has_imported=bool(imported), **posted(request))
    context = {"study": study, "last": last.names, "imported": imported}
    return form_page(request, "runs/sources.html", form, start, **context)


@opens(Study)
def run(request: HttpRequest, study: Study, number: int) -> HttpResponse:
    from simcore.runs import report
    from simcore.runs.drawing import drawings

    found, user = _run(study, number), researcher(request)
    result, overall = found.report, _overall(found)

    def extend(train: int) -> Job:
        task = Job.Task.ADD_LEAST_SURE
        return queue.start(f"Extend {study}", task, user, study=study, run=number, train=train)

    annotators = result.annotators[:SHOWN_ANNOTATORS]
    in_trees = {node.variable for tree in result.trees.values() for _, _, node in tree.walk()}
    compared = [
        (result.recommended, MODELS[result.recommended], overall["all"]),
        (result.best_tree, _BEST_TREE, overall["tree"]),
        ("baseline", f"Always says {result.baseline.sense}", overall["baseline"]),
    ]
    if result.best_tree == result.recommended:
        del compared[1]
    context = {
        "study": study,
        "run": found,
        "result": result,
        "labels_changed": labels_changed(found),
        "overall": overall,
        "compared": compared,
        "five_rates": report.five_rates(result),
        "unlabelled": sum(split["pairs"] - split["labelled"] for split in result.pairs.values()),
        "headline": report.headline(result),
        "tables": report.rate_tables(result),
        "models": report.model_rows(result),
        "trials": report.trial_rows(result),
        "coverage": list(report.coverage(result)),
        "wordnet_warning": report.wordnet_warning(result),
        "annotators": [report.row_of(rates.annotator, rates) for rates in annotators],
        "more_labels": report.more_labels(result),
        "trees": drawings(result.trees),
        "tree_variables": {name: meaning_of(name) for name in variables_in(in_trees - {None})},
        "splits": {split: result.pairs[split] for split in SPLITS},
    }
    return form_page(request, "runs/run.html", LeastSureForm(**posted(request)), extend, **context)


@opens(Study)
def compare(request: HttpRequest, study: Study) -> HttpResponse:
    from annotate.services.runs.training import held_out_of
    from simcore.runs import report
    from simcore.runs.assessment import compare_runs

    first, second = (_run(study, request.GET.get(side)) for side in ("first", "second"))
    rates, test = compare_runs(held_out_of(first), held_out_of(second))
    models = dict.fromkeys([*report.model_names(first.report), *report.model_names(second.report)])
    names = [f"run {run.number}" for run in (first, second)]
    context = {
        "study": study,
        "runs": [(run, _overall(run)) for run in (first, second)],
        "outdated": outdated_runs(study, [first, second]),
        "n": test.n,
        "rows": list(map(report.row_of, names, rates)),
        "verdict": report.verdict(names[0], names[1], test),
        "models": [(name, [_test_rate(run, name) for run in (first, second)]) for name in models],
    }
    return render(request, "runs/compare.html", context)


def _test_rate(run: Run, model: str) -> "Share | None":
    rates = run.report.models.get(model)
    return rates.test.all.share("overall") if rates else None


@opens(Study)
def variables(request: HttpRequest, study: Study) -> HttpResponse:
    from simcore.runs.plots import outlines

    asked = request.GET.get("run")
    if not (found := _run(study, asked) if asked else study.runs.light().first()):
        return render(request, "runs/variables.html", {"study": study})
    known, result = found.diagnostics.variables, found.report
    used = result.about[result.recommended].variables
    rows: list[dict[str, Any]] = [
        {"name": name, "text": meaning_of(name), "auc": v.auc, "outlines": outlines(v, 120, 28)}
        for name in variables_in(known)
        if (v := known.get(name))
    ]
    rows.sort(key=lambda row: -abs((0.5 if row["auc"] is None else row["auc"]) - 0.5))
    if (chosen := request.GET.get("variable", "")) not in known:
        chosen = rows[0]["name"]
    densities = {f"density-{chosen}": "Density curves by Sense"}
    if len(known[chosen].curves) > len(SENSES):
        densities[f"ease-{chosen}"] = "Density curves by Sense and Ease"
    context = {
        "study": study,
        "run": found,
        "labels_changed": labels_changed(found),
        "variable": chosen,
        "meaning": meaning_of(chosen),
        "densities": densities,
        "own": [row for row in rows if row["name"] in VARIABLES],
        "features": [row for row in rows if row["name"] not in VARIABLES],
        "importance": [
            {**entry, "members": [name for name in used if family_of(name) == entry.family]}
            for entry in result.importance
        ],
        "mistakes": [(split, found.diagnostics.mistakes[split]) for split in SPLITS],
    }
    return render(request, "runs/variables.html", context)


@opens(Study)
def figure(request: HttpRequest, study: Study, number: int, what: str, ending: str) -> HttpResponse:
    from simcore.runs.plots import density_plots, noted, summary_plots

    found = _run(study, number)
    result, known = found.report, found.diagnostics.variables
    if not (plot := (summary_plots(result, known) | density_plots(known)).get(what)):
        raise Http404
    return figure_file(noted(plot(), result).file, f"{study}-run{number}-{what}", ending)
