"""Opening files that may be compressed, and writing files that appear whole or not at all."""

import bz2
import codecs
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


def encoding_of(data: bytes, named: str | None, candidates: list[str]) -> str:
    """Return the encoding that the user named, or the first candidate that the data is valid in."""
    if named is None:
        from charset_normalizer import from_bytes

        # Its own ranking takes some short files of valid UTF-8 for Windows-1252.
        valid = from_bytes(data, cp_isolation=candidates, threshold=100, preemptive_behaviour=False)
        names = (name for match in valid for name in match.could_be_from_charset)
        return min(names, key=candidates.index, default=candidates[0])
    try:
        "a".encode(named)
    except LookupError:
        raise HeadtailError(f"There is no encoding “{named}”. Try utf-8 or cp1252.") from None
    return codecs.lookup(named).name


def undecodable(name: str, first_line: int, error: UnicodeDecodeError) -> InputError:
    line = first_line + error.object.count(b"\n", 0, error.start)
    return InputError(
        name,
        line,
        f"byte 0x{error.object[error.start]:02X} is not {error.encoding} text. Save the file as "
        "UTF-8, or name its encoding (--encoding), such as latin-1.",
    )


def decoded(path: Path, encoding: str | None = None) -> tuple[str, str]:
    """Return a whole file's text, with plain line feeds, and its encoding."""
    from simcore.files.text import open_text  # It loads polars, which slows a command's start.

    with open_text(path, encoding) as text:
        text.file.seek(0)
        return text.file.read().decode(), text.encoding
