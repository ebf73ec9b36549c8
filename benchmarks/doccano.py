"""The labelling peer: doccano on SQLite, with one worker for each core, on loopback.

Its environment needs `pip install doccano==1.8.4 "marshmallow<4" "numpy<2"`.
"""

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
from django.core.management import call_command
from examples.models import Example
from label_types.models import CategoryType
from projects.models import Member, TextClassificationProject
from rest_framework.authtoken.models import Token
from roles.models import Role
call_command("migrate")
call_command("create_roles")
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


Step = Callable[[], object]


@contextmanager
def annotators(python: Path, number: int, pairs: int) -> Iterator[Callable[[bool], list[Step]]]:
    """Yield a way to get a step for each annotator.

    A whole step does what one exchange does: it stores a label, marks the pair as done and gets
    the next one, which takes doccano three requests. Otherwise a step only stores the label.
    """
    backend = next(python.parents[1].glob("lib/*/site-packages/backend"))
    with tempfile.TemporaryDirectory() as home, socket.create_server(("127.0.0.1", 0)) as listener:
        environment = os.environ | {
            "DJANGO_SETTINGS_MODULE": "config.settings.production",
            "DATABASE_URL": f"sqlite:///{home}/db.sqlite3",
            "DOCCANO_HOME": home,
        }
        prepare = [str(python), "manage.py", "shell", "-c", _PROJECT % (number, pairs)]
        said = subprocess.check_output(prepare, cwd=backend, env=environment, text=True)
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
                url = f"http://127.0.0.1:{listener.getsockname()[1]}"
                examples, tokens = iter(range(1, pairs)), said.split()[-number:]
                for token in tokens:  # Each worker loads the app on its first request.
                    _step(url, token, examples, True)()
                    time.sleep(0.2)
                yield lambda whole: [_step(url, token, examples, whole) for token in tokens]
            finally:
                server.terminate()


def _step(url: str, token: str, examples: Iterator[int], whole: bool) -> Step:
    visitor, project = Visitor(url), "/v1/projects/1/examples"
    visitor.headers["Authorization"] = f"Token {token}"

    def step() -> None:
        example = next(examples)
        visitor.fetch(f"{project}/{example}/categories", {"label": 1})
        if whole:
            visitor.fetch(f"{project}/{example}/states", {})
            visitor.fetch(f"{project}?limit=1&offset={example}")

    return step
