"""Refusing a large request on its headers. Waitress would store all of it before Django saw any."""

import copy

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.db import Error, connection
from django.http import parse_cookie
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import RequestEntityTooLarge

from annotate.limits import MOST_STRANGER_BYTES, MOST_UPLOAD_BYTES


def _is_researcher(cookies: str) -> bool:
    key = parse_cookie(cookies).get(settings.SESSION_COOKIE_NAME, "")
    try:
        return key.isascii() and key.isalnum() and SESSION_KEY in SessionStore(key)
    except Error:
        return False
    finally:
        connection.close()


class _Parser(HTTPRequestParser):
    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.content_length < MOST_STRANGER_BYTES and not self.chunked:
            return
        if _is_researcher(self.headers.get("COOKIE", "")):
            limit = MOST_UPLOAD_BYTES
            cause = (
                f"The limit on an upload is {limit // 2**30} GiB. Compress the file, or give it to "
                "a command on the server."
            )
        else:
            limit = MOST_STRANGER_BYTES
            cause = f"The limit on a request is {limit // 2**10} KiB. To upload a file, sign in."
        if self.chunked:  # Its length is unknown, so waitress counts it as it comes.
            self.adj = copy.copy(self.adj)
            self.adj.max_request_body_size = limit
        elif self.content_length >= limit:
            self.error, self.completed = RequestEntityTooLarge(cause), True
            self.content_length, self.expect_continue = 0, False


class Gate(HTTPChannel):
    parser_class = _Parser
