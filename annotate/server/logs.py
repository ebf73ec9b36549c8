"""The log's format."""

import logging
import re

_SECRET = re.compile(r"(/(?:join|crowd|welcome)/|headtail_(?=[\w-]{43}))[^\s'\"]+", re.I)
_LIKE_A_SECRET = re.compile(r"[\w-]{32,}")  # the token of a link that an email program damaged


class WithoutSecrets(logging.Formatter):
    """Whoever has a link or a token can use it, so both stay out of the log."""

    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s [%(process)d] %(name)s: %(message)s")

    def formatMessage(self, record: logging.LogRecord) -> str:
        line = super().formatMessage(record)
        return _LIKE_A_SECRET.sub("…", line) if hasattr(record, "request") else line

    def format(self, record: logging.LogRecord) -> str:
        return _SECRET.sub(r"\1…", super().format(record))
