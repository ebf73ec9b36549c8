import re

import pytest

from tests.support.work import text_of


def links_in(page):
    """The titles in each row of the study's links, with a star after the one that is open."""
    rows = re.findall(r'<nav class="tab.*?</nav>', text_of(page))
    found = (re.findall(r"<a ([^>]*)>\s*(.*?)\s*</a>", row) for row in rows)
    return [[title + ("*" if "aria-current" in a else "") for a, title in row] for row in found]


def test_a_study_has_six_tabs(signed_in, study):
    assert links_in(signed_in.get("/studies/pilot/")) == [
        ["Dashboard*", "Pairs", "Annotators", "Results", "Export", "Settings"]
    ]


@pytest.mark.parametrize(
    ("page", "tab", "links"),
    [
        ("import", "Pairs*", ["Browse", "Import*"]),
        ("adjudicate", "Annotators*", ["Invite", "Agreement", "Adjudicate*"]),
        ("precision", "Results*", ["Models", "Precision*", "Variables", "Thesaurus"]),
        ("guide", "Settings*", ["General", "Question", "Guidelines*"]),
    ],
)
def test_a_page_marks_its_tab_and_its_link_inside_the_tab(signed_in, study, page, tab, links):
    tabs, inside = links_in(signed_in.get(f"/studies/pilot/{page}/"))

    assert [title for title in tabs if title.endswith("*")] == [tab]
    assert inside == links
