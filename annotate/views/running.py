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
    ComprehensionForm,
    ConsentForm,
    GuidelinesForm,
    KnownForm,
)
from annotate.forms.studies import OverlapForm, SizeForm
from annotate.models import Job, Pair, Study
from annotate.services.background import jobs
from annotate.services.labelling import colleagues, studies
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
        if link := colleagues.add_colleague(study=study, name=name):
            return f"Send {name} this one-time link, which is shown only now: {site(request)}{link}"
        return f"Shared with {name}. They sign in with their own password."

    def unshare(name: str) -> str:
        return f"Removed {name}. {colleagues.remove_colleague(study=study, name=name)}"

    overlap = {"overlap": study.overlap, "overlap_share": study.overlap_share}
    sections = {
        "overlap": Section(OverlapForm, partial(studies.set_overlap, study=study), overlap),
        "extend": Section(SizeForm, extend, {"train": 100}),
    }
    if user == study.owner:
        sections["share"] = Section(ColleagueForm, share)
        sections["unshare"] = Section(ColleagueForm, unshare)
    elif request.POST.get("do") in ("share", "unshare"):
        raise PermissionDenied
    return sections_page(
        request,
        "studies/settings.html",
        sections,
        study=study,
        colleagues=colleagues.colleagues_of(study),
    )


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
        "comprehension": Section(
            ComprehensionForm,
            partial(studies.set_comprehension_check, study=study),
            {"pass_mark": study.pass_mark, "screened_out_code": study.screened_out_code},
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
def change_known(request: HttpRequest, study: Study, pair: int) -> HttpResponse:
    """Correct a practice or check pair, take it out of use, or put it back."""
    from annotate.services.labelling import known

    found = get_object_or_404(study.pairs.exclude(role=Pair.Role.SAMPLE), pk=pair)
    if "sense" in request.POST:
        known.correct_known(pair=found, sense=request.POST["sense"])
    elif "restore" in request.POST:
        known.restore_known(pair=found)
    else:
        known.remove_known(pair=found)
    return redirect("guide", study.name)


urlpatterns = [
    path("studies/<name>/state/", set_state, name="set_state"),
    path("studies/<name>/settings/", study_settings, name="study_settings"),
    path("studies/<name>/guide/", guide, name="guide"),
    path("studies/<name>/guide/<int:pair>/", change_known, name="change_known"),
]
