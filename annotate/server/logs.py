"""The log's format."""

import logging
import re

_LINK = re.compile(r"/(join|crowd|welcome)/[^\s'\"]+", re.I)


class WithoutSecrets(logging.Formatter):
    """Whoever has a link can use it, so links stay out of the log."""

    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        return _LINK.sub(r"/\1/…", super().format(record))
