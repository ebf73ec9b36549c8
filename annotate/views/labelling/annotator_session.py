"""Which annotators a browser may label as.

An invitation or crowd link puts the annotator's key into the session, beside any researcher's
sign-in. A browser may hold several annotators of one study. Each tab names its own in the address,
and a tab that names none gets the one who came last.
"""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotate.models import Annotator

# In the session. It maps "STUDY_ID" to the latest key, and "STUDY_ID:ANNOTATOR_ID" to each key.
KEYS = "annotators"


def sign_in(request: HttpRequest, annotator: Annotator) -> HttpResponse:
    """Sign the annotator in, and lead them to the labelling page."""
    if not request.user.is_authenticated:
        request.session.cycle_key()
    entries = (str(annotator.study_id), f"{annotator.study_id}:{annotator.pk}")
    request.session[KEYS] = _keys(request) | dict.fromkeys(entries, annotator.key)
    return redirect("label", annotator.study.name)


def _keys(request: HttpRequest) -> dict[str, str]:
    return request.session.get(KEYS, {})


def latest_key(request: HttpRequest, study_id: int | None) -> str | None:
    return _keys(request).get(str(study_id))


def annotators_in(request: HttpRequest, study_name: str) -> list[Annotator]:
    """A researcher's own annotator is among these only while that researcher is signed in."""
    known = Annotator.objects.filter(study__name=study_name, key__in=_keys(request).values())
    return [a for a in known.select_related("study") if a.researcher_id in (None, request.user.pk)]


def annotator_of_tab(request: HttpRequest, study_name: str) -> Annotator | None:
    named = request.GET.get("annotator")
    for annotator in annotators_in(request, study_name):
        is_latest = annotator.key == latest_key(request, annotator.study_id)
        if str(annotator.pk) == named if named else is_latest:
            return annotator
    return None


def was_deleted(request: HttpRequest, key: str | None) -> bool:
    """Whether this browser was given the key, and its study has been deleted since."""
    ids = [entry.partition(":")[2] for entry, known in _keys(request).items() if known == key]
    return any(ids) and not Annotator.objects.filter(pk__in=filter(None, ids)).exists()
