"""Gold standards, evaluations and sweeps, through the commands and the pages."""

import re
import zipfile

import polars as pl
import pytest
from django.core.management import CommandError
from django.db import connection
from django.test.utils import CaptureQueriesContext

import simcore
from annotate.models import Evaluation, Gold, Job, Sweep, Table
from annotate.services.accounts import researcher_named
from annotate.services.evaluation import golds, sweeps
from annotate.services.jobs import queue
from tests.support.gold import mixed_lmf, toy_files
from tests.support.work import Judge, text_of

wordnet_loop = pytest.importorskip("benchmarks.wordnet_loop")
GRID = ["--counts", "toy", "--measures", "dice", "--weights", "frequency", "ppmi"]


@pytest.fixture
def files(tmp_path):
    with wordnet_loop.installed(tmp_path / "empty", []):
        yield toy_files(tmp_path)


@pytest.fixture
def options(files):
    return [part for kind, path in files.items() for part in (f"--{kind}", path)]


@pytest.fixture
def norms(owner, files):
    paths = [files["associations"]]
    return golds.import_gold(owner=owner, name="norms", kind="associations", paths=paths)


@pytest.fixture
def stopped(owner, table, norms):
    """A sweep that was stopped after the first of its two tables."""

    def stop(stage, share):
        if stage == "Table 2 of 2":
            raise KeyboardInterrupt

    inputs, grid = [table.counts, norms], {"measures": ["dice"], "weights": ["frequency", "ppmi"]}
    sweep = sweeps.plan(owner=owner, name="grid", inputs=inputs, **grid)
    with pytest.raises(KeyboardInterrupt):
        sweeps.run(sweep=sweep, inputs=inputs, progress=stop)
    return sweep


def test_evaluate_gives_the_librarys_figures_and_reads_a_file_once(
    command, table, files, options, monkeypatch
):
    found = command("evaluate", "toy", *options)
    for kind, path in files.items():
        alone = simcore.evaluate(table.open(), getattr(simcore, f"read_{kind}")(path))
        assert found[kind] == {"gold": path.stem, **alone}
    assert found["associations"]["coverage"] == 200 / 201
    assert found["associations"]["precision"]["1"] > 0.9
    assert found["wordnet"]["bands"]["high"]["1"]["cohyponyms"] > 0.9
    assert found["ratings"]["spearman"] > 0.8
    monkeypatch.setattr(simcore, "read_wordnet", None)
    assert "200 of 201 cues have a list" in command("evaluate", "toy", *options, text=True)
    assert (Gold.objects.count(), Evaluation.objects.count()) == (3, 3)


def test_a_changed_file_is_a_new_gold_standard(command, table, files):
    command("evaluate", "toy", "--ratings", files["ratings"])
    files["ratings"].write_text("w001,w031,1\nw001,w002,9\n")
    found = command("evaluate", "toy", "--ratings", files["ratings"])["ratings"]
    assert (found["gold"], found["spearman"]) == ("rated-2", pytest.approx(-1))


def test_a_folder_or_a_pattern_stands_for_its_files(command, table, files, tmp_path):
    (folder := tmp_path / "usf").mkdir()
    path = files["associations"].rename(folder / "norms.csv")
    found = [command("evaluate", "toy", "--associations", p) for p in (folder, folder / "*", path)]
    assert found[0] == found[1] == found[2] and Gold.objects.count() == 1


def test_one_bad_file_stores_nothing(command, table, files, options):
    files["ratings"].write_text("word1,word2,score\na,b,x\n")
    with pytest.raises(CommandError, match="rated.csv, line 2"):
        command("evaluate", "toy", *options)
    assert not Gold.objects.exists()


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("evaluate toy", "Say what to score on"),
        ("evaluate toy --ratings absent.csv", "absent.csv"),
        ("evaluate toy --gold norms --associations more.csv", "one gold standard of each kind"),
        ("evaluate toy --labels pilot", "no labels yet"),
        ("sweep s", "No sweep named"),
        ("sweep s --counts toy", "needs a gold standard"),
        ("sweep s --gold norms", "needs counts"),
        ("sweep s --counts toy --gold norms --weights heavy", "no weight “heavy”"),
        ("sweep s --counts toy --gold norms --out s.doc", "names no format"),
    ],
)
def test_a_slip_is_named_and_leaves_nothing(command, study, norms, arguments, message):
    with pytest.raises(CommandError, match=message):
        command(*arguments.split())
    assert not Sweep.objects.exists() and not Evaluation.objects.exists()


def test_a_table_is_scored_on_a_studys_labels_and_models_are_named(command, study, signed_in):
    Judge(study, "machine").answer_all()
    study.annotators.update(kind="model")
    found = command("evaluate", "toy", "--labels", "pilot")["labels"]
    assert (found["coverage"], found["model_labelled"]) == (1, 100)
    assert found["all"]["auc"] > 0.7
    assert "model-labelled" in command("evaluate", "toy", "--labels", "pilot", text=True)
    assert "Model-labelled" in signed_in.get("/tables/toy/evaluate/").text


def test_sweep_writes_its_tables_and_shows_them_again(command, table, options, tmp_path):
    out = [tmp_path / "s.csv", tmp_path / "s.tex"]
    found = command("sweep", "s", *GRID, "--tables", "toy", *options, "--out", *out)
    assert [s["weight"] for s in found["settings"]] == ["frequency", "ppmi", None]
    rhos = [result["spearman"] for result in found["golds"]["rated"]["results"]]
    assert pl.read_csv(out[0]).filter(Gold="rated", Items="shared")["Value"].to_list() == rhos
    assert len(set(re.findall(r"\\caption\{[^.]+", out[1].read_text()))) == 8
    assert command("sweep", "s") == found
    assert "200 cues that all tables cover" in command("sweep", "s", text=True)
    assert not Sweep.named("s").folder.exists()
    with pytest.raises(CommandError, match="exists, with other settings"):
        command("sweep", "s", *GRID, *options)


@pytest.mark.parametrize("again", [[], [*GRID, "--gold", "norms"]])
def test_the_command_resumes_a_sweep(command, stopped, again, capsys):
    resumed = command("sweep", "grid", *again)
    stages = capsys.readouterr().err
    assert "Table 2 of 2" in stages and "Table 1 of 2" not in stages
    assert resumed["golds"] == command("sweep", "whole", *GRID, "--gold", "norms")["golds"]


def test_a_sweep_on_a_cluster_gives_the_same_results(command, table, norms):
    from tests.simcore.test_cluster import distributed, local_cluster

    arguments = [*GRID, "--gold", "norms"]
    with local_cluster(1) as cluster, distributed.Client(cluster) as client:
        there = command("sweep", "there", *arguments, "--scheduler", cluster.scheduler_address)
        assert client.run(lambda dask_worker: dask_worker.state.executed_count).popitem()[1] >= 2
    assert there["golds"] == command("sweep", "here", *arguments)["golds"]


def test_compare_and_pictures_as_commands(command, table, tmp_path):
    command("rank", "other", "--counts", "toy", "--measure", "cosine")
    (overlap,) = command("compare", "toy", "other", "--word", "w001", "--top", 9)["overlaps"]
    assert overlap["heads"] == 300 and overlap["common"] > 4
    assert " *" in command("compare", "toy", "other", "--word", "w001", text=True)
    assert "100%" in command("pictures", "toy", "--out", tmp_path / "plots", text=True)
    assert len(list(tmp_path.glob("plots/toy-*.pdf"))) == 3


@pytest.mark.parametrize(
    "kind, previewed, scored",
    [
        ("associations", "w030", "200 of 201 cues"),
        ("wordnet", "toy:1", "270 of the table"),
        ("ratings", "w007", "120 of 120 pairs"),
    ],
)
def test_an_upload_is_previewed_stored_and_scored_on(
    signed_in, finish, table, files, kind, previewed, scored
):
    with files[kind].open("rb") as file:
        sent = signed_in.post(f"/new/gold/{kind}/", {"name": "mine", "paths": file})
    assert previewed in signed_in.get(sent.url).text
    assert not Gold.objects.exists()
    assert "What was read" in finish(sent).text
    assert scored in finish(signed_in.post("/tables/toy/evaluate/", {"golds": "mine"})).text
    assert "coverage" in signed_in.get("/golds/mine/").text
    assert "mine" in signed_in.get("/golds/").text


def test_the_preview_names_a_file_that_is_no_wordnet(signed_in, files):
    with files["ratings"].open("rb") as file:
        sent = signed_in.post("/new/gold/wordnet/", {"name": "mine", "paths": file}, follow=True)
    assert "rated.csv: is not a wordnet" in sent.text


def test_a_page_offers_installed_lexicons_and_takes_no_path(signed_in, finish, files, tmp_path):
    with wordnet_loop.installed(tmp_path / "wn", [files["wordnet"]]):
        asked = {"name": "mine", "lexicon": str(files["wordnet"])}
        assert signed_in.post("/new/gold/wordnet/", asked).status_code == 400
        finish(signed_in.post("/new/gold/wordnet/", asked | {"lexicon": "toy:1"}))
    assert Gold.named("mine").report["nouns"] == 300


def test_a_sweep_from_its_page_to_its_files(signed_in, finish, table, norms):
    asked = {"name": "s", "counts": "toy", "golds": "norms", "measures": "dice", "weights": "pmi"}
    assert signed_in.post("/new/sweep/", asked | {"min_cells": "1 x"}).status_code == 400
    page = finish(signed_in.post("/new/sweep/", asked | {"min_cells": "1, 3"}))
    best = max(r["precision"]["1"] for r in Sweep.named("s").report["golds"]["norms"]["results"])
    assert f'<strong class="best">{best:.3f}' in page.text
    assert "min. count 3" in signed_in.get("/sweeps/s/plot-0-0-0.svg").text
    assert r"\toprule" in signed_in.get("/sweeps/s/results.tex").text
    assert b"Precision" in signed_in.get("/sweeps/s/results.csv").getvalue()
    assert "that it covers" in signed_in.get("/sweeps/s/?own=1").text
    for address in ("?gold=1", "?figure=1", "plot-0-1-0.svg", "results.doc"):
        assert signed_in.get(f"/sweeps/s/{address}").status_code == 404


def test_the_page_resumes_a_sweep_with_one_job(signed_in, finish, stopped):
    assert "1 table has been scored" in signed_in.get("/sweeps/grid/").text
    signed_in.post("/sweeps/grid/")
    assert "Precision" in finish(signed_in.post("/sweeps/grid/")).text
    assert Job.objects.count() == 1


@pytest.mark.parametrize("by_page", [True, False])
def test_a_resumed_sweep_is_no_longer_listed_as_cancelled(signed_in, command, stopped, by_page):
    other = sweeps.plan(owner=stopped.owner, name="other", inputs=sweeps.inputs_of(stopped))
    for sweep in (stopped, other):
        queue.cancel(sweeps.resume(sweep))

    signed_in.post("/sweeps/grid/") if by_page else command("sweep", "grid")

    assert [job.title for job in Job.objects.filter(state="cancelled")] == ["Sweep other"]


def test_deleting_takes_folders_and_scores_and_stops_an_unfinished_sweep(
    signed_in, finish, command, stopped, norms
):
    command("evaluate", "toy", "--gold", "norms")
    command("sweep", "done", "--tables", "toy", "--gold", "norms")
    page = text_of(signed_in.get("/golds/norms/delete/"))
    assert "evaluation of the table toy" in page
    assert "the sweep grid (owned by researcher) can never be finished" in page
    assert "The results of the sweep done (owned by researcher) stay." in page
    finish(signed_in.post("/golds/norms/delete/"))
    assert "norms has been deleted" in signed_in.post("/sweeps/grid/").text
    assert stopped.folder.exists()
    finish(signed_in.post("/sweeps/grid/delete/"))
    assert not (norms.folder.exists() or stopped.folder.exists() or Evaluation.objects.exists())


def test_a_backup_holds_gold_standards_and_steps(command, stopped, norms, tmp_path):
    command("backup", tmp_path / "b.zip")
    names = "\n".join(zipfile.ZipFile(tmp_path / "b.zip").namelist())
    assert f"{norms.key.hex}/pairs.npy" in names and f"{stopped.key.hex}/step-" in names


def test_a_colleague_sees_the_table_but_not_what_it_was_scored_on(client, command, study, norms):
    command("evaluate", "toy", "--gold", "norms")
    command("sweep", "s", *GRID, "--gold", "norms")
    command("rank", "private", "--counts", "toy")
    study.colleagues.add(colleague := researcher_named("colleague")[0])
    client.force_login(colleague, "django.contrib.auth.backends.ModelBackend")
    for address in ("/tables/toy/evaluate/", "/golds/", "/sweeps/", "/new/sweep/"):
        page = client.get(address)
        assert page.status_code == 200 and "/norms/" not in page.text and "/s/" not in page.text
    for address in ("golds/norms/", "sweeps/s/", "sweeps/s/results.csv", "sweeps/s/plot-0-0-0.svg"):
        assert client.get(f"/{address}").status_code == 404
    assert client.post("/tables/toy/evaluate/", {"golds": "norms"}).status_code == 400
    assert not client.get("/tables/toy/compare/?others=private&top=5").context["found"]["overlaps"]


def test_each_researcher_has_their_own_names(signed_in, finish, command, stopped, norms, files):
    colleague, third = (researcher_named(name)[0] for name in ("colleague", "third"))
    signed_in.force_login(colleague, "django.contrib.auth.backends.ModelBackend")
    for status in (302, 400):
        with files["ratings"].open("rb") as file:
            sent = signed_in.post("/new/gold/ratings/", {"name": "norms", "paths": file})
        assert sent.status_code == status
        if status == 302:
            finish(sent)
    assert "Similarity ratings" in signed_in.get("/golds/norms/").text
    theirs = Gold.named("colleague/norms")
    sweeps.plan(owner=colleague, name="grid", inputs=[Table.named("toy"), theirs])
    assert list(command("sweep", "grid")["golds"].values())[0]["kind"] == "associations"
    assert list(command("sweep", "colleague/grid")["golds"].values())[0]["kind"] == "ratings"
    both = command("sweep", "both", "--tables", "toy", "--gold", "norms", "colleague/norms")
    assert list(both["golds"]) == ["norms", "colleague/norms"]

    golds.import_gold(owner=third, name="norms", kind="ratings", paths=[files["ratings"]])
    command("delete", "gold", "norms", "--yes")
    with pytest.raises(CommandError, match="colleague/norms, third/norms"):
        command("evaluate", "toy", "--gold", "norms")


def test_the_part_of_speech_is_set_in_commands_and_forms(signed_in, finish, command, tmp_path):
    (wordnet := tmp_path / "mixed.xml").write_text(mixed_lmf())
    (lists := tmp_path / "t.csv").write_text("head,tail,similarity\ndog,chase,2\ndog,go,1\n")
    command("import_table", "t", lists)
    assert "assumed to be nouns" in command("evaluate", "t", "--wordnet", wordnet, text=True)
    as_verbs = ["--gold", "mixed", "--part-of-speech", "verb"]
    swept = command("sweep", "s", "--tables", "t", *as_verbs)["golds"]["mixed"]["results"][0]
    for found in (command("evaluate", "t", *as_verbs)["wordnet"], swept):
        assert found["bands"]["all"]["1"]["synonyms"] == 1
    asked = {"golds": "mixed", "part_of_speech": "adverb"}
    assert "0 of the table" in finish(signed_in.post("/tables/t/evaluate/", asked)).text
    asked |= {"name": "page", "tables": "t", "measures": "dice", "weights": "pmi"}
    assert "Only 0 of 1 heads" in finish(signed_in.post("/new/sweep/", asked)).text


def test_the_comparison_page(signed_in, command, table):
    assert "your only table" in signed_in.get("/tables/toy/compare/").text
    command("rank", "other", "--counts", "toy", "--measure", "cosine")
    assert "<mark title" in signed_in.get("/tables/toy/compare/").text
    page = text_of(
        signed_in.get("/tables/toy/compare/", {"word": "<b>", "others": "other", "top": 5})
    )
    assert "does not have the word" in page and "<b>" not in page and "over the 300 heads" in page
    assert signed_in.get("/tables/toy/compare/?top=500").status_code == 400


def test_the_pictures_page(signed_in, table):
    assert "300 words" in signed_in.get("/counts/toy/pictures/").text
    assert "Words per attribute" in signed_in.get("/counts/toy/pictures/words.svg").text
    assert signed_in.get("/counts/toy/pictures/other.svg").status_code == 404


def test_pages_take_no_more_queries_with_more_work(signed_in, command, table, options):
    def queries():
        with CaptureQueriesContext(connection) as made:
            for address in ("golds", "golds/norms", "sweeps", "new/sweep", "tables/toy/evaluate"):
                assert signed_in.get(f"/{address}/").status_code == 200
        return len(made)

    command("evaluate", "toy", *options[:4])
    few = queries()
    command("rank", "other", "--counts", "toy")
    command("evaluate", "toy", *options)
    command("sweep", "s", "--tables", "toy", *options[:2])
    assert queries() == few
