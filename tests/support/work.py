"""A researcher with some work: small counts in which words of one topic are alike."""

import io
import json
import random
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from django.core.management import call_command
from scipy import sparse

import simcore
from simcore.progress import silent

TOPICS = 30


def text_of(response):
    """A page's HTML, with its white space folded as a browser folds it."""
    return " ".join(response.content.decode().split())


def topic_of(word):
    return int(word.removeprefix("w")) % TOPICS


@pytest.fixture(scope="session")
def toy_table():
    rng = np.random.default_rng(0)
    topics = rng.gamma(0.1, 8, (TOPICS, 400))
    rates = (topics[np.arange(300) % TOPICS] + 0.3) * rng.uniform(0.05, 0.6, (300, 1))
    words, attributes = [f"w{k:03}" for k in range(300)], [f"-amod-a{k}" for k in range(400)]
    return simcore.rank(simcore.Counts(sparse.csr_array(rng.poisson(rates)), words, attributes))


@pytest.fixture(autouse=True)
def _seeded_ids_and_dealing(request, monkeypatch):
    """So that a test meets the same pairs every time. A real server still deals by chance."""
    if {"db", "transactional_db"} & set(request.fixturenames):
        random.seed(0)
        seeded = SimpleNamespace(urandom=random.Random(0).randbytes)
        monkeypatch.setattr("annotate.services.studies.pairs.os", seeded)


@pytest.fixture
def owner(db, settings):
    """The first researcher. Their files go with their rows, or every backup would copy them."""
    from annotate.services.accounts import first_researcher

    yield first_researcher()
    shutil.rmtree(settings.HOME / "store", ignore_errors=True)


@pytest.fixture
def signed_in(client, owner):
    client.force_login(owner, "django.contrib.auth.backends.ModelBackend")
    return client


@pytest.fixture
def table(owner, toy_table):
    from annotate.services.counts import save_counts
    from annotate.services.tables import save_table

    return save_table(
        owner, "toy", save_counts(owner, "toy", toy_table.counts, silent), toy_table, silent
    )


@pytest.fixture
def new_study(owner, table):
    from annotate.services.studies.sampling import sample

    def new(name="pilot", train=80, test=20, **options):
        return sample(owner=owner, name=name, table=table, train=train, test=test, **options)

    return new


@pytest.fixture
def study(new_study):
    return new_study()


class Judge:
    """An annotator at the exchange, without HTTP."""

    def __init__(self, study, name, **invitation):
        from annotate.services.studies.annotators import invite

        (self.annotator,) = invite(study=study, names=[name], **invitation)

    @classmethod
    def of(cls, annotator):
        judge = cls.__new__(cls)
        judge.annotator = annotator
        return judge

    def send(self, judgments=(), slips=(), want=None):
        from annotate.services.labelling.exchange import exchange

        who = self.annotator
        return exchange(
            study_id=who.study_id, key=who.key, judgments=judgments, slips=slips, want=want
        )

    def take(self, want=60):
        return [pair["id"] for pair in self.send(want=want)["pairs"]]

    def answer(self, pairs, sense="good", ease="sure", ms=1500, want=None):
        return self.send(
            [{"pair": p, "sense": sense, "ease": ease, "ms": ms} for p in pairs], want=want
        )

    def answer_all(self):
        """Call two words of one topic good, and be unsure of about one pair in four."""
        while pairs := self.send(want=200)["pairs"]:
            for pair in pairs:
                alike = topic_of(pair["head"]) == topic_of(pair["tail"])
                pair |= {"pair": pair["id"], "sense": "good" if alike else "bad", "ms": 1500}
                pair["ease"] = "sure" if int(pair["tail"][1:]) % 4 else "unsure"
            self.send(pairs)


@pytest.fixture
def judged_study(study):
    Judge(study, "first").answer_all()
    return study


@pytest.fixture
def command(db):
    """Run a command in this process, and return its JSON, or with `text` what it prints."""

    def run(*arguments, text=False):
        out = io.StringIO()
        call_command(
            *map(str, arguments), *["--json"] * (not text), stdout=out, stderr=io.StringIO()
        )
        return out.getvalue() if text else json.loads(out.getvalue())

    return run


@pytest.fixture
def finish(signed_in):
    """Follow a form's response: confirm any preview, do the job, and return the last page."""
    from annotate.server.worker import work_once

    def follow(response):
        assert response.status_code == 302, response.content.decode()
        if signed_in.get(response.url).context["job"].state == "draft":
            signed_in.post(response.url, {"queue": ""})
        assert work_once()
        return signed_in.get(response.url, follow=True)

    return follow
