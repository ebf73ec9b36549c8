"""One address for a monitor: 200 if Headtail can do its work, and 503 if not."""

from datetime import timedelta

from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.db.models.functions import Now
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache

from annotate.failures import disk_has_room
from annotate.models import Job

_PATIENCE = timedelta(minutes=2)


@login_not_required
@never_cache
def health(request: HttpRequest) -> JsonResponse:
    checks = {"database": True, "disk": disk_has_room()}
    try:
        overdue = Job.objects.filter(state=Job.State.WAITING, created__lt=Now() - _PATIENCE)
        at_work = Job.objects.filter(heartbeat__gt=Now() - _PATIENCE)
        checks["jobs"] = not overdue.exists() or at_work.exists()
    except Error:
        checks["database"] = checks["jobs"] = False
    is_well = all(checks.values())
    return JsonResponse({"ok": is_well, **checks}, status=200 if is_well else 503)
