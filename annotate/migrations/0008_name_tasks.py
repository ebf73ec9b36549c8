"""Release 0.1 stored a job's task as the path of its function. Tasks now have stable names."""

from django.db import migrations

NAMES = {
    "building.tables.count": "count",
    "building.tables.import_counts": "import_counts",
    "building.tables.rank": "rank",
    "building.tables.import_table": "import_table",
    "evaluation.golds.import_gold": "import_gold",
    "evaluation.golds.evaluate_as_job": "evaluate",
    "evaluation.sweeps.run": "sweep",
    "labelling.sampling.sample": "sample",
    "labelling.sampling.extend": "extend",
    "labelling.importing.import_labels": "import_labels",
    "labelling.known.import_known": "import_control_pairs",
    "results.runs.retrain": "retrain",
    "results.predictions.add_least_sure": "add_least_sure",
    "results.prepared.predictions": "export_predictions",
    "results.prepared.bundle": "export_bundle",
    "keeping.deleting.delete": "delete",
}


def name_tasks(apps, schema_editor):
    for path, name in NAMES.items():
        apps.get_model("annotate", "Job").objects.filter(task=path).update(task=name)


class Migration(migrations.Migration):
    dependencies = [("annotate", "0007_fill_in_runs_and_tables")]
    operations = [migrations.RunPython(name_tasks)]
