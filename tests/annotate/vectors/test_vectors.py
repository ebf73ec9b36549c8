"""Vectors and their tables, through the commands and the pages."""

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

import simcore
from annotate.models import Study, Table, Vectors
from annotate.services.maintenance.checking import damaged_work
from simcore.vectors.files import write_vectors
from tests.support.work import TOPICS, Judge, text_of


@pytest.fixture
def file(tmp_path):
    """Vectors for all the toy words but w000, and for ten others. A topic's words lie together."""
    rng = np.random.default_rng(0)
    matrix = (
        rng.normal(size=(TOPICS, 8))[np.arange(1, 310) % TOPICS] + rng.normal(size=(309, 8)) / 3
    )
    with (path := tmp_path / "toy.vec").open("wb") as stream:
        write_vectors(simcore.Vectors(matrix, [f"w{k:03}" for k in range(1, 310)]), stream)
    return path


@pytest.mark.parametrize("counts", [[], ["--counts", "toy"]])
def test_a_table_of_vectors_works_like_any_other(command, table, file, tmp_path, counts, signed_in):
    assert command("import_vectors", "v", file)["words"] == 309
    ranked = command("rank", "dense", "--vectors", "v", "--top", 25, *counts)
    assert (ranked["words"], ranked["missing"]) == ((300, 1) if counts else (309, 0))
    vectors, first = simcore.read_vectors(file), command("neighbours", "dense", "w001")["tails"][0]
    assert int(first["tail"][1:]) % TOPICS == 1
    assert ("NShared" in command("explain", "dense", "w001", "w002")["variables"]) == bool(counts)

    cosines = vectors.cosines(np.zeros(98, int), np.arange(1, 99))
    rows = [
        f"w001,{word},{cosine}\n" for word, cosine in zip(vectors.words[1:], cosines, strict=False)
    ]
    (rated := tmp_path / "rated.csv").write_text("".join(["w000,w001,1\n", *rows]))
    scores = command("evaluate", "dense", "--ratings", rated)["ratings"]
    assert (scores["n"], scores["unlisted"], scores["spearman"]) == (98, 0, pytest.approx(1))
    swept = command("sweep", "both", "--tables", "dense", "toy", "--ratings", rated)
    assert [result["n"] for result in swept["golds"]["rated"]["results"]] == [98, 98]
    assert first["tail"] in command("compare", "dense", "toy", "--word", "w001", text=True)
    command("export", "table", "dense", "--out", tmp_path / "dense.tsv")
    assert simcore.read_table(tmp_path / "dense.tsv").neighbours("w001")[0].tail == first["tail"]

    command("sample", "pilot", "--table", "dense", "--train", 60, "--test", 20)
    study = Study.named("pilot")
    assert study.recipe["vectors"]["file"] == "toy.vec"
    Judge(study, "first").answer_all()
    assert command("retrain", "pilot")["recommended"]
    for page in ("", "audit/", "word/?word=w001", "pair/?head=w001&tail=w002", "evaluate/"):
        assert signed_in.get(f"/tables/dense/{page}").status_code == 200
    if counts:
        assert "it has no vector" in text_of(signed_in.get("/tables/dense/word/?word=w000"))
        assert signed_in.get("/tables/dense/pair/?head=w000&tail=w002").status_code == 200

    with pytest.raises(CommandError, match="still needed by 1 table"):
        command("delete", "vectors", "v", "--yes")
    folder = Vectors.named("v").folder
    command("delete", "table", "dense", "--yes")
    command("delete", "vectors", "v", "--yes")
    assert not folder.exists()
    assert command("retrain", "pilot")["recommended"]


def test_vectors_are_exported_as_they_came(command, file, tmp_path):
    command("import_vectors", "v", file)
    command("export", "vectors", "v", "--out", tmp_path / "out.vec")
    assert (tmp_path / "out.vec").read_bytes() == file.read_bytes()
    with pytest.raises(CommandError, match="End the name in .vec"):
        command("export", "vectors", "v", "--out", tmp_path / "out.xlsx")


def test_damage_is_found_on_import_and_in_the_store(command, file):
    command("import_vectors", "v", file)
    file.write_bytes(file.read_bytes()[:-50])
    with pytest.raises(CommandError, match="toy.vec, line 310"):
        command("import_vectors", "cut", file)
    (Vectors.objects.get().folder / "matrix.npy").unlink()
    assert list(damaged_work()) == ["vectors v"]


def test_the_pages_import_rank_and_download(signed_in, finish, table, file):
    upload = SimpleUploadedFile("toy.vec", file.read_bytes())
    form = {"name": "v", "path": upload, "words": table.counts.pk}
    assert "without a vector" in text_of(finish(signed_in.post("/new/vectors/", form)))
    assert signed_in.get("/vectors/v/export.vec").getvalue().startswith(b"299 8\nw001 ")
    finish(signed_in.post("/vectors/v/rank/", {"name": "dense", "top": 5}))
    assert Table.named("dense").report["pairs"] == 299 * 5


def test_the_page_encodes_only_with_installed_models(signed_in, finish, table, monkeypatch):
    def embed(words, model, download, progress):
        return simcore.Vectors(np.eye(len(words)), words, recipe={model: download})

    monkeypatch.setattr("simcore.vectors.encoders.installed_models", lambda: ["here/small"])
    monkeypatch.setattr("simcore.vectors.encoders.embed", embed)
    form = {"name": "v", "words": table.counts.pk}
    assert signed_in.post("/new/encoding/", form | {"model": "not/here"}).status_code == 400
    finish(signed_in.post("/new/encoding/", form | {"model": "here/small"}))
    assert Vectors.named("v").recipe == {"here/small": False, "words_of": "toy"}
