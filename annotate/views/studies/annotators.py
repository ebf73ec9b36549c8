"""A study's annotators: inviting them, and looking after each."""

from functools import partial

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from annotate.forms.fields import Form
from annotate.forms.study_settings import CrowdForm, ExclusionForm, InviteForm, QuotaForm
from annotate.models import Annotator, Study
from annotate.services.studies import annotators, study_settings
from annotate.views.access import opens, researcher, site
from annotate.views.files import frame_file
from annotate.views.form_pages import Section, sections_page
from annotate.views.labelling import annotator_session

LINKS_PER_PAGE = 20


def _invited(study: Study) -> QuerySet[Annotator]:
    return study.annotators.exclude(kind="model").filter(from_crowd=False, researcher=None)


@opens(Study)
def team(request: HttpRequest, study: Study) -> HttpResponse:
    def invite(names: list[str], quota: int | None) -> str:
        invited = annotators.invite(study=study, names=names, quota=quota)
        whom = "the annotator" if len(invited) == 1 else f"each of the {len(invited):,} annotators"
        return f"Send {whom} their link, which is below. {annotators.still_excluded(invited)}"

    settings = {
        name: getattr(study, name) for name in ("crowd_quota", "completion_code", "completion_url")
    }
    sections = {
        "invite": Section(InviteForm, invite),
        "crowd": Section(
            CrowdForm,
            partial(study_settings.set_crowd, study=study),
            settings | {"is_open": bool(study.crowd_token)},
        ),
    }
    newest_first = _invited(study).order_by("-id")
    invited = Paginator(newest_first, LINKS_PER_PAGE).get_page(request.GET.get("page"))
    context = {"study": study, "invited": invited, "site": site(request)}
    return sections_page(request, "studies/annotators.html", sections, **context)


@opens(Study)
def links(request: HttpRequest, study: Study, ending: str) -> FileResponse:
    import polars as pl

    invited = _invited(study).filter(revoked=False)
    if not invited:
        raise Http404
    frame = pl.DataFrame([{"Annotator": a.name, "Link": site(request) + a.path} for a in invited])
    return frame_file(frame, f"{study}-invitations", ending)


@opens(Study)
def annotator(request: HttpRequest, study: Study, number: int) -> HttpResponse:
    who = get_object_or_404(study.annotators, pk=number)

    def restore() -> str:
        annotators.restore(annotator=who)
        return f"They are invited again, with a new link. {annotators.still_excluded([who])}"

    exclude = partial(annotators.exclude, annotator=who, by=researcher(request))
    sections = {
        "quota": Section(
            QuotaForm, partial(annotators.set_quota, annotator=who), {"quota": who.quota}
        ),
        "exclude": Section(ExclusionForm, exclude),
        "include": Section(ExclusionForm, partial(exclude, excluded=False)),
        "revoke": Section(Form, partial(annotators.revoke, annotator=who)),
        "restore": Section(Form, restore),
        "waive": Section(Form, partial(annotators.waive_comprehension_check, annotator=who)),
    }
    context = {
        "study": study,
        "who": who,
        "exclusions": who.exclusions.select_related("by"),
        "site": site(request),
    }
    return sections_page(request, "studies/annotator.html", sections, **context)


@require_POST
@opens(Study)
def label_it(request: HttpRequest, study: Study) -> HttpResponse:
    own = annotators.annotator_of(study=study, researcher=researcher(request))
    return annotator_session.sign_in(request, own)
