"""Give the annotators of release 0.1 what the new columns say of them."""

from django.db import migrations
from django.db.models import F


def fill_in(apps, schema_editor):
    for study in apps.get_model("annotate", "Study").objects.all():
        study.annotators.update(started=F("seen"))
        crowd = study.annotators.filter(from_crowd=True)
        crowd.update(crowd_token=study.crowd_token)
        crowd.filter(done__gte=F("quota"), revoked=False).update(
            completed=F("seen"), earned_code=study.completion_code
        )
        # A researcher who labelled did so under their user name.
        labelled = study.annotators.filter(kind="person", from_crowd=False, seen__isnull=False)
        for user in (study.owner, *study.colleagues.all()):
            own = labelled.filter(name=user.username)
            own.update(researcher=user)
            if not user.is_active:
                own.update(revoked=True)


class Migration(migrations.Migration):
    dependencies = [("annotate", "0002_annotators_and_crowds")]
    operations = [migrations.RunPython(fill_in, migrations.RunPython.noop)]
