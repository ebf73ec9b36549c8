import io
from typing import Any

from django.db import migrations


def digest_the_labels_of_runs(apps: Any, schema_editor: Any) -> None:
    runs = apps.get_model("annotate", "Run").objects
    for run in runs.only("labels").iterator(chunk_size=1):
        # Imported here, because every command loads this file and few of them need polars.
        import polars as pl

        from simcore.runs.digest import DIGESTED, labels_digest

        labels = pl.read_parquet(io.BytesIO(run.labels), columns=DIGESTED)
        runs.filter(pk=run.pk).update(labels_digest=labels_digest(labels))


def drop_the_warnings_of_imported_tables(apps: Any, schema_editor: Any) -> None:
    """Their lists were not made from the counts that the warning called too small."""
    for table in apps.get_model("annotate", "Table").objects.all():
        if "imported_from" in table.recipe and table.report.get("warning"):
            table.report["warning"] = None
            table.save(update_fields=["report"])


class Migration(migrations.Migration):
    dependencies = [("annotate", "0006_run_labels_digest")]

    operations = [
        migrations.RunPython(digest_the_labels_of_runs, migrations.RunPython.noop),
        migrations.RunPython(drop_the_warnings_of_imported_tables, migrations.RunPython.noop),
    ]
