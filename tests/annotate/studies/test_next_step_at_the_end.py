"""The next step in studies that cannot go on to a thesaurus of their own."""

from annotate.services.runs.training import retrain
from annotate.services.studies.importing import import_labels
from annotate.services.thesaurus.checks import draw_check
from tests.support.work import Judge


def test_a_labelled_check_leads_to_its_result(signed_in, owner, judged_study):
    retrain(study=judged_study)
    check = draw_check(study=judged_study, owner=owner, pairs=5)
    Judge(check, "second").answer_all()

    address = signed_in.get(check.get_absolute_url()).context["step_address"]

    assert address == "/studies/pilot/thesaurus/?run=1"
    assert check.name in signed_in.get(address).text


def test_a_model_of_imported_columns_leads_to_the_export(signed_in, owner, table, tmp_path):
    rows = [f"w{k:03},w{k + 101:03},{k % 2},{k % 2 + k / 1000}" for k in range(60)]
    (path := tmp_path / "labels.csv").write_text("\n".join(["Head,Tail,Sense,imported:x", *rows]))
    retrain(study=import_labels(owner=owner, name="pilot", path=path, table=table).study)

    assert signed_in.get("/studies/pilot/").context["step"].view == "exports"
