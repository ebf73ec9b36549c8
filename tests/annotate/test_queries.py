"""A page's number of queries does not grow with what it shows."""

from django.core.cache import cache
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotate.models import Gold, Job
from annotate.services import tables, tokens
from annotate.services.accounts import researcher_named
from annotate.services.counts import save_counts
from annotate.services.evaluation import golds, sweeps
from annotate.services.jobs import queue
from annotate.services.runs import training
from annotate.services.studies import annotators, colleagues, sampling, study_settings
from simcore.progress import silent
from tests.support.addresses import RULES, Lab, routes
from tests.support.work import Judge


def add_more_of_everything(lab, name, folder):
    owner, study = lab.owner, lab.study
    counts = save_counts(owner, name, lab.counts.open(), silent)
    for source, called in ((lab.counts, name), (counts, f"{name}-too")):
        table = tables.rank(owner=owner, name=called, counts=source, top=5)
    sampling.sample(owner=owner, name=name, table=lab.table, train=8, test=2)
    study.refresh_from_db()
    study_settings.set_overlap(study=study, overlap=study.overlap + 1, overlap_share=1)
    judge = Judge(study, name)
    judge.answer(judge.take(30), "bad")
    for excluded in (True, False):
        annotators.exclude(annotator=lab.annotator, by=owner, reason=name, excluded=excluded)
    study_settings.set_guidelines(study=study, text=name)
    colleagues.add_colleague(study=study, name=researcher_named(name)[0].username)
    training.retrain(study=study)
    gold = golds.import_gold(owner=owner, name=name, kind="ratings", paths=[folder / "ratings.tsv"])
    golds.evaluate(owner=owner, table=lab.table, standards=[gold])
    golds.evaluate(owner=owner, table=table, standards=[Gold.named("private")])
    sweeps.plan(owner=owner, name=name, inputs=[table, gold])
    queue.start(name, Job.Task.RETRAIN, owner, study=study)
    tokens.make(owner=owner, name=name)


def test_every_address_takes_a_fixed_number_of_queries(signed_in, owner, toy_table, tmp_path):
    lab = Lab(owner, toy_table.counts, tmp_path)
    headers = {"Authorization": f"Bearer {tokens.make(owner=owner, name='script')}"}
    addresses = [lab.address(r, name) for r, name in routes() if "link" not in RULES[name].admits]

    def queries(address):
        cache.clear()  # Otherwise the number would depend on the pages that were opened before.
        with CaptureQueriesContext(connection) as made:
            status = signed_in.get(address, headers=headers).status_code
        # 405 is for addresses that take only a POST, and 403 for the annotators' own page.
        assert status < 400 or status == 405 or address.endswith("/label/"), (address, status)
        return len(made)

    add_more_of_everything(lab, "second", tmp_path)
    queries("/api/studies")  # A token's first use is recorded.
    before = {address: queries(address) for address in addresses}
    add_more_of_everything(lab, "third", tmp_path)

    assert {address: queries(address) for address in addresses} == before
    assert max(before.values()) < 30
