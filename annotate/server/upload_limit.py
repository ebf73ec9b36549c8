"""Refusing a large request on its headers. Waitress would store all of it before Django saw any."""

import copy
import time
from collections.abc import Mapping
from contextlib import closing, suppress

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.db import Error, connection
from django.http import parse_cookie
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.task import ErrorTask
from waitress.utilities import RequestEntityTooLarge
from waitress.wasyncore import dispatcher

from annotate.limits import MOST_API_BYTES, MOST_STRANGER_BYTES, MOST_UPLOAD_BYTES
from annotate.services import tokens

LINGER_SECONDS = 2


def _limit_for(headers: Mapping[str, str]) -> tuple[int, str]:
    """Return the most bytes that this sender may send, and the words that refuse more."""
    key = parse_cookie(headers.get("COOKIE", "")).get(settings.SESSION_COOKIE_NAME, "")
    token = headers.get("AUTHORIZATION", "").partition(" ")[2]
    with suppress(Error), closing(connection):  # Without the database, everyone is a stranger.
        if key.isascii() and key.isalnum() and SESSION_KEY in SessionStore(key):
            return MOST_UPLOAD_BYTES, (
                f"The limit on an upload is {MOST_UPLOAD_BYTES // 2**30} GiB. Compress the file, "
                "or give it to a command on the server."
            )
        if token and tokens.is_valid(token):
            size = f"{MOST_API_BYTES // 2**20} MiB"
            return MOST_API_BYTES, f"The limit on a request to the API is {size}. Send fewer items."
    size = f"{MOST_STRANGER_BYTES // 2**10} KiB"
    return MOST_STRANGER_BYTES, f"The limit on a request is {size}. To upload a file, sign in."


class _Parser(HTTPRequestParser):
    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.content_length < MOST_STRANGER_BYTES and not self.chunked:
            return
        limit, cause = _limit_for(self.headers)
        if self.chunked:  # Its length is unknown, so waitress counts it as it comes.
            self.adj = copy.copy(self.adj)
            self.adj.max_request_body_size = limit
        elif self.content_length >= limit:
            self.error, self.completed = RequestEntityTooLarge(cause), True
            self.content_length, self.expect_continue = 0, False


class _Lingering(dispatcher):
    """Keeps a refused connection open for a moment, without reading from it.

    Closing it with data unread would reset it, and a proxy would show 502 instead of the refusal.
    """

    until = 0.0

    def readable(self) -> bool:
        if time.monotonic() > self.until:
            self.close()
        return False

    def writable(self) -> bool:
        return False


class _Refusal(ErrorTask):
    def execute(self) -> None:
        self.channel.has_refused = True  # type: ignore[attr-defined]
        super().execute()


class LimitedChannel(HTTPChannel):
    """A waitress connection that checks a request's size as soon as its headers arrive."""

    parser_class = _Parser
    error_task_class = _Refusal
    has_refused = False

    def handle_close(self) -> None:
        if self.has_refused and self.socket:
            with suppress(OSError):  # The other side may have gone already.
                held = _Lingering(self.socket.dup(), self._map)  # type: ignore[attr-defined]
                held.until = time.monotonic() + LINGER_SECONDS
        super().handle_close()
