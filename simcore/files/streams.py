"""Opening files that may be compressed, and writing files that appear whole or not at all."""

import bz2
import gzip
import lzma
import os
import uuid
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from simcore.errors import HeadtailError, InputError

if TYPE_CHECKING:
    pass

START_BYTES = 2**16  # what a preview reads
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
    draft = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with draft.open("wb") as raw, _through(path, raw, "wb") as stream:
            yield stream
        os.replace(draft, path)
    except OSError as error:
        raise HeadtailError(f"{path} cannot be written: {error.strerror}.") from error
    finally:
        draft.unlink(missing_ok=True)


def decoded(path: Path, encoding: str | None = None) -> tuple[str, str]:
    """Return a whole file's text, with plain line feeds, and its encoding."""
    from simcore.files.text import open_text  # It loads polars, which slows a command's start.

    with open_text(path, encoding) as text:
        text.file.seek(0)
        return text.file.read().decode(), text.encoding
