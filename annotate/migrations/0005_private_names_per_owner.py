from typing import Any

from django.conf import settings
from django.db import migrations, models


def name_owners_in_recipes(apps: Any, editor: Any) -> None:
    """A sweep that is still to run must name another researcher's gold standard as OWNER/NAME."""
    database = editor.connection.alias
    golds = apps.get_model("annotate", "Gold").objects.using(database)
    for sweep in apps.get_model("annotate", "Sweep").objects.using(database).filter(finished=None):
        names = sweep.recipe.get("golds", [])
        for gold in golds.filter(name__in=names).exclude(owner_id=sweep.owner_id):
            names[names.index(gold.name)] = f"{gold.owner.username}/{gold.name}"
            sweep.save(update_fields=["recipe"])


class Migration(migrations.Migration):
    dependencies = [
        ("annotate", "0004_unfinished_imports"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AlterField(
            model_name="gold",
            name="name",
            field=models.CharField(max_length=64),
        ),
        migrations.AlterField(
            model_name="sweep",
            name="name",
            field=models.CharField(max_length=64),
        ),
        migrations.AddConstraint(
            model_name="gold",
            constraint=models.UniqueConstraint(
                fields=("owner", "name"), name="gold_name_per_owner"
            ),
        ),
        migrations.AddConstraint(
            model_name="sweep",
            constraint=models.UniqueConstraint(
                fields=("owner", "name"), name="sweep_name_per_owner"
            ),
        ),
        migrations.RunPython(name_owners_in_recipes, migrations.RunPython.noop),
    ]
