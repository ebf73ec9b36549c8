"""Reading and writing files that may be compressed."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from simcore.errors import HeadtailError, InputError
from simcore.files.atomic import atomic_file

START_BYTES = 2**16  # what is read for a preview, or to detect a file's format
COMPRESSIONS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}


def ending(path: Path) -> str:
    """Return the ending that tells a file's format: `.tsv` for `a.TSV.gz`."""
    inner = Path(path.stem) if path.suffix.lower() in COMPRESSIONS else path
    return inner.suffix.lower()


@contextmanager
def _through(path: Path, raw: IO[bytes], mode: str) -> Iterator[IO[bytes]]:
    if compression := COMPRESSIONS.get(path.suffix.lower()):
        with compression(raw, mode) as stream:
            yield stream
    else:
        yield raw


@contextmanager
def reading(path: Path) -> Iterator[tuple[IO[bytes], Callable[[], int]]]:
    """Yield a file's decompressed stream, and a way to ask how much of the file itself is read."""
    try:
        with path.open("rb") as raw, _through(path, raw, "rb") as stream:
            yield stream, raw.tell
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or f"the archive is damaged or cut short ({error})"
        raise InputError(path.name, None, f"cannot be read: {cause}.") from error


@contextmanager
def writing(path: Path) -> Iterator[IO[bytes]]:
    """Yield a stream that is compressed as the file's ending says. The file appears whole."""
    try:
        with atomic_file(path) as raw, _through(path, raw, "wb") as stream:
            yield stream
    except OSError as error:
        raise HeadtailError(f"{path} cannot be written: {error.strerror}.") from error
