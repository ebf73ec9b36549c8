"""The first page leads to the next step, and shows only the jobs that matter now."""

from datetime import timedelta

from django.utils import timezone

from annotate.models import Job, Study
from annotate.services import tables
from annotate.services.runs.training import retrain


def steps(client):
    """Where each goal leads, by the last word of its title. Every such page must open."""
    found = {goal.title.split()[-1]: goal.step.address for goal in client.get("/").context["goals"]}
    assert [address for address in found.values() if client.get(address).status_code != 200] == []
    return found


def test_a_newcomer_is_welcomed_and_can_start_on_every_goal(signed_in):
    page = signed_in.get("/").text

    assert "Welcome" in page and "Your work" not in page
    assert steps(signed_in) == {
        "pairs": "/new/corpus/",
        "systems": "/new/table/",
        "thesaurus": "/new/corpus/",
        "study": "/new/study/",
        "words": "/new/vectors/",
        "standard": "/golds/",
    }


def test_the_steps_follow_the_work(signed_in, owner, table, new_study, tmp_path):
    assert steps(signed_in)["pairs"] == "/tables/toy/sample/"
    assert steps(signed_in)["systems"] == "/new/table/"

    path = tmp_path / "other.tsv"
    path.write_text("head\ttail\tsimilarity\nw001\tw031\t0.9\nw002\tw032\t0.8\n")
    other = tables.import_table(owner=owner, name="other", path=path)
    assert steps(signed_in)["systems"] == "/tables/other/sample/?others=toy"

    new_study(others=[other], train=8, test=2)
    found = steps(signed_in)
    assert found["pairs"] == found["systems"] == found["thesaurus"] == "/studies/pilot/"
    assert found["study"] == "/studies/pilot/annotators/"

    Study.objects.update(state="closed")
    assert steps(signed_in)["pairs"] == "/tables/other/sample/"
    assert 'href="/studies/pilot/"' in signed_in.get("/").text


def test_counts_lead_to_a_table(signed_in, table):
    table.delete()

    assert set(steps(signed_in).values()) == {"/counts/toy/rank/", "/golds/"}


def test_a_trained_study_leads_to_its_thesaurus(signed_in, judged_study):
    retrain(study=judged_study)

    assert steps(signed_in)["thesaurus"] == "/studies/pilot/thesaurus/"


def test_old_failures_are_folded_away(signed_in, owner):
    def job(title, state, hours_ago):
        created = timezone.now() - timedelta(hours=hours_ago)
        Job.objects.create(owner=owner, title=title, state=state, created=created, arguments={})

    job("long", "running", 50)
    job("old", "failed", 25)
    job("mended", "failed", 2)
    job("mended", "done", 1)
    job("unwanted", "cancelled", 1)
    for hours in (3, 4, 5, 6):
        job(f"new {hours}", "failed", hours)

    context = signed_in.get("/").context[0]

    assert [job.title for job in context["jobs"]] == ["long", "new 3", "new 4", "new 5"]
    assert [job.title for job in context["earlier_jobs"]] == ["unwanted", "mended", "new 6", "old"]
