"""The data folder: where it is, and the secret key that is kept in it."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path

from simcore.files.atomic import atomic_file


def find_home() -> Path:
    named = os.environ.get("HEADTAIL_HOME")
    return Path(named).expanduser().resolve() if named else user_data_path("headtail", False)


def secret_key(home: Path) -> str:
    """Return the stored key, or a new one if there is none yet. Nothing is written."""
    key = home / "secret-key"
    with _naming_failure(home):
        return key.read_text().strip() if key.exists() else secrets.token_urlsafe(50)


def make_home(home: Path) -> None:
    """Make the folder and its key, if need be. The folder is private: it holds personal links."""
    key = home / "secret-key"
    with _naming_failure(home):
        if key.exists():
            return
        from filelock import FileLock

        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(key.with_suffix(".lock")):
            if not key.exists():
                with atomic_file(key, 0o600) as file:
                    file.write(secret_key(home).encode())


@contextmanager
def _naming_failure(home: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ImproperlyConfigured(
            f"The data folder {home} cannot be used: {error.strerror}. Set HEADTAIL_HOME to a "
            "folder that you can write to."
        ) from None


def cache_at_home_if_needed(home: Path) -> None:
    """Put numba's and matplotlib's caches in the data folder if the code's folder is read-only.

    Otherwise numba would refuse to load, and matplotlib would list the fonts at every start.
    """
    code = Path(__file__).parent.parent / "simcore" / "tables"
    cache = code / "__pycache__" if (code / "__pycache__").exists() else code
    if not (cache.is_dir() and os.access(cache, os.W_OK)):
        os.environ.setdefault("NUMBA_CACHE_DIR", str(home / "cache" / "numba"))
        os.environ.setdefault("MPLCONFIGDIR", str(home / "cache" / "matplotlib"))
