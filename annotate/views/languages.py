"""The language in which a request is answered."""

from django.http import HttpRequest
from django.utils.translation.trans_real import parse_accept_lang_header

from annotate.models import Study
from annotate.services.labelling.catalogues import LANGUAGES, Catalogue, catalogue_of

_ANNOTATORS_PAGES = ("label", "join", "crowd")
_CATALOGUE = "headtail.catalogue"  # in the request's META


def is_annotators_page(request: HttpRequest) -> bool:
    return getattr(request.resolver_match, "url_name", None) in _ANNOTATORS_PAGES


def use_language_of(request: HttpRequest, study: Study) -> None:
    """A study's texts are private, so call this only once the visitor has shown a link to it."""
    request.META[_CATALOGUE] = catalogue_of(study)


def catalogue_for(request: HttpRequest) -> Catalogue:
    """Until the study is known, the browser's own languages decide."""
    if _CATALOGUE in request.META:
        return request.META[_CATALOGUE]
    accepted = parse_accept_lang_header(request.headers.get("Accept-Language", ""))
    codes = (code.partition("-")[0] for code, _ in accepted)
    return Catalogue(next((code for code in codes if code in LANGUAGES), "en"))


def annotators_catalogue(request: HttpRequest) -> dict[str, Catalogue]:
    """A context processor. Researchers' pages get no catalogue, and stay English."""
    return {"catalogue": catalogue_for(request)} if is_annotators_page(request) else {}
