"""A failed, refused or cancelled job opens its form again, with its settings and its upload."""

import html
import re

import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from annotate.models import Counts, Job, Study, Sweep
from annotate.services.accounts import researcher_named
from annotate.services.jobs import queue
from annotate.views.reopening import NOT_KEPT, UPLOAD_NOT_KEPT
from simcore.studies.question_files import as_toml
from simcore.studies.questions import BUILT_IN
from tests.support.work import text_of

COUNTS = "apple\tred\t3\npear\tred\t2\n"
PAIRS = "Head,Tail,Sense\napple,pear,good\n"


def file(name, text):
    return SimpleUploadedFile(name, text.encode())


def form_of(page, section=None):
    return page.context["forms"][section] if section else page.context["form"]


def as_shown(form):
    """What a browser sends if nothing is touched."""
    values = {}
    for field in form:
        value = field.value()
        if field.name in getattr(form, "kept_uploads", ()):
            values.setdefault("keep_upload", []).append(field.name)
        elif field.widget_type not in ("file", "clearablefile") and value not in (None, [], ()):
            values[field.name] = value
    return {name: value for name, value in values.items() if value is not False}


@pytest.fixture
def send(signed_in):
    def send(address, section=None, **changes):
        values = as_shown(form_of(signed_in.get(address), section)) | changes
        return signed_in.post(address, values | ({"do": section} if section else {}))

    return send


@pytest.fixture
def way_back(signed_in):
    """Return the address that a job's page offers for changing the settings."""

    def way_back(sent):
        assert sent.status_code == 302, sent.text
        return html.unescape(
            re.search(r'href="([^"]*\?job=[^"#]*)', signed_in.get(sent.url).text)[1]
        )

    return way_back


def test_a_failed_count_is_mended_without_a_new_upload(signed_in, send, finish, way_back):
    texts = [file("text.txt", "the cat sat\nthe dog sat\n"), file("text.txt", "the cow sat\n")]
    sent = send("/new/corpus/", name="mine", paths=texts, min_frequency=1)
    failure = text_of(finish(sent))
    old, address = Job.objects.get(), way_back(sent)

    page = signed_in.get(address)

    form = form_of(page)
    assert page.status_code == 200 and Job.objects.get() == old
    assert (form["name"].value(), form["min_frequency"].value()) == ("mine", "1")
    assert f"“{form['parse'].label}”" in form.errors["parse"][0]
    assert f"“{form['parse'].label}”" in failure and "--parse" not in failure + page.text
    assert "text.txt, text.txt" in text_of(page) and " required" not in page.text

    finish(send(address, context="sentence", stop_words=0, min_cell=1, min_row_sum=1))

    assert {"cat", "cow"} <= set(Counts.objects.get(name="mine").open().words)
    assert not Job.objects.filter(pk=old.pk).exists()
    assert not old.uploads.exists() and not Job.objects.get().uploads.exists()


def test_a_refused_preview_shows_its_cause_by_the_file_and_takes_another(
    signed_in, send, finish, way_back
):
    address = way_back(send("/new/counts/", name="mine", path=file("c.tsv", "apple\tred\t-3\n")))

    assert "is negative" in form_of(signed_in.get(address)).errors["path"][0]
    finish(send(address, path=file("better.tsv", COUNTS)))

    assert list(Counts.objects.get().open().words) == ["apple", "pear"]


CANCELLED = [
    ("/new/counts/", None, {"name": "new", "path": ("c.tsv", COUNTS), "encoding": "latin-1"}),
    ("/new/table/", None, {"name": "new", "path": ("t.tsv", "apple\tpear\t0.5\n")}),
    ("/new/vectors/", None, {"name": "new", "path": ("v.vec", "1 2\napple 1 2\n")}),
    ("/new/encoding/", None, {"name": "new", "model": "some-model", "words": "toy"}),
    ("/new/gold/ratings/", None, {"name": "new", "paths": ("g.tsv", "apple\tpear\t3\n")}),
    ("/new/study/", None, {"name": "new", "path": ("p.csv", PAIRS)}),
    ("/studies/pilot/import/", None, {"path": ("p.csv", PAIRS)}),
    ("/counts/toy/rank/", None, {"name": "new", "top": 7}),
    ("/tables/toy/sample/", None, {"name": "new", "train": 7}),
    ("/tables/toy/evaluate/", None, {"studies": ["pilot"]}),
    ("/studies/pilot/settings/", "extend", {"train": 7}),
    (
        "/studies/pilot/guide/",
        "known",
        {"file": ("p.csv", PAIRS), "role": "check", "answer": "good"},
    ),
]


def test_each_form_starts_the_same_job_again_after_a_cancellation(
    send, way_back, study, monkeypatch
):
    monkeypatch.setattr("simcore.vectors.encoders.installed_models", lambda: ["some-model"])

    def contents(job):
        files = [path.read_bytes() for path in sorted(job.uploads.glob("*/*"))]
        return job.task, job.arguments, files

    for address, section, given in CANCELLED:
        given = {name: file(*v) if isinstance(v, tuple) else v for name, v in given.items()}
        if "words" in given:
            given["words"] = study.table.counts_id
        sent = send(address, section, **given)
        assert sent.status_code == 302, (address, form_of(sent, section).errors)
        first = Job.objects.get()
        queue.queue(first)
        queue.cancel(first)
        before = contents(first)

        assert send(way_back(sent), section).status_code == 302, address

        second = Job.objects.get()
        assert second != first and contents(second) == before, address
        second.delete()


def test_a_stopped_sweep_starts_again_under_another_name(signed_in, send, way_back, judged_study):
    sent = send("/new/sweep/", name="first", tables=["toy"], studies=["pilot"])
    queue.cancel(Job.objects.get())
    address = way_back(sent)

    # The stopped sweep keeps its name and its scores, since it can still be resumed.
    assert send(address, name="second").status_code == 302

    assert Sweep.objects.get(name="second").recipe == Sweep.objects.get(name="first").recipe


def test_the_upload_outlasts_a_form_that_is_refused(signed_in, send, finish, way_back):
    address = way_back(send("/new/counts/", name="mine", path=file("c.tsv", COUNTS)))

    refused = send(address, name="not a name")

    assert refused.status_code == 400 and list(form_of(refused).errors) == ["name"]
    finish(signed_in.post(address, as_shown(form_of(refused)) | {"name": "other"}))
    assert Counts.objects.get().name == "other"


def test_an_optional_upload_can_be_left_out_but_is_never_lost_unseen(
    signed_in, send, way_back, table
):
    question = as_toml(BUILT_IN["relation"])
    sent = send(
        "/tables/toy/sample/", name="new", train=8, test=2, question_file=file("q.toml", question)
    )
    queue.cancel(Job.objects.get())
    address = way_back(sent)
    in_another_tab = as_shown(form_of(signed_in.get(address)))

    send(address, keep_upload=[])
    late = signed_in.post(address, in_another_tab)

    assert Job.objects.get().arguments["question"] == {"value": "sense"}
    assert form_of(late).errors == {"question_file": [UPLOAD_NOT_KEPT]}
    assert not Study.objects.exists()


def test_only_its_owner_reopens_a_job_and_only_on_its_own_page(signed_in, send, way_back):
    address = way_back(send("/new/counts/", name="secret", path=file("secret.tsv", COUNTS)))
    other = Client()
    other.force_login(researcher_named("other")[0], "django.contrib.auth.backends.ModelBackend")
    elsewhere = address.replace("/counts/", "/table/")

    for client, tried in ((other, address), (signed_in, elsewhere), (signed_in, f"{address}x")):
        page = client.get(tried)
        assert "secret" not in page.text and NOT_KEPT in html.unescape(page.text)
        assert client.post(tried, {"name": "new", "keep_upload": "path"}).status_code == 400

    assert list(settings.HOME.glob(f"uploads/{Job.objects.get().pk.hex}/*/secret.tsv"))


def test_a_job_that_runs_again_cannot_be_replaced(signed_in, send, way_back):
    address = way_back(send("/new/counts/", name="mine", path=file("c.tsv", COUNTS)))
    queue.queue(Job.objects.get())

    assert signed_in.post(address, {"name": "new", "keep_upload": "path"}).status_code == 400
    assert Job.objects.get().state == "waiting"
