"""The log's format, and who a request is from."""

import ipaddress
import logging
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from django.http import HttpRequest

_SECRET = re.compile(r"(/(?:join|crowd|welcome)/|headtail_(?=[\w-]{43}))[^\s'\"]+", re.I)
_LIKE_A_SECRET = re.compile(r"[\w-]{32,}")  # what is left of a link that was mangled in the post


class WithoutSecrets(logging.Formatter):
    """Whoever has a link or a token can use it, so both stay out of the log."""

    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s [%(process)d] %(name)s: %(message)s")

    def formatMessage(self, record: logging.LogRecord) -> str:
        line = super().formatMessage(record)
        return _LIKE_A_SECRET.sub("…", line) if hasattr(record, "request") else line

    def format(self, record: logging.LogRecord) -> str:
        return _SECRET.sub(r"\1…", super().format(record))


def client_of(request: "HttpRequest") -> str | None:
    """The visitor's address. In IPv6 it is their network's, since they may have all of that."""
    try:
        address = ipaddress.ip_address(request.META.get("REMOTE_ADDR", ""))
    except ValueError:
        return None
    if isinstance(address, ipaddress.IPv6Address):
        return str(address.ipv4_mapped or ipaddress.IPv6Address(int(address) >> 64 << 64))
    return str(address)
