"""The labelling peer: doccano on SQLite, with one worker for each core, on loopback."""

import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.visitor import Visitor

# Run by doccano's own Python. Its importer needs a task queue, so the rows go in directly.
_PROJECT = """
from django.contrib.auth.models import User
from examples.models import Example
from label_types.models import CategoryType
from projects.models import Member, TextClassificationProject
from rest_framework.authtoken.models import Token
from roles.models import Role
users = [User.objects.create_user(f"a{k}") for k in range(%d)]
project = TextClassificationProject.objects.create(
    name="pairs", project_type="DocumentClassification", created_by=users[0])
for name in ("bad sure", "bad unsure", "good unsure", "good sure"):
    CategoryType.objects.create(project=project, text=name)
Example.objects.bulk_create(Example(project=project, text=f"h{k} t{k}") for k in range(%d))
for user in users:
    Member.objects.create(user=user, project=project, role=Role.objects.get(name="project_admin"))
    print(Token.objects.create(user=user).key)
"""


@contextmanager
def annotators(python: Path, number: int, pairs: int) -> Iterator[list[Callable[[], object]]]:
    """Yield a step for each annotator that stores one label in one request.

    That flatters doccano, whose page also confirms the example and fetches the next.
    """
    backend = next(python.parents[1].glob("lib/*/site-packages/backend"))
    with tempfile.TemporaryDirectory() as home, socket.create_server(("127.0.0.1", 0)) as listener:
        environment = os.environ | {
            "DJANGO_SETTINGS_MODULE": "config.settings.production",
            "DATABASE_URL": f"sqlite:///{home}/db.sqlite3",
            "DOCCANO_HOME": home,
        }
        for command in (["migrate"], ["create_roles"], ["shell", "-c", _PROJECT % (number, pairs)]):
            said = subprocess.check_output(
                [python, "manage.py", *command],
                cwd=backend,
                env=environment,
                text=True,
                stderr=subprocess.DEVNULL,
            )
        serve = [
            "-m",
            "gunicorn",
            "-b",
            f"fd://{listener.fileno()}",
            "-w",
            str(os.cpu_count()),
            "config.wsgi",
        ]
        with subprocess.Popen(
            [python, *serve],
            cwd=backend,
            env=environment,
            pass_fds=[listener.fileno()],
            stderr=subprocess.DEVNULL,
        ) as server:
            try:
                url, examples = (
                    f"http://127.0.0.1:{listener.getsockname()[1]}",
                    iter(range(1, pairs)),
                )
                steps = [_step(url, token, examples) for token in said.split()[-number:]]
                for step in steps:
                    step()
                    time.sleep(0.2)
                yield steps
            finally:
                server.terminate()


def _step(url: str, token: str, examples: Iterator[int]) -> Callable[[], object]:
    visitor = Visitor(url)
    visitor.headers["Authorization"] = f"Token {token}"
    return lambda: visitor.fetch(
        f"/v1/projects/1/examples/{next(examples)}/categories", {"label": 1}
    )
