"""Several servers and workers on one database and data folder."""

import itertools
import re
from collections import Counter
from functools import partial

from annotate.models import Job, Judgment
from annotate.services.jobs import attempts, queue
from annotate.services.studies.annotators import invite
from benchmarks.visitor import Visitor
from tests.support.processes import in_threads, wait_until


def label_until_finished(annotator, sites):
    """Send each request to the next server, as a load balancer might."""
    visitors, pairs = [Visitor(site.url) for site in sites], []
    for visitor in visitors:
        visitor.cookies = visitors[0].cookies
    visitors[0].fetch(annotator.path)
    for visitor in itertools.islice(itertools.cycle(visitors), 5000):
        answers = [{"pair": pair, "sense": "good", "ease": "sure"} for pair in pairs[:3]]
        reply = visitor.json("/studies/pilot/exchange/", {"judgments": answers, "want": 6})
        pairs = [pair["id"] for pair in reply["pairs"]]
        if reply["state"] == "finished":
            return
    raise AssertionError("The pairs never ran out.")


def test_no_pair_goes_past_the_overlap_and_no_job_runs_twice(capfd, new_site, new_study, owner):
    study = new_study(train=100, test=20, overlap=3)
    sites = [new_site() for _ in range(2)]
    team = invite(study=study, names=[f"a{k}" for k in range(12)])

    in_threads(*(partial(label_until_finished, who, sites) for who in team))
    for k in range(30):
        queue.start(
            "Sample",
            Job.Task.SAMPLE,
            owner,
            owner=owner,
            name=f"s{k}",
            table=study.table,
            train=80,
            test=20,
        )
    wait_until(lambda: not Job.objects.filter(state__in=Job.ACTIVE).exists(), 180)

    thrice = dict.fromkeys(study.pairs.values_list("id", flat=True), 3)
    assert Counter(Judgment.objects.values_list("pair", flat=True)) == thrice
    assert list(Job.objects.values_list("state", "attempt")) == [("done", 1)] * 30
    workers = re.findall(r"\[(\d+)\] \S+ Job \S+ started", capfd.readouterr().err)
    assert len(workers) == 30
    assert len(set(workers)) > 1


def test_workers_that_race_for_jobs_each_get_their_own(transactional_db, owner):
    queued = [queue.start("Job", Job.Task.RETRAIN, owner) for _ in range(60)]

    claimed = in_threads(*[lambda: list(iter(attempts.claim, None))] * 8)

    assert Counter(itertools.chain(*claimed)) == Counter(queued)
