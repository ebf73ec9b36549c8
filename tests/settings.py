"""The product's settings, in a throw-away data folder, on SQLite or HEADTAIL_TEST_DATABASE."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

from annotate.home import make_home

_home = tempfile.mkdtemp(prefix="headtail-tests-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
make_home(Path(_home))
os.environ["HEADTAIL_HOME"] = _home
os.environ.pop("HEADTAIL_URL", None)
# The tests run side by side on small inputs, where more threads only slow the others.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
os.environ["DATABASE_URL"] = os.environ.get("HEADTAIL_TEST_DATABASE", "")

from annotate.settings import *  # noqa: E402, F403
from annotate.settings import DATABASES, HOME  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "tests.sqlite3")}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
