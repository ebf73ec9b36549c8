"""Commands in processes that start quickly.

A command spends most of a short run on importing libraries. So on Linux the tests fork each one
from a process that has imported those already. Headtail itself is still imported anew.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

LIBRARIES = [
    "django.contrib.auth.password_validation",
    "django.core.management",
    "django.db.migrations",
    "django.db.models",
    "django.shortcuts",
    "matplotlib.figure",
    "numba",
    "pandas",
    "polars",
    "psycopg",
    "pytest",
    "rich.table",
    "sklearn.ensemble",
]


def run_forked(arguments, environment):
    """Run `headtail` with the arguments, and return what `subprocess.run` would."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(LIBRARIES)
    with tempfile.TemporaryDirectory() as folder:
        outputs = [Path(folder, name) for name in ("stdout", "stderr")]
        process = context.Process(target=_headtail, args=[arguments, environment, outputs])
        process.start()
        process.join(1200)
        process.kill()
        printed = [path.read_text("utf-8") for path in outputs]
    return subprocess.CompletedProcess(arguments, process.exitcode, *printed)


def _headtail(arguments, environment, outputs):
    for descriptor, path in enumerate(outputs, start=1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), descriptor)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = ["headtail", *arguments]

    from annotate.cli import main

    main()
