import re

import numpy as np
import polars as pl
import pytest
from django.core.management import CommandError

import simcore
from annotate.models import DrawnPairs, Study
from annotate.services import tables
from annotate.services.maintenance.deleting import delete, loss_of
from annotate.services.runs.training import held_out_of
from annotate.services.studies.colleagues import add_colleague, colleagues_of
from annotate.services.studies.population import draw_of, population_frame
from annotate.services.studies.sampling import add_more, extend, sample
from annotate.services.tables import save_table
from annotate.services.vectors import save_vectors
from simcore.errors import HeadtailError
from simcore.progress import silent
from tests.support.work import TOPICS, Judge, text_of


@pytest.fixture
def ranked(toy_table):
    """Vectors of 200 of the toy table's words, and of 100 that it lacks."""
    rng, numbers = np.random.default_rng(0), np.arange(100, 400)
    matrix = rng.normal(size=(TOPICS, 8))[numbers % TOPICS] + rng.normal(0, 0.5, (300, 8))
    return simcore.rank(simcore.Vectors(matrix, [f"w{k:03}" for k in numbers]), top=20)


@pytest.fixture
def other(owner, ranked):
    lists = ranked.tails, ranked.scores
    imported = simcore.Table(ranked.words, *lists, {"smaller_is_better": False})
    return save_table(owner, "other", None, imported, silent)


@pytest.fixture
def comparison(new_study, other):
    return new_study(others=[other])


def drawn(study):
    return draw_of(study).pairs.drop("pair", "HeadFrequency", "TailFrequency")


def test_the_command_stores_ranks_and_chances_which_extend_keeps_right(command, table, other):
    made = command("sample", "--table", "toy", "--table", "other", "s", "--train", 40, "--test", 10)
    assert made["tables"] == ["toy", "other"]
    study = extend(study=Study.named("s"), train=30)
    draw, population = draw_of(study), population_frame(study)
    assert [(one.name, one.pairs) for one in draw.tables] == [("toy", 4000), ("other", 4000)]
    assert not draw.is_assumed
    assert len(draw.pairs.join(population, on=population.columns, nulls_equal=True)) == 80
    assert population["HeadFrequency"].min() > 0
    assert population["TailFrequency"].has_nulls()
    at_once = simcore.sample({"toy": table.open(), "other": other.open()}, 80, 0)
    assert drawn(study).equals(at_once.select(drawn(study).columns))
    with pytest.raises(HeadtailError, match="named twice"):
        sample(owner=study.owner, name="t", table=table, others=[table])
    with pytest.raises(HeadtailError, match="must be drawn at random"):
        add_more(study, at_once, 80, "least sure")


@pytest.mark.parametrize("order", [1, -1])
def test_retraining_uses_every_pair_whichever_table_is_first(
    command, owner, table, other, order, tmp_path
):
    first, second = [table, other][::order]
    study = sample(owner=owner, name="s", table=first, others=[second], train=60, test=20)
    assert set(study.pairs.values_list("tail", flat=True)) - set(first.open().words)
    Judge(study, "first").answer_all()
    command("retrain", "s")
    assert len(held_out_of(study.runs.get())) == 80
    saved = command("export", "predictions", "s", "--out", tmp_path / "kept.tsv")
    tested = study.pairs.filter(split="test", variables__Rank__lte=20).count()
    assert saved["precision"]["before"]["n"] == tested < 20


@pytest.mark.parametrize(("what", "file"), [("bundle", "b.zip"), ("pairs", "p.csv")])
def test_ranks_and_chances_travel(command, comparison, tmp_path, what, file):
    command("export", what, "pilot", "--out", tmp_path / file)
    assert "Ignored" not in command("import_labels", "copy", tmp_path / file, text=True)
    copy = Study.named("copy")
    assert drawn(copy).equals(drawn(comparison))
    size = 4000 if what == "bundle" else None
    assert [(t.name, t.pairs) for t in draw_of(copy).tables] == [("toy", size), ("other", size)]


def test_a_wrong_chance_is_refused(command, tmp_path):
    (path := tmp_path / "p.csv").write_text("Head,Tail,rank:a,chance\ncat,dog,1,1.5\n")
    with pytest.raises(CommandError, match=r"2.*Chance “?.?1\.5"):
        command("import_labels", "copy", path)


def test_the_draw_outlives_a_table(comparison, other):
    before = drawn(comparison)
    assert "the study pilot" in loss_of(other).stays
    delete(work=other)
    assert drawn(comparison).equals(before)
    assert [one.pairs for one in draw_of(comparison).tables] == [4000, 4000]
    assert population_frame(comparison) is None
    with pytest.raises(HeadtailError, match="no longer has all the tables"):
        extend(study=comparison, train=1)


def test_a_study_without_a_record_gets_the_same_chances(study, table):
    extend(study=study, train=10)
    before = drawn(study)
    study.drawn_from.all().delete()
    DrawnPairs.objects.all().delete()
    assert drawn(study).equals(before)
    assert not draw_of(study).is_assumed
    delete(work=table)
    study.refresh_from_db()
    assert drawn(study).equals(before.with_columns(Chance=pl.lit(1.0)))


def test_imported_pairs_are_assumed_random_only_in_a_study_of_their_own(command, study, tmp_path):
    taken = {word for pair in study.pairs.values_list("head", "tail") for word in pair}
    head = next(word for word in study.table.open().words if word not in taken)
    tail = study.table.open().neighbours(head)[2].tail
    (path := tmp_path / "p.csv").write_text(f"Head,Tail,Sense\n{head},{tail},good\n")
    command("import_labels", "pilot", path)
    assert drawn(study)["Chance"].is_null().arg_true().to_list() == [100]
    command("import_labels", "own", path, "--table", "toy")
    draw = draw_of(Study.named("own"))
    assert (draw.is_assumed, draw.tables[0].pairs) == (True, 900)
    assert draw.pairs["Chance"].item() == pytest.approx(1 / 900)


def test_the_form_offers_the_other_tables_and_says_how_many_labels(signed_in, finish, table, other):
    page = signed_in.get("/tables/toy/sample/")
    assert '>10</th> <td class="number">786<' in text_of(page)
    form = page.context["form"]
    assert list(form.fields["others"].queryset) == [other]
    values = {field.name: field.initial for field in form if field.initial}
    values |= {"name": "s", "others": "other", "seed": 0}
    finish(signed_in.post("/tables/toy/sample/", values))
    assert [one.table for one in draw_of(Study.named("s")).tables] == [table, other]


def test_a_table_of_vectors_can_give_the_variables(command, owner, table, ranked):
    vectors = save_vectors(owner, "vectors", ranked.vectors, None, silent)
    first = save_table(owner, "cosines", None, ranked, silent, vectors)
    study = sample(owner=owner, name="s", table=first, others=[table], train=60, test=20)
    Judge(study, "first").answer_all()
    command("retrain", "s")
    assert len(held_out_of(study.runs.get())) == 80


def test_a_link_can_tick_the_table_to_compare_with(signed_in, table, other):
    page = text_of(signed_in.get("/tables/toy/sample/?others=other"))

    assert re.search(r'<input[^>]*value="other"[^>]* checked', page)


def test_a_removed_colleague_is_told_of_vectors_and_compared_tables(owner, new_study, ranked):
    vectors = save_vectors(owner, "vec", ranked.vectors, None, silent)
    compared = tables.rank(owner=owner, name="compared", vectors=vectors, top=20)
    study = new_study(train=5, test=0, others=[compared])
    add_colleague(study=study, name="second")
    assert colleagues_of(study)[0].keeps == ""

    sample(owner=study.colleagues.get(), name="theirs", table=compared, train=5, test=0)

    assert colleagues_of(study)[0].keeps == (
        "Without this study, second still sees the table compared and the vectors vec, "
        "through the study theirs."
    )
