"""What annotators read: translated texts, and a researcher's Markdown."""

import re
from functools import cache
from typing import TYPE_CHECKING

from django import template
from django.utils.html import conditional_escape, escape, format_html
from django.utils.safestring import SafeString, mark_safe

from annotate.services.labelling.catalogues import Catalogue, fill

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

register = template.Library()


def _catalogue(context: template.Context) -> Catalogue:
    """Researchers' pages have none, and are English."""
    return context.get("catalogue") or Catalogue()


@register.simple_tag(takes_context=True)
def gettext(context: template.Context, text: str, **values: str) -> SafeString:
    """A text of the catalogue. Markup in a translation is shown as it is written."""
    escaped = {name: conditional_escape(value) for name, value in values.items()}
    return mark_safe(fill(escape(_catalogue(context).gettext(text)), escaped))


@register.simple_tag(takes_context=True)
def question_text(context: template.Context, text: str) -> str:
    """A prompt, label or help text of the study's question."""
    return _catalogue(context).question_translation(context["study"].question, text) or text


@register.filter
def kbd(key: str) -> SafeString:
    return format_html("<kbd>{}</kbd>", key)


@register.filter(is_safe=True)
def unindent(html: str) -> str:
    """Drop a template's indentation, to keep the labelling page small."""
    return re.sub(r"\n\s+", "\n", html)


@cache
def _markdown_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Plain text must read as it was typed: line breaks stay, indented lines are not code, and
    # a line such as "[1]: Smith" does not vanish.
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True})
    return parser.enable("table").disable(["code", "reference", "image"])


@register.filter
def markdown(text: str) -> SafeString:
    parser = _markdown_parser()
    blocks = parser.parse(text)
    for block in blocks:
        block.attrs.pop("style", None)  # The content policy forbids a table's inline alignment.
        for token in block.children or ():
            if token.type == "link_open":
                token.attrs |= {"target": "_blank", "rel": "noreferrer"}
    return mark_safe(parser.renderer.render(blocks, parser.options, {}))
