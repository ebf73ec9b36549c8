"""The manual: the Markdown pages and the pictures of docs/, which anyone may read."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import FileResponse, Http404, HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import render

if TYPE_CHECKING:
    from markdown_it.token import Token

FOLDER = Path(settings.STATICFILES_DIRS[0]).with_name("docs")  # beside static/, also in a wheel
INDEX = "README.md"
_ENDINGS = (".md", ".png", ".jpg", ".svg")


@dataclass
class Heading:
    level: int
    text: str
    anchor: str
    links: list[str] = field(default_factory=list)  # where the text under it leads


@dataclass
class Page:
    html: str
    headings: list[Heading]  # The first is the title.


@login_not_required
def manual(request: HttpRequest, page: str = INDEX) -> HttpResponseBase:
    # The name is only looked up among the folder's files, so it cannot lead out of the folder.
    if not (path := files().get(page)):
        raise Http404
    if path.suffix != ".md":
        return FileResponse(path.open("rb"))
    context = {"name": page, "page": page_named(page), "contents": contents()}
    return render(request, "manual.html", context)


def files() -> dict[str, Path]:
    found = (path for path in FOLDER.rglob("*") if path.suffix in _ENDINGS)
    return {path.relative_to(FOLDER).as_posix(): path for path in found if not path.is_symlink()}


def page_named(name: str) -> Page:
    return _rendered((FOLDER / name).read_text(encoding="utf-8"))


def contents() -> dict[str, dict[str, str]]:
    """Return the title of each page that the index links to, under the index's own headings."""
    unlisted = {name for name in files() if name.endswith(".md")}
    parts: dict[str, dict[str, str]] = {}
    for heading in page_named(INDEX).headings[1:]:
        for name in heading.links:
            if name in unlisted:
                unlisted.remove(name)
                parts.setdefault(heading.text, {})[name] = _title_of(name)
    return parts


def _title_of(name: str) -> str:
    """Only the first line is read, since rendering every page would make the first visit slow."""
    with (FOLDER / name).open(encoding="utf-8") as file:
        return file.readline().strip("# \n")


@lru_cache(maxsize=100)
def _rendered(text: str) -> Page:
    from markdown_it import MarkdownIt  # Importing it would slow the start of every command.

    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = markdown.parse(text)
    headings: list[Heading] = []
    for token, following in zip(tokens, tokens[1:], strict=False):
        if token.type == "heading_open":
            headings.append(_heading(token, following, headings))
            token.attrSet("id", headings[-1].anchor)
        # A column's alignment is an inline style, which the content policy forbids.
        if token.attrs.pop("style", "") == "text-align:right":
            token.attrSet("class", "number")
        for link in (child for child in token.children or () if child.type == "link_open"):
            target = urlsplit(str(link.attrs["href"])).path
            if target.startswith("../"):  # The rest of the repository is not served.
                del link.attrs["href"]
            elif headings:
                headings[-1].links.append(target)
    return Page(_accessible(markdown.renderer.render(tokens, markdown.options, {})), headings)


def _heading(opening: "Token", inline: "Token", earlier: list[Heading]) -> Heading:
    """Anchors are made as GitHub makes them, so that a link works in both places."""
    text = "".join(child.content for child in inline.children or ())
    anchor = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
    if repeats := sum(heading.text == text for heading in earlier):
        anchor = f"{anchor}-{repeats}"
    return Heading(int(opening.tag[1]), text, anchor)


def _accessible(html: str) -> str:
    """Let the keyboard scroll wide tables and code. An empty corner of a table is no header."""
    return (
        html.replace("<table>", '<div class="scroll" tabindex="0"><table>')
        .replace("</table>", "</table></div>")
        .replace("<pre>", '<pre tabindex="0">')
        .replace("<th></th>", "<td></td>")
    )
