"""Sense becomes one question among others, so its values become answers."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("annotate", "0009_vectors")]
    operations = [
        migrations.RemoveConstraint("judgment", "known_answer"),
        migrations.RenameField("judgment", "sense", "answer"),
        migrations.RenameField("secondtry", "sense", "answer"),
        migrations.RenameField("ruling", "sense", "answer"),
        migrations.RenameField("pair", "given_sense", "given_answer"),
    ]
