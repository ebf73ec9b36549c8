"""A study's settings, and what its annotators are told."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import UploadedFile
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from annotate.forms.studies import OverlapForm, SizeForm
from annotate.forms.study_settings import (
    CatalogueForm,
    CheckEveryForm,
    ColleagueForm,
    ComprehensionForm,
    ConsentForm,
    ControlPairForm,
    GuidelinesForm,
    LanguageForm,
)
from annotate.models import Guidelines, Job, Pair, Study
from annotate.services.jobs import queue
from annotate.services.labelling.catalogues import catalogue_of
from annotate.services.studies import colleagues, study_settings
from annotate.views.access import opens, researcher, site
from annotate.views.form_pages import Section, number_asked, sections_page

CONTROL_PAIRS_PER_PAGE = 20


@require_POST
@opens(Study)
def set_state(request: HttpRequest, study: Study) -> HttpResponse:
    state = request.POST.get("state") or request.GET.get("state", "")
    study_settings.set_state(study=study, state=state)
    return redirect(study)


@opens(Study)
def settings_page(request: HttpRequest, study: Study) -> HttpResponse:
    user = researcher(request)
    extend = partial(queue.start, f"Add pairs to {study}", Job.Task.EXTEND, user, study=study)

    def share(name: str) -> str:
        if link := colleagues.add_colleague(study=study, name=name):
            return f"Send {name} this one-time link, which is shown only now: {site(request)}{link}"
        return f"The study is now shared with {name}. They sign in with their own password."

    def unshare(name: str) -> str:
        keeps = colleagues.remove_colleague(study=study, name=name)
        return f"{name} is no longer a colleague. {keeps}"

    overlap = {"overlap": study.overlap, "overlap_share": study.overlap_share}
    sections = {
        "overlap": Section(OverlapForm, partial(study_settings.set_overlap, study=study), overlap),
        "extend": Section(SizeForm, extend),
    }
    if user == study.owner:
        sections["share"] = Section(ColleagueForm, share)
        sections["unshare"] = Section(ColleagueForm, unshare)
    elif request.POST.get("do") in ("share", "unshare"):
        raise PermissionDenied
    context = {"study": study, "colleagues": colleagues.colleagues_of(study)}
    return sections_page(request, "studies/settings.html", sections, **context)


@opens(Study)
def guide(request: HttpRequest, study: Study) -> HttpResponse:
    def add_control_pair(role: str, file: UploadedFile | None, **pair: Any) -> Job | str:
        from annotate.services.studies import control_pairs

        if file:
            title, task = f"Add {role} pairs to {study}", Job.Task.IMPORT_CONTROL_PAIRS
            return queue.draft(title, task, researcher(request), study=study, role=role, path=file)
        return str(control_pairs.add_control_pair(study=study, role=role, **pair))

    def upload(catalogue: UploadedFile) -> str:
        with TemporaryDirectory() as folder:
            path = Path(folder, "catalogue.po")
            with path.open("wb") as file:
                file.writelines(catalogue.chunks())
            return study_settings.set_catalogue(study=study, path=path)

    versions = list(study.guidelines.all())
    latest = versions[0] if versions else Guidelines()
    sections = {
        "language": Section(
            LanguageForm,
            partial(study_settings.set_language, study=study),
            {"language": study.language},
        ),
        "catalogue": Section(CatalogueForm, upload),
        "guidelines": Section(
            GuidelinesForm,
            partial(study_settings.set_guidelines, study=study),
            {"text": latest.text, "replaces_standard": latest.replaces_standard},
        ),
        "consent": Section(
            ConsentForm, partial(study_settings.set_consent, study=study), {"text": study.consent}
        ),
        "known": Section(partial(ControlPairForm, study.question), add_control_pair),
        "every": Section(
            CheckEveryForm,
            partial(study_settings.set_check_every, study=study),
            {"check_every": study.check_every},
        ),
        "comprehension": Section(
            ComprehensionForm,
            partial(study_settings.set_comprehension_check, study=study),
            {"pass_mark": study.pass_mark, "screened_out_code": study.screened_out_code},
        ),
    }
    in_order = study.control_pairs.order_by("-role", "serial")
    pairs = Paginator(in_order, CONTROL_PAIRS_PER_PAGE).get_page(request.GET.get("page"))
    return sections_page(
        request, "studies/guide.html", sections, study=study, versions=versions, known=pairs
    )


@opens(Study)
def catalogue_file(request: HttpRequest, study: Study) -> HttpResponse:
    from annotate.services.labelling.catalogue_files import write_catalogue

    name = f"{study.name}.{study.language}.po"
    return HttpResponse(
        write_catalogue(catalogue_of(study), study.question),
        "text/x-gettext-translation; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )


@require_POST
@opens(Study)
def change_control_pair(request: HttpRequest, study: Study, pair: int) -> HttpResponse:
    """Correct a practice or check pair, take it out of use, or put it back."""
    from annotate.services.studies import control_pairs

    found = get_object_or_404(study.pairs.exclude(role=Pair.Role.SAMPLE), pk=pair)
    if "answer" in request.POST:
        control_pairs.correct_control_pair(pair=found, answer=request.POST["answer"])
    elif "restore" in request.POST:
        control_pairs.restore_control_pair(pair=found)
    else:
        control_pairs.remove_control_pair(pair=found)
    page = number_asked(request, "page") or 1
    return redirect(f"{reverse('guide', args=[study.name])}?page={page}")
