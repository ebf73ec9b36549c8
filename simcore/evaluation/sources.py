"""Finding the files of a gold standard."""

import glob
import re
from collections.abc import Sequence
from pathlib import Path

from simcore.errors import HeadtailError

Paths = str | Path | Sequence[str | Path]
_DOCUMENTATION = re.compile(r"(?i)read.?me|licen[cs]e|^copying|^citation|\.(md|pdf|bib|docx?)$")


def as_paths(paths: Paths) -> list[Path]:
    """Return each path once, and expand any patterns, such as `usf/*`."""
    found: dict[Path, Path] = {}
    for given in [paths] if isinstance(paths, str | Path) else paths:
        path = Path(given)
        is_pattern = not path.exists() and glob.escape(str(path)) != str(path)
        matches = _data_among(path, glob.glob(str(path), recursive=True)) if is_pattern else [path]
        for match in matches:
            found.setdefault(match.resolve(), match)
    return list(found.values())


def data_files(paths: Paths) -> list[Path]:
    """As `as_paths`, with a folder's files in place of the folder."""
    files: list[Path] = []
    for path in as_paths(paths):
        if path.is_dir():
            # glob leaves out hidden files and folders.
            inside = glob.glob(f"{glob.escape(str(path))}/**", recursive=True)
            files += _data_among(path, [name for name in inside if Path(name).is_file()])
        else:
            files.append(path)
    return as_paths(files)


def _data_among(source: Path, names: list[str]) -> list[Path]:
    """Leave out the read-me files and licences that are published with the data."""
    paths = [path for path in sorted(map(Path, names)) if not _DOCUMENTATION.search(path.name)]
    if not paths:
        raise HeadtailError(f"No data file was found in {source}.")
    return paths
