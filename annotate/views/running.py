"""A study's settings, and what its annotators are told."""

from functools import partial
from typing import Any

from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path
from django.views.decorators.http import require_POST

from annotate.forms.running import (
    CheckEveryForm,
    ColleagueForm,
    ConsentForm,
    GuidelinesForm,
    KnownForm,
)
from annotate.forms.studies import OverlapForm, SizeForm
from annotate.models import Job, Pair, Study
from annotate.services.background import jobs
from annotate.services.labelling import studies
from annotate.views.shared import Section, opens, researcher, sections_page, site


@require_POST
@opens(Study)
def set_state(request: HttpRequest, study: Study) -> HttpResponse:
    studies.set_state(study=study, state=request.POST.get("state", ""))
    return redirect(study)


@opens(Study)
def study_settings(request: HttpRequest, study: Study) -> HttpResponse:
    user = researcher(request)

    def extend(train: int) -> Job:
        return jobs.start(
            f"Extend {study}", "labelling.sampling.extend", user, study=study, train=train
        )

    def share(name: str) -> str:
        if link := studies.add_colleague(study=study, name=name):
            return f"Send {name} this one-time link, which is shown only now: {site(request)}{link}"
        return f"Shared with {name}."

    overlap = {"overlap": study.overlap, "overlap_share": study.overlap_share}
    sections = {
        "overlap": Section(OverlapForm, partial(studies.set_overlap, study=study), overlap),
        "extend": Section(SizeForm, extend, {"train": 100}),
    }
    if user == study.owner:
        sections["share"] = Section(ColleagueForm, share)
        sections["unshare"] = Section(ColleagueForm, partial(studies.remove_colleague, study=study))
    elif request.POST.get("do") in ("share", "unshare"):
        raise PermissionDenied
    return sections_page(request, "studies/settings.html", sections, study=study)


@opens(Study)
def guide(request: HttpRequest, study: Study) -> HttpResponse:
    def add_known(role: str, file: UploadedFile | None, **pair: Any) -> Job | str:
        from annotate.services.labelling import known

        if file:
            arguments = {"study": study, "role": role, "path": file}
            return jobs.draft(
                f"Add {role} pairs to {study}",
                "labelling.known.import_known",
                researcher(request),
                **arguments,
            )
        return str(known.add_known(study=study, role=role, **pair))

    versions = list(study.guidelines.all())
    sections = {
        "guidelines": Section(
            GuidelinesForm,
            partial(studies.set_guidelines, study=study),
            {"text": versions[0].text if versions else ""},
        ),
        "consent": Section(
            ConsentForm, partial(studies.set_consent, study=study), {"text": study.consent}
        ),
        "known": Section(KnownForm, add_known),
        "every": Section(
            CheckEveryForm,
            partial(studies.set_check_every, study=study),
            {"check_every": study.check_every},
        ),
    }
    pairs = study.pairs.filter(role__in=[Pair.Role.PRACTICE, Pair.Role.CHECK]).order_by(
        "-role", "serial"
    )
    return sections_page(
        request, "studies/guide.html", sections, study=study, versions=versions, known=pairs
    )


@require_POST
@opens(Study)
def remove_known(request: HttpRequest, study: Study, pair: int) -> HttpResponse:
    from annotate.services.labelling import known

    known.remove_known(pair=get_object_or_404(study.pairs, pk=pair))
    return redirect("guide", study.name)


urlpatterns = [
    path("studies/<name>/state/", set_state, name="set_state"),
    path("studies/<name>/settings/", study_settings, name="study_settings"),
    path("studies/<name>/guide/", guide, name="guide"),
    path("studies/<name>/guide/<int:pair>/remove/", remove_known, name="remove_known"),
]
