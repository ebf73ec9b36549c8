"""Where an export may be written: never over a backup, or over a part of an installation."""

import zipfile
from pathlib import Path

from django.db import connection

from simcore.errors import HeadtailError

_KEY = "secret-key"  # Every data folder has this file.
_OWN_NAMES = (_KEY, "store", "uploads", "unsettled", "cache")
_EXPORT_MEMBERS = ("bundle.json", "[Content_Types].xml")  # of a bundle, and of an xlsx file


def check_destination(path: Path) -> None:
    """Call this before the work, for any file that a user has named as output."""
    real = path.resolve()
    if _is_in_installation(real):
        raise HeadtailError(
            f"{path} belongs to a Headtail installation. Write to a file outside its data folder."
        )
    if real.is_file() and _may_be_backup(real):
        raise HeadtailError(
            f"{path} is a backup or another archive, which an export never replaces. "
            "Choose another name."
        )


def _is_in_installation(path: Path) -> bool:
    database = Path(connection.settings_dict["NAME"]).resolve()
    return path == database or any(
        part.name in _OWN_NAMES and (part.parent / _KEY).exists() for part in (path, *path.parents)
    )


def _may_be_backup(path: Path) -> bool:
    """Go by the contents, since a backup can have any name. A damaged one is worth keeping too."""
    try:
        with path.open("rb") as file:
            if file.read(4) != b"PK\3\4":
                return False
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
    except (zipfile.BadZipFile, OSError):
        return True
    return not any(name in names for name in _EXPORT_MEMBERS)
