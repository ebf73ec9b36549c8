"""Django's `{% csrf_token %}`, extended to give every form the id that makes it act once."""

import secrets

from django import template
from django.template.defaulttags import CsrfTokenNode
from django.utils.html import format_html

from annotate.server.repeated_forms import FORM_ID

register = template.Library()


@register.simple_tag(takes_context=True)
def csrf_token(context: template.Context) -> str:
    return format_html(
        '{}<input type="hidden" name="{}" value="{}" autocomplete="off">',
        CsrfTokenNode().render(context),
        FORM_ID,
        secrets.token_urlsafe(16),
    )
