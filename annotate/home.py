"""The data folder: where it is, and the secret key that is made in it on first use."""

import os
import secrets
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path


def open_home() -> tuple[Path, str]:
    """Return the folder and the key. A new folder is private, since it holds personal links."""
    named = os.environ.get("HEADTAIL_HOME")
    home = Path(named).expanduser().resolve() if named else user_data_path("headtail", False)
    key = home / "secret-key"
    try:
        if not key.exists():
            from filelock import FileLock

            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(home / "setup.lock"):
                if not key.exists():
                    draft = key.with_suffix(".partial")
                    draft.touch(mode=0o600)
                    draft.write_text(secrets.token_urlsafe(50))
                    draft.rename(key)
        return home, key.read_text().strip()
    except OSError as error:
        raise ImproperlyConfigured(
            f"The data folder {home} cannot be used: {error.strerror}. Set HEADTAIL_HOME to a "
            "folder that you can write to."
        ) from None


def cache_at_home_if_needed(home: Path) -> None:
    """A service's account can often write neither beside the code nor in a home folder.

    numba would then refuse to load, and matplotlib would list the fonts anew at every start.
    """
    code = Path(__file__).parent.parent / "simcore" / "similarity"
    cache = code / "__pycache__" if (code / "__pycache__").exists() else code
    if not (cache.is_dir() and os.access(cache, os.W_OK)):
        os.environ.setdefault("NUMBA_CACHE_DIR", str(home / "cache" / "numba"))
        os.environ.setdefault("MPLCONFIGDIR", str(home / "cache" / "matplotlib"))
