"""Moving a study in a bundle, and where an export may be written."""

import json
import zipfile

import pytest
from django.conf import settings
from django.core.management import CommandError

from annotate.models import Judgment, Study
from annotate.services.studies import annotators, control_pairs, rulings, study_settings
from tests.support.work import Judge

SETTINGS = {"consent": "I agree.", "check_every": 4, "crowd_quota": 30, "pass_mark": 50}
SETTINGS |= {"language": "fi", "translations": {"Good": "Hyvä"}}
SECRETS = {"completion_code": "C0DE1", "screened_out_code": "C0DE2", "crowd_token": "T0KEN"}


@pytest.fixture
def half_labelled(new_study, owner):
    study = new_study(overlap=2, overlap_share=0.5, max_rank=15, seed=3)
    study_settings.set_guidelines(study=study, text="Opposites are good.")
    control_pairs.add_control_pair(study=study, role="check", head="cat", tail="cat", answer="good")
    control_pairs.add_control_pair(
        study=study, role="practice", head="a", tail="b", answer="bad", feedback="No."
    )
    check, *pairs = study.pairs.exclude(role="practice").order_by("role", "-serial")[:9]
    maija, rushed = Judge(study, "Maija", quota=50), Judge(study, "Pekka")
    maija.answer([pair.pk for pair in (check, *pairs)])
    maija.send(slips=[check.pk, pairs[0].pk])
    rushed.answer([pair.pk for pair in pairs[:3]], "bad")
    annotators.exclude(annotator=rushed.annotator, by=owner, reason="Pekka rushed")
    rulings.rule(pair=study.pairs.get(role="sample", serial=1), answer="bad", by=owner)
    Study.objects.update(**SETTINGS, **SECRETS)
    return Study.named("pilot")


def contents_of(study):
    pair = ("role", "serial", "head", "tail", "split", "variables", "given_answer", "feedback")
    judgment = ("pair__role", "pair__serial", "annotator__name", "answer", "ease", "ms", "sequence")
    judgments = Judgment.objects.filter(annotator__study=study)
    return {
        "settings": Study.objects.values(
            *SETTINGS, "overlap", "overlap_share", "guidelines_version", "open_pairs", "open_places"
        ).get(pk=study.pk),
        "pairs": list(study.pairs.order_by("role", "serial").values(*pair, "wanted", "missing")),
        "rulings": list(study.pairs.exclude(rulings=None).values("serial", "rulings__answer")),
        "judgments": sorted(judgments.values_list(*judgment)),
        "slips": sorted(judgments.exclude(slip=None).values_list(*judgment)),
        "guidelines": list(study.guidelines.values("version", "text", "replaces_standard")),
        "annotators": list(
            study.annotators.values(
                "name", "kind", "quota", "excluded", "exclusions__reason", "done", "done_open"
            )
        ),
    }


def test_a_bundle_moves_a_half_labelled_study_whole(half_labelled, command, tmp_path):
    command("export", "bundle", "pilot", "--real-names", "--out", tmp_path / "b.zip")

    for _ in range(2):
        command("import_labels", "copy", tmp_path / "b.zip")

    copy = Study.named("copy")
    assert contents_of(copy) == contents_of(half_labelled)
    assert half_labelled.recipe.items() <= copy.recipe.items()


def test_a_study_without_labels_moves_too(study, command, tmp_path):
    command("export", "bundle", "pilot", "--out", tmp_path / "b.zip")
    command("import_labels", "copy", tmp_path / "b.zip")

    assert contents_of(Study.named("copy")) == contents_of(study)
    assert len(Judge(Study.named("copy"), "x").take(10)) == 10


@pytest.mark.parametrize("options", [(), ("--real-names",)])
def test_a_bundle_holds_no_secret(half_labelled, command, tmp_path, options):
    command("export", "bundle", "pilot", "--out", tmp_path / "b.zip", *options)

    with zipfile.ZipFile(tmp_path / "b.zip") as archive:
        text = b"".join(map(archive.read, archive.namelist())).decode()
    keys = [key for keys in half_labelled.annotators.values_list("token", "key") for key in keys]
    assert not [secret for secret in (*SECRETS.values(), *keys) if secret in text]
    assert ("Maija" in text) == ("Pekka" in text) == bool(options)


def test_a_bundle_of_format_1_still_imports(command, tmp_path):
    about = {
        "format": 1,
        "study": "old",
        "recipe": {"max_rank": 7, "overlap": 2, "overlap_share": 1.0},
        "guidelines": [{"version": 2, "text": "Be quick."}],
        "run": {"seed": 4},
    }
    with zipfile.ZipFile(tmp_path / "b.zip", "w") as archive:
        archive.writestr("bundle.json", json.dumps(about))
        archive.writestr("judgments.tsv", "Head\tTail\tSense\tAnnotator\na\tb\tgood\tannotator-1\n")

    assert command("import_labels", "copy", tmp_path / "b.zip")["judgments"] == 1

    copy = Study.named("copy")
    assert (copy.overlap, copy.guidelines_version, copy.recipe["run_seed"]) == (2, 2, 4)


def test_the_pseudonyms_of_two_studies_are_not_merged(new_study, command, tmp_path):
    for name in ("one", "two"):
        judge = Judge(new_study(name), f"annotator of {name}")
        judge.answer(judge.take(1))
        command("export", "bundle", name, "--out", tmp_path / f"{name}.zip")
    command("import_labels", "copy", tmp_path / "one.zip")

    with pytest.raises(CommandError, match="as a new study"):
        command("import_labels", "copy", tmp_path / "two.zip")


def test_the_pairs_are_exported_in_order_with_their_splits(study, signed_in):
    file = signed_in.get("/studies/pilot/export/pairs.tsv").getvalue().decode()

    rows = [tuple(line.split("\t")[:3]) for line in file.splitlines()]
    stored = study.pairs.order_by("serial").values_list("head", "tail", "split")
    assert rows == [("Head", "Tail", "Split"), *stored]


def test_an_export_never_replaces_a_backup(study, command, tmp_path):
    command("backup", tmp_path / "backup.zip")
    whole = (tmp_path / "backup.zip").read_bytes()

    for what, name in (("bundle", "b.zip"), ("pairs", "b.xlsx")):
        for content in (whole, whole[:200]):
            (backup := tmp_path / name).write_bytes(content)
            with pytest.raises(CommandError, match="is a backup"):
                command("export", what, "pilot", "--out", backup)
            assert backup.read_bytes() == content


@pytest.mark.parametrize(("what", "name"), [("bundle", "b.zip"), ("pairs", "b.xlsx")])
def test_an_export_replaces_an_earlier_one(study, command, tmp_path, what, name):
    command("export", what, "pilot", "--out", tmp_path / name)
    before = (tmp_path / name).read_bytes()
    command("extend", "pilot", "--train", 1)

    command("export", what, "pilot", "--out", tmp_path / name)

    assert (tmp_path / name).read_bytes() != before


def test_an_export_stays_out_of_the_store(study, command, tmp_path):
    (tmp_path / "link").symlink_to(settings.HOME / "store")

    with pytest.raises(CommandError, match="belongs to a Headtail installation"):
        command("export", "pairs", "pilot", "--out", tmp_path / "link" / "p.tsv")
