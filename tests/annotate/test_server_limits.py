"""Requests at and past the limits, against a server with a cap on its memory and its files."""

import sys
from contextlib import suppress
from http.client import HTTPConnection

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotate import limits
from annotate.models import Annotator, Job, Judgment
from annotate.services import tokens
from annotate.services.accounts import one_time_path
from annotate.services.studies.annotators import invite
from benchmarks.visitor import Visitor

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It needs Linux's prlimit.")
MOST_MEMORY, MOST_FILE, MOST_SECONDS = 400 * 2**20, 600 * 2**20, 30
MEBIBYTE = b"word\tattribute1\n" * 2**16


@pytest.fixture
def visitor(site):
    import resource

    resource.prlimit(site.server.pid, resource.RLIMIT_DATA, (MOST_MEMORY,) * 2)
    resource.prlimit(site.server.pid, resource.RLIMIT_FSIZE, (MOST_FILE,) * 2)
    visitor = Visitor(site.url)
    visitor.connection.timeout = MOST_SECONDS
    return visitor


def upload(visitor, parts, length=None):
    """Send a file in these parts, and announce that length. With none, it goes in chunks."""
    start = (
        b'--b\r\nContent-Disposition: form-data; name="name"\r\n\r\nbig\r\n'
        b'--b\r\nContent-Disposition: form-data; name="path"; filename="big.tsv"\r\n\r\n'
    )
    end = b"\r\n--b--\r\n"
    headers = visitor.headers | {
        "Cookie": "; ".join(map("=".join, visitor.cookies.items())),
        "X-CSRFToken": visitor.cookies.get("csrftoken", ""),
        "Content-Type": "multipart/form-data; boundary=b",
    }
    if length:
        headers["Content-Length"] = str(len(start) + length + len(end))
    connection = HTTPConnection("127.0.0.1", visitor.connection.port, MOST_SECONDS)
    with suppress(ConnectionError):  # The server need not hear a refused request out.
        connection.request("POST", "/new/counts/", [start, *parts, end], headers)
    response = connection.getresponse()
    return response.status, response.read1().decode()


def test_an_upload_past_the_limit_is_refused_before_it_is_sent(visitor, owner):
    status, text = upload(visitor, [], limits.MOST_STRANGER_BYTES)
    assert status == 413 and "512 KiB" in text

    visitor.fetch(one_time_path(owner, "demo"))
    status, text = upload(visitor, [], limits.MOST_UPLOAD_BYTES)
    assert status == 413 and "4 GiB" in text


def test_a_valid_token_raises_the_limit_to_that_of_the_api(visitor, owner):
    visitor.headers["Authorization"] = "Bearer headtail_unknown"
    assert "512 KiB" in upload(visitor, [], limits.MOST_STRANGER_BYTES)[1]

    visitor.headers["Authorization"] = f"Bearer {tokens.make(owner=owner, name='script')}"
    assert upload(visitor, [MEBIBYTE], 2**20)[0] != 413
    status, text = upload(visitor, [], limits.MOST_API_BYTES)
    assert status == 413 and "2 MiB" in text


def test_a_strangers_endless_request_is_cut_off(visitor):
    assert upload(visitor, [MEBIBYTE] * 1000)[0] == 413


def test_an_upload_larger_than_the_servers_memory_is_kept_whole(visitor, owner, signed_in):
    visitor.fetch(one_time_path(owner, "demo"))

    assert upload(visitor, [MEBIBYTE] * 420, 420 * 2**20)[0] == 302

    job = Job.objects.get()
    assert (job.uploads / "0" / "big.tsv").stat().st_size == 420 * 2**20 > MOST_MEMORY
    signed_in.post(job.get_absolute_url(), {"discard": ""})
    assert not job.uploads.exists()


def test_an_upload_has_at_most_a_thousand_files(signed_in):
    def send(files):
        paths = [SimpleUploadedFile(f"{k}.txt", b"word") for k in range(files)]
        return signed_in.post(
            "/new/corpus/", {"name": "c", "context": "dependency", "paths": paths}
        )

    refused = send(1001)

    assert refused.status_code == 400 and "1,000 files" in refused.text
    assert send(1000).status_code == 302


def test_a_full_batch_is_taken_and_a_larger_one_refused(visitor, new_study):
    study = new_study(train=limits.MOST_BATCH - 20)
    visitor.fetch(invite(study=study, names=["first"])[0].path)
    batch = [
        {"pair": pair.pk, "sense": "good", "ease": "unsure", "ms": 10**6, "guidelines": 1}
        for pair in study.pairs.all()
    ]

    with pytest.raises(RuntimeError, match="400.*limit of 1,000"):
        visitor.json("/studies/pilot/exchange/", {"judgments": batch + batch[:1]})
    reply = visitor.json("/studies/pilot/exchange/", {"judgments": batch, "want": 10**30})

    assert sorted(reply["saved"]) == sorted(answer["pair"] for answer in batch)
    assert not reply["refused"]
    assert Judgment.objects.count() == limits.MOST_BATCH


def test_crowd_sign_ups_stop_at_the_limit_and_those_inside_go_on(visitor, site, study, command):
    link = command("study", "pilot", "--crowd", "open")["crowd_path"]
    Annotator.objects.bulk_create(
        Annotator(study=study, name=f"crowd:{k}", from_crowd=True)
        for k in range(limits.MOST_CROWD_SIGN_UPS - 1)
    )

    visitor.fetch(f"{link}?participant=last")
    with pytest.raises(RuntimeError, match="(?s)429.*The study is busy"):
        Visitor(site.url).fetch(f"{link}?participant=one-more")

    assert b'id="head"' in visitor.fetch(f"{link}?participant=last")
    assert study.annotators.count() == limits.MOST_CROWD_SIGN_UPS
