"""Give the annotators of release 0.1 what the new columns say of them."""

from django.db import migrations
from django.db.models import Count, F, OuterRef, Subquery, Sum
from django.db.models.functions import Coalesce


def reopen_places_of_models(apps, study):
    """Models' judgments used to fill the overlap. Now those places are open to people."""
    judgments = apps.get_model("annotate", "Judgment").objects.order_by()

    def number_of(query, field):
        counted = query.filter(**{field: OuterRef("pk")}).values(field).annotate(n=Count("*"))
        return Coalesce(Subquery(counted.values("n")), 0)

    by_people = judgments.filter(slip=None, annotator__excluded=False).exclude(
        annotator__kind="model"
    )
    sampled = study.pairs.filter(role="sample")
    sampled.update(missing=F("wanted") - number_of(by_people, "pair"))
    still_open = judgments.filter(pair__role="sample", pair__missing__gt=0)
    study.annotators.update(done_open=number_of(still_open, "annotator"))
    totals = sampled.filter(missing__gt=0).aggregate(
        open_pairs=Count("*"), open_places=Sum("missing", default=0)
    )
    type(study).objects.filter(pk=study.pk).update(**totals)


def fill_in(apps, schema_editor):
    # Practice pairs are no longer held.
    apps.get_model("annotate", "Hold").objects.filter(pair__role="practice").delete()
    apps.get_model("annotate", "Pair").objects.filter(role="practice").update(held=0)
    for study in apps.get_model("annotate", "Study").objects.all():
        if study.annotators.filter(kind="model").exists():
            reopen_places_of_models(apps, study)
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
