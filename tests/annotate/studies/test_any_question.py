"""Sampling, importing and exporting under other questions than Sense."""

import zipfile

import polars as pl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from annotate.models import Judgment, Pair, Study
from annotate.services.studies import control_pairs, questions, sampling
from simcore.files.export import FORMATS
from simcore.studies.question_files import as_toml
from simcore.studies.questions import RELATION, SIMILARITY

SIGNS = """\
prompt = "Which way?"
answers = [{ value = "-1" }, { value = "none" }, { value = "{Up}", label = "Rise", good = true }]
"""


@pytest.fixture
def load(command, tmp_path):
    def load(text, *options, name="s"):
        (path := tmp_path / "in.csv").write_text(text)
        return command("import_labels", name, path, *options)

    return load


@pytest.fixture
def exported(command, tmp_path):
    def exported(what, name="s"):
        command("export", what, name, "--out", path := tmp_path / "out.parquet")
        return pl.read_parquet(path)

    return exported


def judgments():
    return sorted(Judgment.objects.values_list("pair__head", "annotator__name", "answer"))


def test_an_answer_is_its_value_or_its_label_in_any_letter_case(load, exported):
    load("Head,Tail,Answer\na,b,BROADER\nb,a,same KIND\nc,d,Opposite\n", "--question", "relation")

    labels = exported("labels")
    assert labels["Answer"].to_list() == ["broader", "sibling", "antonym"]
    assert labels["Sense"].to_list() == ["good", "good", "bad"]
    assert labels["Split"][0] == labels["Split"][1]


def test_a_sheet_of_ratings_has_a_column_for_each_annotator(load):
    sheet = "Head;Tail;Ada;Bo;Mean\na;b;3.0;5;4\nc;d;skip;0,0;0\ne;f;;6;6\n"

    load(sheet, "--question", "similarity")

    assert [answer for *_, answer in judgments()] == ["3", "5", "", "0", "6"]
    assert load(sheet)["judgments"] == 0


def test_a_ready_made_label_may_be_a_mean(load, exported):
    load("Head,Tail,Rating\na,b,3.50\nc,d,4.2\ne,f,2.0\n", "--question", "similarity")

    assert exported("labels").select("Answer", "Sense").rows() == [
        ("3.5", "bad"),
        ("4.2", "good"),
        ("2", "bad"),
    ]


@pytest.mark.parametrize(
    ("rows", "question", "cause"),
    [
        ("Answer\na,b,6.5", "similarity", "line 2: Answer is “6.5”, but must be one of 0, 1"),
        ("Answer,Annotator\na,b,2.5,x", "similarity", "Only a label without an Annotator"),
        ("Answer\na,b,skip", "relation", "needs the Annotator"),
        ("Answer,Skipped,Annotator\na,b,1,TRUE,x", "similarity", "Skipped is true"),
        ("Sense\na,b,good", "relation", "asks another question"),
        ("Answer\na,b,broader", "sense", "--question relation"),
        ("Answer,Sense\na,b,5,good", "sense", "--question similarity"),
        ("Answer,Split\na,b,broader,test\nb,a,narrower,train", "relation", "other split"),
    ],
)
def test_a_file_that_does_not_fit_the_question_is_refused(load, rows, question, cause):
    with pytest.raises(CommandError, match=cause):
        load(f"Head,Tail,{rows}\n", "--question", question)

    assert not Study.objects.exists()


def test_a_study_takes_no_file_under_another_question(load):
    load("Head,Tail,Answer\na,b,good\n")

    with pytest.raises(CommandError, match="asks another question"):
        load("Head,Tail,Answer\nc,d,1\n", "--question", "similarity")


@pytest.mark.parametrize("ending", [*FORMATS, "zip"])
def test_judgments_come_back_as_they_were_exported(load, command, exported, tmp_path, ending):
    (toml := tmp_path / "signs.toml").write_text(SIGNS)
    rows = "a,b,x,-1,\na,b,y,None,rise\nc,d,x,skip,\nc,d,y,{up},\ne,f,,none,\n"
    load(f"Head,Tail,Annotator,Answer,Ruling\n{rows}", "--question", toml)
    what = ["bundle", "s", "--real-names"] if ending == "zip" else ["judgments", "s"]

    command("export", *what, "--out", path := tmp_path / f"out.{ending}")
    command("import_labels", "copy", path, *([] if ending == "zip" else ["--question", toml]))

    assert exported("judgments", "copy").equals(exported("judgments"))
    assert exported("judgments")["Answer"].to_list() == ["-1", "none", None, "{Up}", "none"]
    assert Study.named("copy").question == Study.named("s").question


def test_exported_means_do_not_become_ready_made_labels(load, command, exported, tmp_path):
    load("Head,Tail,Ada,Bo,Cy\na,b,1,2,2\n", "--question", "similarity")
    command("export", "labels", "s", "--out", path := tmp_path / "labels.tsv")

    assert command("import_labels", "s", path)["labels"] == 0
    command("import_labels", "copy", path, "--question", "similarity")
    assert exported("labels", "copy")["Answer"].equals(exported("labels")["Answer"])


def test_a_bundle_keeps_the_question_and_describes_it(load, command, tmp_path):
    load("Head,Tail,Ada,Bo\na,b,1,2\nc,d,5,skip\ne,f,6,6\n", "--question", "similarity")
    study = Study.named("s")
    questions.change_asking(study, {"good": ["5", "6"], "skip": True})
    control_pairs.add_control_pair(study=study, role="check", head="x", tail="y", answer="6")

    command("export", "bundle", "s", "--out", path := tmp_path / "b.zip")
    command("import_labels", "copy", path)

    copy = Study.named("copy")
    assert copy.question == SIMILARITY.with_good("56") and copy.offers_skip
    assert copy.control_pairs.get().given_answer == "6"
    card = zipfile.ZipFile(path).read("README.md").decode()
    assert SIMILARITY.prompt in card and "the mean of" in card and "- 1 skip," in card
    assert "Ease" not in card


def test_a_directed_study_keeps_a_pair_and_its_reverse_in_one_split(new_study):
    study = new_study(train=300, test=101, max_rank=2, question="relation")
    sampling.extend(study=study, train=80)

    splits = {(p.head, p.tail): p.split for p in study.pairs.all()}
    both = [(head, tail) for head, tail in splits if (tail, head) in splits]
    assert len(splits) == 481 and list(splits.values()).count("test") == 101
    assert {splits[pair] for pair in both} == {"train", "test"}
    assert all(splits[head, tail] == splits[tail, head] for head, tail in both)


def test_a_directed_study_takes_a_check_pair_and_its_reverse(load, tmp_path):
    load("Head,Tail\na,b\n", "--question", "relation")
    (path := tmp_path / "checks.csv").write_text("Head,Tail,Answer\nx,y,Broader\ny,x,narrower\n")

    added = control_pairs.import_control_pairs(study=Study.named("s"), role="check", path=path)

    assert added.pairs == 2
    assert Pair.objects.get(head="y").given_answer == "narrower"


def test_only_the_good_answers_change_once_there_are_labels(load, exported, command):
    load("Head,Tail,Answer\na,b,antonym\n", "--question", "relation")

    with pytest.raises(CommandError, match="already has labels"):
        command("study", "s", "--question", "similarity")
    assert command("study", "s", "--good", "Antonym", "--skip")["offers_skip"]

    assert exported("labels")["Sense"].to_list() == ["good"]


def test_the_sample_form_takes_a_question_file_but_never_a_path(signed_in, table, finish, tmp_path):
    form = {"name": "s", "train": 4, "test": 1, "max_rank": 5, "names": "auto", "seed": 0}
    form |= {"overlap": 1, "overlap_share": 1, "sentences": 0, "question": "sense"}
    (path := tmp_path / "q.toml").write_text(SIGNS)

    def send(**more):
        return signed_in.post("/tables/toy/sample/", form | more)

    assert send(question=str(path)).status_code == 400
    assert b"q.toml, line 1" in send(question_file=SimpleUploadedFile("q.toml", b"x")).content
    finish(send(question_file=SimpleUploadedFile("q.toml", SIGNS.encode())))

    assert Study.named("s").question.prompt == "Which way?"


def test_an_upload_is_previewed_under_its_question(signed_in, finish):
    file = SimpleUploadedFile("a.csv", b"Head,Tail,Answer\na,b,Opposite\n")
    sent = signed_in.post("/new/study/", {"name": "s", "path": file, "question": "relation"})

    assert b"antonym" in signed_in.get(sent.url).content
    finish(sent)
    assert signed_in.get("/studies/s/question.toml").getvalue().decode() == as_toml(RELATION)
