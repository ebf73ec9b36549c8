"""Every address of the site. A view needs a signed-in researcher unless it says otherwise.

Commands load this module to print links, so views import numeric libraries inside functions.
"""

from django.urls import path, re_path

from annotate.api import entry as api
from annotate.models import Study
from annotate.views import accounts, errors, home, jobs, manual, precision
from annotate.views.access import opens
from annotate.views.counts import overview as counts
from annotate.views.counts import pictures
from annotate.views.evaluation import comparison, golds, sweeps
from annotate.views.labelling import pages as labelling
from annotate.views.maintenance import deleting, health
from annotate.views.runs import exports, results
from annotate.views.studies import (
    adjudication,
    annotators,
    creating,
    dashboard,
    pairs,
    questions,
    study_settings,
)
from annotate.views.tables import overview as tables
from annotate.views.tables import vectors, words
from annotate.views.thesaurus import editor
from annotate.views.thesaurus import overview as thesaurus

urlpatterns = [
    # Labelling. Django tries the addresses in order, and the exchange is by far the busiest.
    path("studies/<name>/exchange/", labelling.exchange_view, name="exchange"),
    path("studies/<name>/label/", labelling.label, name="label"),
    path("join/<slug:token>/", labelling.join, name="join"),
    path("crowd/<slug:token>/", labelling.join_crowd, name="crowd"),
    # The first page, the manual, jobs and accounts
    path("", home.home, name="home"),
    path("manual/", manual.manual, name="manual"),
    path("manual/<path:page>", manual.manual, name="manual_page"),
    path("jobs/<uuid:key>/", jobs.job, name="job"),
    path("account/", accounts.account, name="account"),
    path("sign-in/", accounts.SignIn.as_view(), name="sign_in"),
    path("sign-out/", accounts.sign_out, name="sign_out"),
    path("welcome/<purpose>/<int:user_id>/<token>/", accounts.welcome, name="welcome"),
    # Counts
    path("new/corpus/", counts.count, name="count"),
    path("new/counts/", counts.import_counts, name="import_counts"),
    path("counts/<name>/", counts.overview, name="counts"),
    path("counts/<name>/pictures/", pictures.pictures, name="counts_pictures"),
    path("counts/<name>/pictures/<slug:of>.<ending>", pictures.picture, name="counts_picture"),
    # Vectors
    path("new/vectors/", vectors.import_vectors, name="import_vectors"),
    path("new/encoding/", vectors.embed, name="embed"),
    path("vectors/<name>/", vectors.overview, name="vectors"),
    path("vectors/<name>/rank/", vectors.rank, name="rank_vectors"),
    path("vectors/<name>/export.vec", vectors.download, name="vectors_file"),
    # Tables
    path("counts/<name>/rank/", tables.rank, name="rank"),
    path("new/table/", tables.import_table, name="import_table"),
    path("tables/<name>/", tables.overview, name="table"),
    path("tables/<name>/word/", words.word, name="word"),
    path("tables/<name>/pair/", words.pair, name="pair"),
    path("tables/<name>/examples/", words.examples, name="examples"),
    path("tables/<name>/audit/", words.audit, name="audit"),
    # Evaluation
    path("tables/<name>/compare/", comparison.compare, name="compare"),
    path("tables/<name>/evaluate/", golds.evaluate, name="evaluate"),
    path("new/gold/<kind>/", golds.import_gold, name="import_gold"),
    path("golds/", golds.golds, name="golds"),
    path("golds/<name>/", golds.gold, name="gold"),
    path("new/sweep/", sweeps.new, name="new_sweep"),
    path("sweeps/", sweeps.listed, name="sweeps"),
    path("sweeps/<name>/", sweeps.overview, name="sweep"),
    path(
        "sweeps/<name>/plot-<int:gold>-<int:figure>-<int:own>.<ending>",
        sweeps.plot,
        name="sweep_plot",
    ),
    path("sweeps/<name>/results.<ending>", sweeps.results, name="sweep_file"),
    # Studies
    path("tables/<name>/sample/", creating.sample, name="sample"),
    path("new/study/", creating.import_labels, name="import_study"),
    path("studies/<name>/import/", opens(Study)(creating.import_labels), name="import_labels"),
    path("studies/<name>/", dashboard.dashboard, name="study"),
    path("studies/<name>/state/", study_settings.set_state, name="set_state"),
    path("studies/<name>/settings/", study_settings.settings_page, name="study_settings"),
    path("studies/<name>/question/", questions.question_page, name="question"),
    path("studies/<name>/question/preview/", questions.preview, name="question_preview"),
    path("studies/<name>/question.toml", questions.download, name="question_file"),
    path("studies/<name>/guide/", study_settings.guide, name="guide"),
    path("studies/<name>/guide/catalogue.po", study_settings.catalogue_file, name="catalogue_file"),
    path(
        "studies/<name>/guide/<int:pair>/",
        study_settings.change_control_pair,
        name="change_control_pair",
    ),
    path("studies/<name>/annotators/", annotators.team, name="team"),
    path("studies/<name>/annotators/links.<ending>", annotators.links, name="links"),
    path("studies/<name>/annotators/me/", annotators.label_it, name="label_it"),
    path("studies/<name>/annotators/<int:number>/", annotators.annotator, name="annotator"),
    path("studies/<name>/pairs/", pairs.pairs, name="pairs"),
    path("studies/<name>/agreement/", adjudication.agreement, name="agreement"),
    path("studies/<name>/adjudicate/", adjudication.adjudicate, name="adjudicate"),
    path("studies/<name>/adjudicate/<int:pair>/", adjudication.adjudicate, name="rule"),
    # Runs
    path("studies/<name>/retrain/", results.retrain, name="retrain"),
    path("studies/<name>/sources/", results.sources, name="retrain_sources"),
    path("studies/<name>/runs/", results.runs, name="runs"),
    path("studies/<name>/runs/compare/", results.compare, name="compare_runs"),
    path("studies/<name>/runs/<int:number>/", results.run, name="run"),
    path(
        "studies/<name>/runs/<int:number>/figures/<what>.<ending>",
        results.figure,
        name="run_figure",
    ),
    path("studies/<name>/variables/", results.variables, name="variables"),
    # Precision
    path("studies/<name>/precision/", precision.precision, name="precision"),
    path("studies/<name>/precision/figure.<ending>", precision.figure, name="precision_figure"),
    path("studies/<name>/precision/table.<ending>", precision.download, name="precision_file"),
    path("studies/<name>/thesaurus/correct/", editor.editor, name="entry_editor"),
    path("studies/<name>/thesaurus/entry/", editor.entry, name="entry"),
    path("studies/<name>/thesaurus/examples/", editor.examples, name="entry_examples"),
    # Exports
    path("counts/<name>/export.<ending>", exports.counts_file, name="counts_file"),
    path("tables/<name>/export.<ending>", exports.table_file, name="table_file"),
    path("studies/<name>/thesaurus/", thesaurus.thesaurus, name="thesaurus"),
    path("studies/<name>/thesaurus/build/", thesaurus.build, name="build_thesaurus"),
    path("studies/<name>/thesaurus/check/", thesaurus.check, name="check_thesaurus"),
    path("studies/<name>/export/", exports.exports, name="exports"),
    path("studies/<name>/export/<what>.<ending>", exports.study_file, name="study_file"),
    path("studies/<name>/export/ready/<file>", exports.prepared_file, name="prepared_file"),
    path(
        "studies/<name>/runs/<int:number>/rates.<ending>",
        exports.study_file,
        {"what": "rates"},
        name="rates_file",
    ),
    # Maintenance
    *(
        path(f"{deleting.PLURALS[noun]}/<name>/delete/", view, name=f"delete_{noun}")
        for noun, view in deleting.VIEWS.items()
    ),
    path("health/", health.health, name="health"),
    # The API
    path("api/docs", api.docs, name="api_docs"),
    path("api/openapi.json", api.openapi, name="api_schema"),
    re_path("^api/", api.api, name="api"),
]
handler400, handler404, handler500 = errors.bad_request, errors.not_found, errors.fault
