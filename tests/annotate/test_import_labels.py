import pandas as pd
import pytest
from django.core.management import CommandError

from annotate.models import Judgment, Pair, Study
from annotate.services import annotators, studies
from tests.support.work import Judge

HEADER = "Head\tTail\tSense\tEase\tSplit\tAnnotator\n"


def read(path):
    return pd.read_csv(path, sep="\t", keep_default_na=False, quoting=3)


def test_the_thesis_labels_come_back_unchanged_but_cannot_train(command, reference, tmp_path):
    given = read(reference / "thesis-labels.tsv")

    command("import_labels", "thesis", reference / "thesis-labels.tsv")
    command("export", "labels", "thesis", "--out", tmp_path / "out.tsv")

    assert read(tmp_path / "out.tsv")[given.columns].equals(given)
    with pytest.raises(CommandError, match="no variables"):
        command("retrain", "thesis")


@pytest.mark.parametrize("ending", ["tsv", "csv"])
def test_a_file_with_its_own_variables_trains_without_a_table(
    command, judged_study, tmp_path, ending
):
    command("export", "labels", "pilot", "--out", tmp_path / f"labels.{ending}")

    command("import_labels", "copy", tmp_path / f"labels.{ending}")

    assert (
        command("retrain", "copy")["models"]["rank/all"]
        == command("retrain", "pilot")["models"]["rank/all"]
    )


@pytest.mark.parametrize("ending", ["tsv", "csv"])
def test_slips_exclusions_rulings_and_kinds_survive_the_round_trip(
    command, new_study, owner, tmp_path, ending
):
    study = new_study(overlap=3)
    pairs = list(study.pairs.values_list("id", flat=True)[:5])
    a, b, c = (Judge(study, name) for name in ("a", "=b", "NA"))
    a.answer(pairs)
    b.answer(pairs, "bad", "unsure")
    c.answer(pairs)
    a.send(slips=pairs[:1])
    annotators.exclude(annotator=c.annotator, by=owner, reason="rushed")
    studies.rule(pair=Pair.objects.get(pk=pairs[1]), sense="bad", by=owner)

    command("export", "judgments", "pilot", "--out", tmp_path / f"j.{ending}")
    command("import_labels", "copy", tmp_path / f"j.{ending}")

    for what, rows in (("judgments", 15), ("labels", 2)):
        for name in ("pilot", "copy"):
            assert command("export", what, name, "--out", tmp_path / f"{name}.tsv")["rows"] == rows
        assert (tmp_path / "copy.tsv").read_text() == (tmp_path / "pilot.tsv").read_text()


def test_a_repeated_import_changes_nothing(command, reference):
    first, again = (
        command("import_labels", "s", reference / "more-judgments.tsv") for _ in range(2)
    )

    assert (first["pairs"], again["pairs"], again["judgments"]) == (700, 0, 0)
    assert Judgment.objects.count() == first["judgments"]


def test_a_missing_split_is_drawn_80_to_20(command, reference):
    command("import_labels", "s", reference / "more-judgments.tsv")

    assert Pair.objects.filter(split="test").count() == 140


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("c\td\tfine\tsure\ttrain\tx", "line 3: Sense is “fine”"),
        ("\td\tgood\tsure\ttrain\tx", "line 3: Head is empty"),
        ("b\ta\tgood\tsure\ttest\tx", "line 3: .* other split"),
        ("a\tb\tbad\tsure\ttrain\tx", "line 3: .* another answer"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_stored(command, tmp_path, row, cause):
    (tmp_path / "l.tsv").write_text(f"{HEADER}a\tb\tgood\tsure\ttrain\tx\n{row}\n")

    with pytest.raises(CommandError, match=f"l.tsv, {cause}"):
        command("import_labels", "s", tmp_path / "l.tsv")

    assert not Study.objects.exists()


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a\tb\tbad\tsure\ttrain\tx", "never overwritten"),
        ("b\ta\tgood\tsure\ttest\ty", "already in the study's"),
    ],
)
def test_an_import_neither_overwrites_nor_mixes_the_splits(command, tmp_path, row, cause):
    (tmp_path / "1.tsv").write_text(f"{HEADER}a\tb\tgood\tsure\ttrain\tx\n")
    (tmp_path / "2.tsv").write_text(f"{HEADER}e\tf\tgood\tsure\ttrain\tx\n{row}\n")
    command("import_labels", "s", tmp_path / "1.tsv")

    with pytest.raises(CommandError, match=cause):
        command("import_labels", "s", tmp_path / "2.tsv")

    assert list(Judgment.objects.values_list("pair__head", "sense")) == [("a", "good")]
