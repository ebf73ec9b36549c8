"""How numbers, words and recipes appear on pages."""

from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote

from django import template
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.http import urlencode
from django.utils.safestring import SafeString, mark_safe

from annotate.forms import refusals
from annotate.templatetags.glossary import MEANINGS, WITH_ARTICLE, anchor_of
from simcore.defaults import THRESHOLD
from simcore.studies.questions import Question
from simcore.words import compound_marks, compound_parts

register = template.Library()

# What a page calls the settings of a recipe whose keys are not plain words. None hides one.
_SETTINGS = {
    "cut_from": "Cut from the counts",
    "extended": "Pairs added later",
    "golds": "Gold standards",
    "max_attributes": "Maximum number of attributes",
    "max_rank": "Tails per head to draw from",
    "max_words": "Maximum number of words",
    "min_cell": "Minimum count",
    "min_cells": "Minimum counts",
    "min_frequency": "Minimum word frequency",
    "min_row_sum": "Minimum word total",
    "min_row_sums": "Minimum word totals",
    "names": "Proper names",
    "senses_in_order": None,
    "smaller_is_better": "Smaller scores are better",
    "test": "Pairs to test on",
    "top": "Tails per head",
    "train": "Pairs to train on",
    "words_of": "Words taken from the counts",
}


@register.filter
def number(value: Any) -> str:
    """A count with its thousands marked, or a score to four places. Undefined is a dash."""
    if value is None or value == "" or value != value:
        return "–"
    return f"{value:,.0f}" if float(value).is_integer() else f"{value:,.4f}"


@register.filter
def rate(value: float | None, places: int = 3) -> str:
    return f"{value:.{places}f}" if isinstance(value, int | float) and value == value else "–"


@register.filter
def percent(value: float | None) -> str:
    return f"{value:.0%}" if isinstance(value, int | float) and value == value else "–"


@register.filter
def word(text: str) -> SafeString:
    """A word in its own direction of writing, with any compound marks toned down."""
    parts = zip(compound_parts(text), compound_marks(text), strict=False)
    start = format_html_join("", '{}<span class="mark">{}</span><wbr>', parts)
    return format_html("<bdi>{}{}</bdi>", start, compound_parts(text)[-1])


@register.simple_tag
def word_link(table: Any, text: str) -> SafeString:
    address = f"{reverse('word', args=[table.name])}?{urlencode({'word': text})}"
    return format_html('<a href="{}">{}</a>', address, word(text))


@register.simple_tag
def pair_url(table: Any, head: str, tail: str) -> str:
    return f"{reverse('pair', args=[table.name])}?{urlencode({'head': head, 'tail': tail})}"


@register.simple_tag(takes_context=True)
def tab(context: Any, title: str, view: str, work: Any) -> SafeString:
    """A link among a page's tabs. Each tab but the overview stays marked on its sub-pages."""
    address, here = reverse(view, args=[work.name]), context["request"].path_info
    own = reverse(work.noun, args=[work.name])
    current = unquote(address) == here or (address != own and here.startswith(unquote(address)))
    marker = mark_safe(' aria-current="page"') if current else ""
    return format_html('<a href="{}"{}>{}</a>', address, marker, title)


@register.filter
def naming_fields(note: object) -> str:
    """A note from a service, with the labels of fields in place of a command's flags."""
    return refusals.naming_fields(str(note))


@register.simple_tag
def term(heading: str, text: str = "") -> SafeString:
    """A link to a heading of the glossary. It shows `text`, or else the heading."""
    address = f"{reverse('manual')}glossary.md#{anchor_of(heading)}"
    return format_html('<a class="plain" href="{}">{}</a>', address, text or heading)


@register.simple_tag
def explain(*headings: str) -> SafeString:
    """A quiet paragraph that explains each term in a sentence, and links it to the glossary."""
    parts = ((term(one, WITH_ARTICLE.get(one, one)), MEANINGS[one]) for one in headings)
    sentences = format_html_join(" ", "{} {}", parts)
    return format_html('<p class="terms">{}</p>', sentences)


@register.simple_tag
def downloads(view: str, *arguments: Any) -> SafeString:
    """A link for each format. The view's last argument is the file's ending."""
    from simcore.files.export import FORMATS

    links = ((reverse(view, args=[*arguments, ending]), title) for ending, title in FORMATS.items())
    return format_html(
        '<span class="actions">{}</span>',
        format_html_join("", '<a class="button small" href="{}">{}</a>', links),
    )


@register.filter
def entries(recipe: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """A recipe's plain settings, in words."""
    for name, value in recipe.items():
        if isinstance(value, list):
            more = f", and {len(value) - 20:,} more" if len(value) > 20 else ""
            value = ", ".join(map(str, value[:20])) + more
        if isinstance(value, bool):
            value = "yes" if value else "no"
        label = _SETTINGS.get(name, name.replace("_", " ").capitalize())
        if label and value is not None and not isinstance(value, dict):
            yield label, str(value)


@register.filter
def seconds(ms: float | None) -> str:
    return rate(None if ms is None else ms / 1000, 1)


@register.filter
def predicted(chance: float | None) -> str:
    """A model's answer, with its probability that the pair is good."""
    if chance is None:
        return "–"
    sense = "good" if chance >= THRESHOLD else "bad"
    return format_html('<span class="tag {}">{} {}</span>', sense, sense, rate(chance, 2))


@register.filter
def model_share(by_models: int, total: int) -> str:
    """Say, after a number of labels or judgments, how many of them a model made."""
    if not by_models:
        return ""
    return " (model-labelled)" if by_models == total else f" ({by_models:,} model-labelled)"


@register.filter
def votes(by_answer: Mapping[str, int]) -> str:
    return " and ".join(f"{n} {answer}" for answer, n in sorted(by_answer.items())) or "none"


@register.simple_tag
def answer_tag(question: Question, value: str) -> SafeString:
    """An answer as a tag, in the colour of its Sense."""
    return format_html('<span class="tag {}"><bdi>{}</bdi></span>', question.sense_of(value), value)
