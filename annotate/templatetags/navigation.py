"""A study's tabs, and the row of links inside the tab that is open."""

from dataclasses import dataclass
from typing import Any

from django import template
from django.urls import reverse

from annotate.models import Study

register = template.Library()

# Each tab's links, and each link's pages by the names of their addresses. A link leads to the
# first of its pages, and a tab to its first link.
STUDY_TABS = {
    "Dashboard": {"Dashboard": ["study"]},
    "Pairs": {"Browse": ["pairs"], "Import": ["import_labels"]},
    "Annotators": {
        "Invite": ["team", "annotator"],
        "Agreement": ["agreement"],
        "Adjudicate": ["adjudicate", "rule"],
    },
    "Results": {
        "Models": ["runs", "run", "compare_runs", "retrain_sources"],
        "Precision": ["precision"],
        "Variables": ["variables"],
        "Thesaurus": ["thesaurus", "entry_editor"],
    },
    "Export": {"Export": ["exports"]},
    "Settings": {
        "General": ["study_settings", "delete_study"],
        "Question": ["question"],
        "Guidelines": ["guide"],
    },
}


@dataclass
class Link:
    title: str
    address: str
    is_current: bool


@register.inclusion_tag("parts/study_tabs.html", takes_context=True)
def study_tabs(context: Any, study: Study) -> dict[str, list[Link]]:
    here = context["request"].resolver_match.url_name
    tabs, inner_links = [], []
    for tab, pages_of_links in STUDY_TABS.items():
        links = [
            Link(title, reverse(pages[0], args=[study.name]), here in pages)
            for title, pages in pages_of_links.items()
        ]
        is_open = any(link.is_current for link in links)
        tabs.append(Link(tab, links[0].address, is_open))
        if is_open and len(links) > 1:
            inner_links = links
    return {"tabs": tabs, "links": inner_links}
