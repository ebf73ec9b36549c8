"""This release beside a later one, which is a copy of it with one more migration."""

import shutil
import sys

from tests.support.processes import ROOT

MIGRATION = """
from django.db import migrations, models

class Migration(migrations.Migration):
    dependencies = [("annotate", "{last}")]
    operations = [
        migrations.CreateModel("Later", [("id", models.BigAutoField(primary_key=True))]),
        migrations.RunSQL("UPDATE annotate_study SET state = 'paused'"),
    ]
"""


def later_release(folder):
    unwanted = shutil.ignore_patterns("*.xz", "__pycache__")
    shutil.copytree(ROOT / "annotate", folder / "annotate", ignore=unwanted)
    last = max(path.stem for path in folder.glob("annotate/migrations/0*.py"))
    (folder / "annotate/migrations/9999_later.py").write_text(MIGRATION.format(last=last))
    (folder / "static").mkdir()
    shutil.copy(ROOT / "manage.py", folder)
    return [sys.executable, folder / "manage.py"]


def test_an_upgrade_backs_up_first_and_that_backup_opens_in_both_releases(
    new_installation, new_database, tmp_path
):
    lab, back, forward = (new_installation(database=new_database()) for _ in range(3))
    present, later = lab.program, later_release(tmp_path / "later")
    (tmp_path / "labels.tsv").write_text("Head\tTail\tSense\na\tb\tgood\n")
    lab.run("import_labels", "pilot", tmp_path / "labels.tsv")
    assert not (lab.home / "backups").exists()

    lab.program = later
    (lab.home / "backups").write_text("in the way")
    assert "was not upgraded" in lab.attempt("study", "pilot").stderr
    (lab.home / "backups").unlink()
    assert lab.run("study", "pilot")["state"] == "paused"
    (backup,) = lab.home.glob("backups/before-upgrade-*.zip")

    lab.program = present
    assert "from a newer Headtail (9999_later)" in lab.attempt("study", "pilot").stderr
    back.run("restore", backup)
    assert back.run("study", "pilot")["state"] == "open"

    forward.program = later
    forward.run("researcher", "lab")  # Its empty database is now ahead of the backup.
    forward.run("restore", backup)
    assert forward.run("study", "pilot")["state"] == "paused"
