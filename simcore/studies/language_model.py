"""Talking to a server that has OpenAI's chat interface."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from simcore.errors import HeadtailError

NEEDS_EXTRA = "This needs the openai client. Install Headtail with its `llm` extra."
MOST_SHOWN = 300  # characters of a server's text
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
# With these codes a service refuses one message, and would still answer the next.
_FILTERED = ("content_filter", "content_policy_violation", "invalid_prompt")


class ServerFailure(HeadtailError):
    """The server gave no reply, even after any retries."""


class Reply(NamedTuple):
    text: str
    is_whole: bool  # false if it was cut off, was refused or was no chat reply at all


class ChatServer:
    """A connection that sends the given key, and no other, to the given address alone."""

    def __init__(self, url: str, key: str, timeout: float, retries: int) -> None:
        is_local = _check_address(url, has_key=bool(key))
        if not find_spec("openai"):
            raise HeadtailError(NEEDS_EXTRA)
        self._key, self._timeout = key, timeout
        with _without_openai_variables():
            import openai

            self._client = openai.OpenAI(
                base_url=url,
                api_key=key or "none",  # The client insists on one.
                timeout=timeout,
                max_retries=retries,  # It waits as long as Retry-After says, up to two minutes.
                # A proxy from the environment must not get what is meant for this machine.
                http_client=openai.DefaultHttpxClient(
                    follow_redirects=False, trust_env=not is_local
                ),
            )

    def close(self) -> None:
        self._client.close()

    def reply_to(self, message: str, model: str, settings: Mapping[str, Any]) -> Reply:
        import openai

        try:
            response = self._client.chat.completions.with_raw_response.create(
                model=model, messages=[{"role": "user", "content": message}], **settings
            )
        except openai.APITimeoutError:
            cause = f"The server did not reply within {self._timeout:g} s (--timeout)."
        except openai.APIConnectionError as error:
            cause = f"The server cannot be reached: {self.shown(str(error.__cause__))}."
        except openai.APIStatusError as error:
            if error.code in _FILTERED:
                return Reply(error.response.text, is_whole=False)
            said = self.shown(error.response.text)
            cause = f"The server replied with status {error.status_code}: “{said}”."
            cause += self._way_out(error.status_code, error.response.headers.get("retry-after"))
        else:
            return _reply_in(response.http_response)
        # Raised out here, so that no traceback holds the client's error, which may quote the key.
        raise ServerFailure(cause)

    def shown(self, text: str) -> str:
        """Make a server's text fit to store or print: short, on one line and without the key."""
        if self._key:
            text = text.replace(self._key, "[key]")
        start = " ".join(text.split())[:MOST_SHOWN]
        return "".join(letter if letter.isprintable() else "�" for letter in start)

    def _way_out(self, status: int, retry_after: str | None) -> str:
        if retry_after:
            return f" It asks you to wait (Retry-After: {self.shown(retry_after)})."
        if status in (401, 403) and not self._key:
            return " No key was sent. Name the variable that holds it with --key-env."
        if status == 404:
            return " Check the model's name, and the address, which usually ends in /v1."
        return " Redirects are not followed. Give the final address." if status < 400 else ""


def _reply_in(response: Any) -> Reply:
    try:
        choice = response.json()["choices"][0]
        text = choice["message"]["content"]
    except (ValueError, LookupError, TypeError):
        text = None
    if not isinstance(text, str):
        return Reply(response.text, is_whole=False)
    return Reply(text, is_whole=choice.get("finish_reason") not in ("length", "content_filter"))


def _check_address(url: str, has_key: bool) -> bool:
    """Return whether the address is on this machine. No message repeats it: it may hold a key."""
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or not url.isprintable():
        raise HeadtailError("Give the server's whole address, such as http://localhost:11434/v1.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise HeadtailError("The address can have no password, ? or #. For a key, use --key-env.")
    is_local = parts.hostname in _THIS_MACHINE
    if has_key and parts.scheme == "http" and not is_local:
        raise HeadtailError("A key goes to another machine only over https.")
    return is_local


@contextmanager
def _without_openai_variables() -> Iterator[None]:
    """The client would send the keys, account names and headers in these to any address."""
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("OPENAI_")}
    try:
        yield
    finally:
        os.environ.update(hidden)
