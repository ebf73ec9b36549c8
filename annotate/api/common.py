"""What the operations share."""

from typing import Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Status

from annotate.models import Job, Study, Table
from annotate.services.jobs import queue
from annotate.views.access import researcher

FILE = {"responses": {200: {"description": "A file", "content": {"*/*": {}}}}}


def study_of(request: HttpRequest, name: str) -> Study:
    return get_object_or_404(Study.visible_to(request.user), name=name)


def table_of(request: HttpRequest, name: str) -> Table:
    return get_object_or_404(Table.visible_to(request.user), name=name)


def queued(request: HttpRequest, title: str, task: Job.Task, /, **arguments: Any) -> Status:
    return Status(202, queue.start(title, task, researcher(request), **arguments))
