"""Making each of a researcher's forms act once, however often it is sent.

Every form on a page carries a random id (see templatetags/form_ids.py). When it has acted, a
receipt records what it held and where it led. The same form with the same content is then led
there again, without reaching its view. A request without an id, as a script sends it, always acts.

Receipts are files in the data folder, so all the servers of an installation share them.
"""

import hashlib
import json
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from filelock import FileLock

FORM_ID = "form_id"
SENT_BEFORE = "The same form was sent more than once. It was acted on only the first time."


@dataclass
class Receipt:
    content: str  # a digest of the form's fields and files
    location: str
    messages: list[tuple[int, str]]  # each one's level and text


class FormsActOnce:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: Any) -> HttpResponse:
        request.awaited_receipt = None
        with ExitStack() as request.form_lock:
            response = self.get_response(request)
            if request.awaited_receipt and response.status_code < 400 and not response.streaming:
                _write_receipt(request, response, *request.awaited_receipt)
        return response

    def process_view(self, request: Any, view: Any, *_: Any) -> HttpResponse | None:
        if not getattr(view, "login_required", True) or not request.POST.get(FORM_ID):
            return None
        content = _content_of(request)
        path = _file_for(request.user.pk, request.get_full_path(), request.POST[FORM_ID])
        path.parent.mkdir(mode=0o700, exist_ok=True)
        # One form at a time for each address: a second click waits for the first one's receipt,
        # and of two tabs that save at once, the second sees what the first has saved.
        request.form_lock.enter_context(FileLock(_file_for(request.path).with_suffix(".lock")))
        receipt = _read_receipt(path)
        if receipt and receipt.content == content:
            return _repeat(request, receipt)
        request.awaited_receipt = path, content
        return None


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()


def _file_for(*key: object) -> Path:
    return settings.HOME / "receipts" / _digest(key)


def _content_of(request: HttpRequest) -> str:
    """The secret key goes in too, so that a digest cannot be used to guess a password."""
    fields = [item for item in request.POST.lists() if item[0] != "csrfmiddlewaretoken"]
    files = []
    for field, uploads in request.FILES.lists():
        for upload in uploads:
            digest = hashlib.sha256()
            for chunk in upload.chunks():
                digest.update(chunk)
            upload.seek(0)
            files.append((field, upload.name, digest.hexdigest()))
    return _digest([settings.SECRET_KEY, sorted(fields), files])


def _read_receipt(path: Path) -> Receipt | None:
    try:
        return Receipt(**json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError):  # A full disk leaves an empty file.
        return None


def _write_receipt(request: HttpRequest, response: HttpResponse, path: Path, content: str) -> None:
    """Store the address and messages, but never the page, which may show a new API token."""
    location = response.get("Location", request.get_full_path())
    said = []
    if response.has_header("Location"):
        waiting: Any = messages.get_messages(request)
        said = [(message.level, str(message)) for message in waiting]
        waiting.used = False  # They are still to be shown.
    with suppress(OSError):  # The work is done, and must not be reported as failed.
        path.write_text(json.dumps(asdict(Receipt(content, location, said))))


def _repeat(request: HttpRequest, receipt: Receipt) -> HttpResponse:
    """Show the first response's messages again, since the browser discarded that response."""
    waiting = [(message.level, str(message)) for message in messages.get_messages(request)]
    said = [*waiting, *receipt.messages, (messages.INFO, SENT_BEFORE)]
    for text, level in {text: level for level, text in said}.items():
        messages.add_message(request, level, text)
    return HttpResponseRedirect(receipt.location)
