"""A text file as numbered lines, read within the limits and kept on disk if it is long."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO

import polars as pl

from simcore.errors import InputError
from simcore.files.columns import LINE
from simcore.files.decoding import BLOCK_BYTES, Decoder, count_lines
from simcore.files.limits import FREE_BYTES, MOST_LINE_BYTES, check_size
from simcore.files.streams import START_BYTES, reading


@dataclass
class Text:
    file: IO[bytes]  # UTF-8, with plain line feeds
    encoding: str  # as messages show it
    n_lines: int
    is_whole: bool

    def top(self, n_lines: int) -> list[str]:
        self.file.seek(0)
        lines = (self.file.readline() for _ in range(n_lines))
        return [line.decode().removesuffix("\n") for line in lines if line]

    def lines(self, holding: bytes = b"") -> Iterator[pl.DataFrame]:
        """Yield each line's number and text in batches. Batches without `holding` are left out."""
        self.file.seek(0)
        first = 1
        while data := self.file.read(BLOCK_BYTES) + self.file.readline():
            if holding in data:
                # read_lines and str.split both reserve 16 bytes for each byte of the text.
                lines = pl.read_csv(
                    b"text\n" + data, separator="\0", quote_char=None, infer_schema=False
                )
                yield lines.fill_null("").with_row_index(LINE, first)
            first += count_lines(data)


@contextmanager
def open_text(path: Path, encoding: str | None = None, start_only: bool = False) -> Iterator[Text]:
    """With `start_only`, the text ends at the first line feed past START_BYTES."""
    decoder, unfinished, is_whole = Decoder(path.name, encoding), 0, True
    with SpooledTemporaryFile(FREE_BYTES) as kept:
        with reading(path) as (stream, _):
            check_size(path, path.stat().st_size)
            for piece in decoder.pieces(stream):
                check_size(path, kept.tell() + len(piece))
                unfinished = _check_lines(decoder, piece, unfinished)
                if start_only and 0 < (cut := piece.find(b"\n", START_BYTES) + 1) < len(piece):
                    kept.write(piece[:cut])
                    is_whole = False
                    break
                kept.write(piece.removesuffix(b"\x1a"))  # DOS ends a file with ^Z.
        yield Text(kept, decoder.description, decoder.line - 1, is_whole)


def _check_lines(decoder: Decoder, piece: bytes, unfinished: int) -> int:
    """`unfinished` bytes of the first line came before. Return the length of the last line."""
    if (null := piece.find(b"\0")) >= 0:
        cause = "holds a null character, which is not text. Save it as xlsx, or as CSV in UTF-8."
        raise InputError(decoder.file, decoder.line + piece.count(b"\n", 0, null), cause)
    start = -unfinished
    while (end := piece.rfind(b"\n", max(start, 0), start + MOST_LINE_BYTES + 1)) >= 0:
        start = end + 1
    if len(piece) - start > MOST_LINE_BYTES:
        raise InputError(
            decoder.file,
            decoder.line + piece.count(b"\n", 0, max(start, 0)),
            f"is past the limit of {MOST_LINE_BYTES >> 20} MB for a line. "
            "Save the table with a line for each row.",
        )
    return len(piece) - start


def read_text(path: Path) -> str:
    """Return a whole file's text, with plain line feeds."""
    with open_text(path) as text:
        text.file.seek(0)
        return text.file.read().decode()
