"""Every address of the site, who may open it, and a lab in which each one leads somewhere."""

import re
from dataclasses import dataclass, field, replace
from urllib.parse import urlencode

from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import URLResolver, get_resolver

import simcore
from annotate.models import Job
from annotate.services import accounts, tables
from annotate.services.counts import save_counts
from annotate.services.evaluation import golds, sweeps
from annotate.services.jobs import queue
from annotate.services.precision import estimating
from annotate.services.runs import export_jobs, training
from annotate.services.studies import (
    annotators,
    colleagues,
    control_pairs,
    rulings,
    sampling,
    study_settings,
)
from annotate.services.thesaurus.lists import thesaurus_of
from annotate.services.vectors import save_vectors
from simcore.progress import silent
from tests.support.work import Judge

# Whatever a user can type or upload in this lab starts with these characters.
MARKUP = "<script>\"'&\\input{x}$"


@dataclass(frozen=True)
class Rule:
    """Calling a rule fills in the address. A name that is not in it goes into the query."""

    admits: str
    values: dict = field(default_factory=dict)
    body: dict = field(default_factory=dict)  # what a POST must hold to get as far as the work

    def __call__(self, **values):
        return replace(self, values=values)

    def sending(self, **body):
        return replace(self, body=body)


ANYONE = Rule("anyone")
LINK = Rule("whoever has the link")
ANNOTATOR = Rule("annotator")  # of this study
RESEARCHER = Rule("owner colleague outsider")  # Each sees only their own and shared work.
SHARED = Rule("owner colleague")
OWNER = Rule("owner")

WORD, OTHER = f"{MARKUP}w001", f"{MARKUP}w031"
# By the name in `urlpatterns`. An operation of the API takes a token in place of a sign-in.
RULES = {
    "account": RESEARCHER,
    "adjudicate": SHARED,
    "agreement": SHARED,
    "annotator": SHARED,
    "api:add_judgments": SHARED.sending(
        judgments=[{"head": WORD, "tail": "y", "annotator": "z", "answer": "good"}]
    ),
    "api:add_pairs": SHARED.sending(pairs=[{"head": WORD, "tail": "y"}]),
    "api:build_thesaurus": SHARED,
    "api:cancel_job": OWNER,
    "api:create_study": RESEARCHER.sending(name="fresh"),
    "api:estimate_precision": SHARED,
    "api:export_bundle": SHARED,
    "api:export_counts": SHARED,
    "api:export_precision": SHARED,
    "api:export_predictions": SHARED,
    "api:export_study": SHARED(what="labels"),
    "api:export_table": SHARED,
    "api:export_thesaurus": SHARED,
    "api:fetch_ready": SHARED(file="bundle.zip"),
    "api:invite": SHARED.sending(names=["z"]),
    "api:list_counts": RESEARCHER,
    "api:list_ready": SHARED,
    "api:list_runs": SHARED,
    "api:list_studies": RESEARCHER,
    "api:list_tables": RESEARCHER,
    "api:list_vectors": RESEARCHER,
    "api:read_agreement": SHARED,
    "api:read_entry": SHARED(word=WORD),
    "api:read_job": OWNER,
    "api:read_latest_run": SHARED,
    "api:read_neighbours": SHARED(word=WORD),
    "api:read_precision": SHARED,
    "api:read_progress": SHARED,
    "api:read_run": SHARED,
    "api:read_study": SHARED,
    "api:read_thesaurus": SHARED,
    "api:retrain": SHARED,
    "api:sample_table": SHARED.sending(name="fresh", train=8, test=2),
    "api_docs": ANYONE,
    "api_schema": ANYONE,
    "audit": SHARED,
    "catalogue_file": SHARED,
    "compare": SHARED,
    "build_thesaurus": SHARED,
    "check_thesaurus": SHARED,
    "compare_runs": SHARED(first=1, second=1),
    "count": RESEARCHER,
    "counts": SHARED,
    "counts_file": SHARED,
    "counts_picture": SHARED(of="frequency", ending="svg"),
    "counts_pictures": SHARED,
    "crowd": LINK,
    "delete_counts": OWNER,
    "delete_gold": OWNER,
    "delete_study": OWNER,
    "delete_sweep": OWNER,
    "delete_table": OWNER,
    "delete_vectors": OWNER,
    "embed": RESEARCHER,
    "entry": SHARED(head=WORD),
    "entry_editor": SHARED(head=WORD),
    "entry_examples": SHARED(head=WORD, tail=OTHER),
    "evaluate": SHARED,
    "examples": SHARED(word=WORD, attribute=MARKUP),
    "exchange": ANNOTATOR,
    "exports": SHARED,
    "gold": OWNER,
    "golds": RESEARCHER,
    "guide": SHARED,
    "health": ANYONE,
    "home": RESEARCHER,
    "import_counts": RESEARCHER,
    "import_gold": RESEARCHER(kind="ratings"),
    "import_labels": SHARED,
    "import_study": RESEARCHER,
    "import_table": RESEARCHER,
    "import_vectors": RESEARCHER,
    "job": OWNER,
    "join": LINK,
    "label": ANNOTATOR,
    "label_it": SHARED,
    "links": SHARED,
    "manual": ANYONE,
    "manual_page": ANYONE(page="tutorial.md"),
    "new_sweep": RESEARCHER,
    "pair": SHARED(head=WORD, tail=OTHER),
    "pairs": SHARED,
    "precision": SHARED,
    "precision_figure": SHARED(ending="svg"),
    "precision_file": SHARED(ending="tex"),
    "prepared_file": SHARED(file="bundle.zip"),
    "question": SHARED,
    "question_file": SHARED,
    "question_preview": SHARED,
    "rank": SHARED,
    "rank_vectors": SHARED,
    "rates_file": SHARED(ending="tex"),
    "change_control_pair": SHARED,
    "retrain": SHARED,
    "retrain_sources": SHARED,
    "rule": SHARED,
    "run": SHARED,
    "run_figure": SHARED(what="curve", ending="svg"),
    "runs": SHARED,
    "sample": SHARED,
    "set_state": SHARED,
    "sign_in": ANYONE,
    "sign_out": RESEARCHER,
    "study": SHARED,
    "study_file": SHARED(what="judgments"),
    "study_settings": SHARED,
    "sweep": OWNER,
    "sweep_file": OWNER(ending="tex"),
    "sweep_plot": OWNER(gold=0, figure=0, own=0, ending="svg"),
    "sweeps": RESEARCHER,
    "table": SHARED,
    "table_file": SHARED,
    "team": SHARED,
    "thesaurus": SHARED,
    "variables": SHARED,
    "vectors": SHARED,
    "vectors_file": SHARED,
    "welcome": LINK(purpose="password"),
    "word": SHARED(word=WORD),
}


def routes():
    """Each route with its name. The API's own stand in for the one that leads to them."""

    def walk(patterns, start="", namespace=""):
        for found in patterns:
            if isinstance(found, URLResolver):
                yield from walk(found.url_patterns, start + str(found.pattern), namespace)
            elif found.name == "api":
                yield from walk(get_resolver("annotate.api.urls").url_patterns, namespace="api:")
            elif found.name != "api-root":
                yield f"/{start}{found.pattern}", f"{namespace}{found.name}"

    return list(walk(get_resolver().url_patterns))


class Lab:
    """One researcher's work. Every name starts with "private", and every text with MARKUP."""

    def __init__(self, owner, toy, folder):
        counts = simcore.Counts(
            toy.matrix,
            *([MARKUP + text for text in texts] for texts in (toy.words, toy.attributes)),
        )
        self.owner, self.counts = owner, save_counts(owner, "private", counts, silent)
        self.table = tables.rank(owner=owner, name="private", counts=self.counts)
        self.study, self.other_study = (
            sampling.sample(owner=owner, name=name, table=self.table, train=80, test=20, overlap=3)
            for name in ("private", "private-too")
        )
        study = self.study
        for k in range(3):
            judge = Judge(study, f"{MARKUP}{k}")
            pairs = list(study.pairs.order_by("serial").values_list("id", flat=True))
            judge.answer(pairs[:: k + 2], "good", ("sure", "unsure")[k % 2])
            judge.answer(set(pairs) - set(pairs[:: k + 2]), "bad")
        self.annotator = judge.annotator
        annotators.exclude(annotator=self.annotator, by=owner, reason=MARKUP)
        annotators.exclude(annotator=self.annotator, by=owner, reason=MARKUP, excluded=False)
        study_settings.set_guidelines(study=study, text=MARKUP)
        study_settings.set_crowd(
            study=study, is_open=True, crowd_quota=5, completion_code=MARKUP, completion_url=""
        )
        colleagues.add_colleague(study=study, name="colleague")
        dense = simcore.Vectors(counts.matrix.toarray(), counts.words)
        vectors = save_vectors(owner, "private", dense, self.counts, silent)
        of_vectors = tables.rank(owner=owner, name="private-vectors", vectors=vectors, top=5)
        shared = sampling.sample(
            owner=owner, name="private-vectors", table=of_vectors, train=8, test=2
        )
        colleagues.add_colleague(study=shared, name="colleague")
        self.pair = study.pairs.first()
        control_pairs.add_control_pair(
            study=study, role="check", head=MARKUP, tail="x", answer="bad"
        )
        self.check = study.pairs.get(role="check")
        rulings.rule(pair=self.pair, answer="good", by=owner)
        self.run = training.retrain(study=study)
        thesaurus_of(self.run)
        estimating.estimate(study=study)
        export_jobs.bundle(study=study)
        rated = [f"{p.head}\t{p.tail}\t{p.serial % 7}\n" for p in study.pairs.all()]
        (ratings := folder / "ratings.tsv").write_text("".join(["Word1\tWord2\tScore\n", *rated]))
        gold = golds.import_gold(owner=owner, name="private", kind="ratings", paths=[ratings])
        golds.evaluate(owner=owner, table=self.table, standards=[gold, study])
        inputs = [self.table, gold]
        sweeps.run(sweep=sweeps.plan(owner=owner, name="private", inputs=inputs), inputs=inputs)
        file = SimpleUploadedFile("<script>.tsv", f"{WORD}\t{OTHER}\t1\n".encode())
        self.job = queue.draft(MARKUP, Job.Task.IMPORT_COUNTS, owner, path=file)
        self.colleague, self.outsider = (
            accounts.researcher_named(name)[0] for name in ("colleague", "outsider")
        )
        self.newcomer = accounts.researcher_named("newcomer")[0]
        self.secrets = {
            "join": self.annotator.token,
            "crowd": study.crowd_token,
            "welcome": accounts.one_time_path(self.newcomer, "password").split("/")[-2],
        }

    def address(self, route, name, **changes):
        given = RULES[name].values | changes
        usual = {
            "name": "private",
            "number": self.annotator.pk if "/annotators/" in route else self.run.number,
            "pair": self.check.pk if "/guide/" in route else self.pair.pk,
            "key": self.job.pk,
            "user_id": self.newcomer.pk,
            "token": self.secrets.get(name),
            "ending": "tsv",
        }
        values = usual | given
        given = {key: value for key, value in given.items() if f"{key}>" not in route}
        path = re.sub(r"<(?:\w+:)?(\w+)>", lambda found: str(values[found[1]]), route)
        return f"{path}?{urlencode(given)}" if given else path
