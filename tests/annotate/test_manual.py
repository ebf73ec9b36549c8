"""The app serves its manual, and every page links to its own part."""

import html
import re
from pathlib import Path
from urllib.parse import urljoin, urlsplit

import pytest
from django.conf import settings
from django.template import Context, Template

from annotate.templatetags.glossary import MEANINGS
from annotate.templatetags.manual import SECTIONS
from annotate.views import manual
from tests.support.addresses import routes

PAGES = [name for name in manual.files() if name.endswith(".md")]
# Addresses that end in a slash, but show no page of a researcher's.
ANNOTATORS = {"label", "join", "crowd", "exchange"}
ACTIONS = {"sign_out", "set_state", "change_control_pair", "label_it", "retrain"}
ACTIONS |= {"build_thesaurus", "check_thesaurus"}
PARTS_OF_PAGES = {"question_preview", "entry", "entry_examples"}
NO_HELP = ANNOTATORS | ACTIONS | PARTS_OF_PAGES | {"health", "manual"}


def is_in_the_manual(address):
    link = urlsplit(address)
    name = link.path.removeprefix("/manual/") or manual.INDEX
    if name not in manual.files():
        return False
    return not link.fragment or f'id="{link.fragment}"' in manual.page_named(name).html


def links_in(text):
    return [html.unescape(link) for link in re.findall(r'(?:href|src)="([^"]*)"', text)]


def test_every_page_has_a_part_of_the_manual_and_every_part_exists():
    pages = {name for route, name in routes() if route.endswith("/") and "api:" not in name}

    assert pages - NO_HELP == set(SECTIONS), "See SECTIONS in annotate/templatetags/manual.py."
    assert [part for part in SECTIONS.values() if not is_in_the_manual(part)] == []


def test_a_page_links_to_its_part_and_the_home_page_to_the_guides(signed_in):
    assert f'href="/manual/{SECTIONS["import_table"]}"' in signed_in.get("/new/table/").text

    guides = [link for link in links_in(signed_in.get("/").text) if link.startswith("/manual/")]
    assert len(guides) > 6 and all(map(is_in_the_manual, guides))


def test_every_term_on_a_page_is_in_the_glossary():
    templates = Path(settings.TEMPLATES[0]["DIRS"][0]).rglob("*.html")
    source = " ".join(path.read_text("utf-8") for path in templates)
    tags = re.findall(r'{% (?:term "[^"]*"|explain[^%]*)', source)
    tags += [f'{{% explain "{term}"' for term in MEANINGS]

    links = links_in(Template(" %}".join([*tags, ""])).render(Context()))

    assert {link for link in links if not is_in_the_manual(link)} == set()


def test_a_stranger_can_read_every_page_and_follow_every_link(client, db):
    broken = []
    for name in ["", *PAGES]:
        page = client.get(f"/manual/{name}")
        assert page.status_code == 200 and ' style="' not in page.text
        article = page.context["page"].html
        links = (urljoin(f"/manual/{name}", link) for link in links_in(article))
        inside = [link for link in links if link.startswith("/manual/")]
        broken += [(name, link) for link in inside if not is_in_the_manual(link)]

    assert broken == []
    assert client.get("/manual/labelling.png")["Content-Type"] == "image/png"


def test_the_contents_list_every_page():
    listed = [name for pages in manual.contents().values() for name in pages]

    assert sorted([*listed, manual.INDEX]) == sorted(PAGES)


@pytest.fixture
def docs(tmp_path, monkeypatch, db):
    (folder := tmp_path / "docs").mkdir()
    (folder / "README.md").write_text("# Manual")
    monkeypatch.setattr(manual, "FOLDER", folder)
    return folder


def test_no_address_leads_out_of_the_folder(client, docs):
    (outside := docs.parent / "outside.md").write_text("# Outside")
    (docs / "link.md").symlink_to(outside)
    (docs / "linked").symlink_to(docs.parent)
    (docs / "notes.txt").write_text("not a page")
    names = ["../outside.md", "%2e%2e/outside.md", "..%5Coutside.md", str(outside)]

    for name in [*names, "link.md", "linked/outside.md", "notes.txt", ".", "../docs/README.md"]:
        assert client.get(f"/manual/{name}").status_code == 404, name


def test_markdown_gets_anchors_and_tables_and_its_html_stays_text(client, docs):
    text = "# T\n## The `rank` step: cut-offs?\n## A\n## A\n<b>x</b> [out](../README.md)\n\n"
    (docs / "page.md").write_text(f"{text}| a | b |\n| - | -: |\n| 1 | 2 |\n")

    page = client.get("/manual/page.md").text

    assert re.findall(r'<h2 id="(.*?)"', page) == ["the-rank-step-cut-offs", "a", "a-1"]
    assert '<td class="number">2</td>' in page
    assert "&lt;b&gt;x" in page and "<a>out</a>" in page
