import pandas as pd
import pytest
from django.core.management import CommandError

from annotate.models import Judgment, Pair, Study
from annotate.services.studies import annotators, control_pairs, records, rulings
from annotate.services.studies.importing import check_import
from annotate.services.tables import save_table
from simcore import rank
from simcore.errors import HeadtailError
from simcore.files import batches
from simcore.files.export import FORMATS
from simcore.progress import silent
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


def test_a_file_with_its_own_variables_trains_without_a_table(command, new_study, tmp_path):
    Judge(new_study(train=30, test=10), "first").answer_all()
    original = command("retrain", "pilot")["models"]["rank/all"]

    for ending in ("tsv", "csv"):
        command("export", "labels", "pilot", "--out", tmp_path / f"labels.{ending}")
        command("import_labels", ending, tmp_path / f"labels.{ending}")

        assert command("retrain", ending)["models"]["rank/all"] == original


@pytest.mark.parametrize("ending", FORMATS)
def test_slips_exclusions_rulings_and_kinds_survive_the_round_trip(
    command, new_study, owner, tmp_path, ending
):
    study = new_study(overlap=3)
    pairs = list(study.pairs.values_list("id", flat=True)[:5])
    a, b, c = (Judge(study, name) for name in ("007", "=b", "NA"))
    study.annotators.filter(name="007").update(kind="model")
    a.answer(pairs)
    b.answer(pairs, "bad", "unsure")
    c.answer(pairs)
    a.send(slips=pairs[:1])
    annotators.exclude(annotator=c.annotator, by=owner, reason="rushed")
    rulings.rule(pair=Pair.objects.get(pk=pairs[1]), answer="bad", by=owner)

    command("export", "judgments", "pilot", "--out", tmp_path / f"j.{ending}")
    command("import_labels", "copy", tmp_path / f"j.{ending}")

    for what, rows in (("judgments", 15), ("labels", 5)):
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
        ("c\td\tgood\tNA\ttrain\tNA", "line 3: Annotator “NA” may be a name or"),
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

    assert list(Judgment.objects.values_list("pair__head", "answer")) == [("a", "good")]


@pytest.fixture
def load(command, tmp_path):
    def load(text, *options, study="s"):
        (tmp_path / "l.txt").write_text(text)
        return command("import_labels", study, tmp_path / "l.txt", *options)

    return load


@pytest.mark.parametrize("header", ["", "word1\tword2\n", "W1\tW2\n", "Head\tTail\n"])
def test_a_study_starts_from_a_plain_list_of_pairs(load, table, header):
    pairs = {(f"w{k:03}", f"w{k + 30:03}") for k in range(9)} | {("NA", "good")}

    done = load(header + "".join(f"{h}\t{t}\n" for h, t in pairs), "--table", "toy")

    assert (done["splits_drawn"], done["without_variables"], done["labels"]) == (10, 1, 0)
    dealt = Judge(Study.named("s"), "x").send(want=60)["pairs"]
    assert {(pair["head"], pair["tail"]) for pair in dealt} == pairs


def test_a_list_of_words_and_senses_is_not_taken_for_pairs(load):
    with pytest.raises(CommandError, match="second column holds Sense"):
        load("apple-pear,good\napple-tax,bad\n")


def test_every_bad_row_is_listed_by_line(load):
    with pytest.raises(CommandError, match="(?s)line 2: Sense.*line 4: Ms.*line 5: .*itself"):
        load("Head,Tail,Sense,Ms\na,b,fine,1\nc,d,bad,1\ne,f,bad,-1\ng,g,bad,1\n")


@pytest.mark.parametrize(
    ("ms", "stored"), [("1840.0", 1840), ("1,840", 1840), ("1.840", 1840), ("1e+05", 10**5)]
)
def test_whole_numbers_are_read_as_such(load, ms, stored):
    load(f"Head;Tail;Sense;Annotator;Ms\na;b;good;x;{ms}\n")

    assert Judgment.objects.get().ms == stored


@pytest.mark.parametrize("ms", ["2,000", "2.000", "1.5", "1e30"])
def test_what_may_not_be_a_whole_number_is_not_cut_to_one(load, ms):
    with pytest.raises(CommandError, match="line 2: Ms"):
        load(f"Head;Tail;Sense;Annotator;Ms\na;b;good;x;{ms}\n")


def test_a_drawn_split_keeps_a_pair_with_its_reverse(load):
    load("".join(f"a{k}\tb{k}\nb{k}\ta{k}\n" for k in range(20)))
    load("".join(f"a{k}\tc{k}\n" for k in range(20)))
    load("".join(f"c{k}\ta{k}\n" for k in range(20)), "--seed", 1)

    splits = {(h, t): split for h, t, split in Pair.objects.values_list("head", "tail", "split")}
    assert all(splits[tail, head] == split for (head, tail), split in splits.items())
    assert list(splits.values()).count("test") == 16


def test_a_repeated_row_adds_what_the_first_left_out(load):
    load(f"{HEADER}a\tb\tgood\t\t\tx\na\tb\tgood\tsure\ttest\tx\n")

    assert Judgment.objects.values_list("ease", "pair__split").get() == ("sure", "test")


def test_the_columns_that_were_ignored_are_named(load):
    assert (
        "Ignored columns: “Rater”." in load("Head,Tail,Sense,Rater,Good\na,b,good,x,1")["message"]
    )


@pytest.mark.parametrize("time", ["3/4/2026 12:00", "0000-01-01T00:00:00Z"])
def test_a_time_that_cannot_be_read_is_reported_and_the_judgment_kept(load, time):
    done = load(f"Head,Tail,Sense,Annotator,Time\na,b,good,x,{time}")

    assert "Ignored columns: “Time" in done["message"]
    assert Judgment.objects.get().time is None


def test_a_studys_own_labels_add_nothing_to_it(command, judged_study, tmp_path):
    command("export", "labels", "pilot", "--out", tmp_path / "labels.tsv")

    command("import_labels", "pilot", tmp_path / "labels.tsv")

    assert not Pair.objects.exclude(given_answer="").exists()


def test_a_later_file_excludes_a_known_annotator_unless_the_study_has_decided(load, owner):
    text = "Head,Tail,Sense,Annotator,Excluded\na,b,good,x,"
    load(text + "false")
    load(text + "true")
    annotator = Study.named("s").annotators.get(excluded=True)

    annotators.exclude(annotator=annotator, by=owner, reason="fine after all", excluded=False)
    load(text + "true")

    assert not Study.named("s").annotators.get().excluded


def test_a_check_pair_cannot_come_in_as_a_sampled_one(load, study):
    control_pairs.add_control_pair(study=study, role="check", head="cat", tail="dog", answer="good")

    with pytest.raises(CommandError, match="line 2: .*check pair"):
        load("a,b\ndog,cat\n", study="pilot")


@pytest.mark.parametrize("ending", FORMATS)
def test_an_export_is_the_same_in_batches_of_any_size(
    command, new_study, tmp_path, monkeypatch, ending
):
    Judge(study := new_study(train=12, test=3), "first").answer_all()
    (late := tmp_path / "late.tsv").write_text('Head\tTail\tSense\nw000\t"\tgood\n')
    command("import_labels", "pilot", late)
    study.pairs.filter(serial__lte=10).update(variables={})

    def round_trip(name):
        command("export", "judgments", "pilot", "--out", tmp_path / f"{name}.{ending}")
        command("import_labels", name, tmp_path / f"{name}.{ending}")
        command("export", "judgments", name, "--out", tmp_path / "back.tsv")
        return (tmp_path / "back.tsv").read_text()

    whole = round_trip("whole")
    for module in (batches, records):
        monkeypatch.setattr(module, "BATCH", 7)

    assert round_trip("parts") == whole
    assert whole.count("\n") == 17 and "\tRandom\tSim\t" in whole


def stored_judgments():
    return sorted(Judgment.objects.values_list("pair__head", "annotator__name", "answer"))


SPELLINGS = [("good", "bad"), ("1", "0"), ("1.0", "0.0"), ("TRUE", "False"), ("Yes", "no")]


@pytest.mark.parametrize(("good", "bad"), SPELLINGS)
def test_a_column_for_each_annotator_is_read_as_their_judgments(load, good, bad):
    done = load(
        "Head,Tail,r1,r{2},majority,note\n"
        f"apple,pear,{good},,{good},hm\ndesk,idea,{bad},{good},{bad},\ncat,dog,NA,,,\n"
    )

    expected = [("apple", "r1", "good"), ("desk", "r1", "bad"), ("desk", "r{2}", "good")]
    assert stored_judgments() == expected and done["rows"] == 3
    assert (done["pairs"], done["labels"], done["ignored"]) == (3, 0, ["majority", "note"])


@pytest.mark.parametrize(("good", "bad"), SPELLINGS)
def test_labels_are_read_in_any_usual_spelling(load, good, bad):
    load(f"word1,word2,label\napple,pear,{good}\ndesk,idea,{bad}\ncat,dog,\n")

    given = Pair.objects.order_by("serial").values_list("given_answer", flat=True)
    assert list(given) == ["good", "bad", ""]


@pytest.mark.parametrize("missing", ["", "None", "NA", "nan"])
def test_a_missing_answer_is_no_judgment(load, missing):
    done = load(f"Head,Tail,Annotator,Sense\na,b,r1,good\na,b,r2,{missing}\nc,d,r2,{missing}\n")

    assert stored_judgments() == [("a", "r1", "good")]
    assert done["pairs"] == 2 and "2 rows have no answer" in done["message"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Head,Tail,x,y\na,b,good,bad\nc,d,good,godd\ne,f,bad,bad", "line 3: y is “godd”"),
        ("Head,Tail,x,y\na,b,good,1\nc,d,good,1\ne,f,bad,0", "spell their answers alike"),
        ("Head,Tail,x,y\na,b,1,5\nc,d,4,3\ne,f,6,0", "no column is named Sense"),
        ("Head,Tail,is_noun\na,b,1\nc,d,0", "no column is named Sense"),
    ],
)
def test_columns_that_may_not_be_answers_are_refused(load, text, cause):
    with pytest.raises(CommandError, match=cause):
        load(text)


def test_yes_and_no_beside_a_label_are_not_judgments(load):
    done = load("Head,Tail,Sense,checked,frequent\na,b,good,no,no\n")

    assert (done["labels"], done["judgments"]) == (1, 0)


def test_an_annotators_rows_on_check_pairs_are_skipped(load, study):
    control_pairs.add_control_pair(study=study, role="check", head="cat", tail="dog", answer="good")

    done = load("Head,Tail,Sense,Annotator\na,b,good,x\ncat,dog,bad,x\n", study="pilot")

    assert stored_judgments() == [("a", "x", "good")]
    assert "Skipped 1 row " in done["message"]


def test_exported_labels_do_not_bring_back_what_was_taken_away(command, study, owner, tmp_path):
    slipped, ruled, *others = study.pairs.values_list("id", flat=True)[:6]
    rushed, careful = Judge(study, "rushed"), Judge(study, "careful")
    rushed.answer(others)
    careful.answer([slipped])
    study.pairs.get(pk=ruled).rulings.create(answer="bad")
    assert command("export", "labels", "pilot", "--out", tmp_path / "l.tsv")["rows"] == 6
    annotators.exclude(annotator=rushed.annotator, by=owner, reason="rushed")
    careful.send(slips=[slipped])
    study.pairs.get(pk=ruled).rulings.create(answer="")

    command("import_labels", "pilot", tmp_path / "l.tsv")

    assert command("export", "labels", "pilot", "--out", tmp_path / "l.tsv")["rows"] == 0


def test_a_studys_labels_import_even_where_they_overrule_a_ready_made_one(load, command, tmp_path):
    load("Head,Tail,Sense,Annotator\na,b,good,\na,b,bad,x\n")
    command("export", "labels", "s", "--out", tmp_path / "l.tsv")

    assert command("import_labels", "s", tmp_path / "l.tsv")["labels"] == 0


@pytest.fixture
def labels_and_other_table(command, judged_study, owner, table, tmp_path):
    save_table(owner, "other", table.counts, rank(table.counts.open(), "cosine"), silent)
    command("export", "labels", "pilot", "--out", tmp_path / "l.tsv")
    return tmp_path / "l.tsv"


def test_a_study_that_lost_its_table_takes_only_an_equal_one(command, labels_and_other_table):
    Study.objects.update(table=None)

    with pytest.raises(CommandError, match="did not come from the table other"):
        command("import_labels", "pilot", labels_and_other_table, "--table", "other")
    assert Study.named("pilot").recipe["table"]["name"] == "toy"

    command("import_labels", "pilot", labels_and_other_table, "--table", "toy")
    assert Study.named("pilot").table.name == "toy"


def test_a_files_variables_give_way_to_those_of_the_table(command, labels_and_other_table):
    bare = labels_and_other_table.with_name("bare.tsv")
    read(labels_and_other_table)[["Head", "Tail", "Split"]].to_csv(bare, sep="\t", index=False)

    done = command("import_labels", "a", labels_and_other_table, "--table", "other")
    command("import_labels", "b", bare, "--table", "other")

    a, b = (records.records_of(Study.named(name)).pairs["Sim", "Rank"] for name in "ab")
    assert a.equals(b) and "differ from those of the table other" in done["message"]


def test_the_check_refuses_what_the_import_would_and_stores_nothing(load, tmp_path):
    load(f"{HEADER}a\tb\tgood\tsure\ttrain\tx\n")
    (clash := tmp_path / "2.tsv").write_text(f"{HEADER}a\tb\tbad\tsure\ttrain\tx\n")

    with pytest.raises(HeadtailError, match="never overwritten"):
        check_import(name="s", path=clash)

    assert check_import(name="new", path=clash).frame["Sense"].to_list() == ["bad"]
    assert Study.objects.count() == 1


@pytest.mark.parametrize("what", ["pairs.csv", "labels.tsv", "judgments.xlsx", "bundle.zip"])
def test_a_long_word_is_imported_as_it_was_exported(load, command, tmp_path, what):
    load(f"Head,Tail,Sense\n{'a' * 301},b,good\n")

    command("export", what.partition(".")[0], "s", "--out", tmp_path / what)
    command("import_labels", "copy", tmp_path / what)

    assert Study.named("copy").pairs.get().head == "a" * 301
