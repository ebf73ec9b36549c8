from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("annotate", "0005_private_names_per_owner")]

    operations = [
        migrations.AddField(
            model_name="run",
            name="labels_digest",
            field=models.CharField(default="", max_length=64),
        ),
    ]
