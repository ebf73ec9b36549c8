"""The tag that names the language of a thesaurus's words."""

import re

from simcore.errors import HeadtailError, quoted

_LANGUAGE_TAG = re.compile(r"[a-zA-Z]{2,3}(-[a-zA-Z0-9]{1,8})*")


def require_language_tag(tag: str) -> None:
    if not _LANGUAGE_TAG.fullmatch(tag):
        raise HeadtailError(f"{quoted(tag)} is not a language tag. Give one such as en or pt-BR.")
