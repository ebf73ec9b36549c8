"""Opening files that may be compressed, and writing files that appear whole or not at all."""

import bz2
import codecs
import gzip
import lzma
import os
import re
import uuid
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from simcore.errors import HeadtailError, InputError
from simcore.files.limits import FREE_BYTES, MOST_LINE_BYTES, check_size

if TYPE_CHECKING:
    import polars as pl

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


class Text(NamedTuple):
    text: str  # with plain line feeds
    encoding: str
    is_whole: bool

    def lines(self) -> "pl.DataFrame":
        """Each line's number and text."""
        import polars as pl

        # read_lines and str.split both reserve 16 bytes for each byte of the text.
        lines = pl.read_csv(
            b"text\n" + self.text.encode(), separator="\0", quote_char=None, infer_schema=False
        )
        return lines.fill_null("").with_row_index("line", 1)


def decoded(path: Path, encoding: str | None = None) -> tuple[str, str]:
    """Return a whole file's text, with plain line feeds, and its encoding."""
    return read_text(path, encoding)[:2]


def read_text(path: Path, encoding: str | None = None, start_only: bool = False) -> Text:
    data, is_whole = _bytes_of(path, start_only)
    # UTF-8 with one stray byte is valid Windows-1252, in which all its accents would be garbled.
    candidates = ["utf_8", "utf_16", *["cp1252"] * (not re.search(rb"\xc3[\x80-\xbf]", data))]
    encoding = encoding_of(data, encoding, candidates)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise undecodable(path.name, 1, error) from None
    del data
    if (null := text.find("\0")) >= 0:
        cause = "holds a null character, which is not text. Save it as xlsx, or as CSV in UTF-8."
        raise InputError(path.name, 1 + text.count("\n", 0, null), cause)
    # Files that were joined end to end keep their byte-order marks. DOS ends a file with ^Z.
    text = text.removeprefix("\ufeff").replace("\n\ufeff", "\n").removesuffix("\x1a")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return Text(text, encoding, is_whole)


def _bytes_of(path: Path, start_only: bool) -> tuple[bytes, bool]:
    """Read within the limits. The start of a file ends with a whole line."""
    unfinished, is_whole = 0, True
    # What may yet prove past a limit waits on disk.
    with SpooledTemporaryFile(4 * FREE_BYTES) as kept, reading(path) as (stream, _):
        check_size(path, path.stat().st_size)
        while is_whole and (block := stream.read(START_BYTES if start_only else MOST_LINE_BYTES)):
            ends = [at for end in b"\n\r" for at in (block.find(end), block.rfind(end)) if at >= 0]
            if unfinished + min(ends, default=len(block)) > MOST_LINE_BYTES:
                kept.seek(0)
                line = 1 + sum(earlier.endswith(b"\n") for earlier in kept)
                cause = f"is past the limit of {MOST_LINE_BYTES >> 20} MB for a line."
                raise InputError(
                    path.name, line, cause + " Save the table with a line for each row."
                )
            unfinished = len(block) - max(ends) - 1 if ends else unfinished + len(block)
            if start_only and ends and len(block) == START_BYTES:
                cut = max(ends) + 1
                is_wide = b"\0" in block  # In UTF-16 a line feed takes two bytes.
                block, is_whole = block[: cut + cut % 2 * is_wide], False
            check_size(path, kept.tell() + len(block))
            kept.write(block)
        kept.seek(0)
        return kept.read(), is_whole
