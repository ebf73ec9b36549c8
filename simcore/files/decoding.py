"""Turning the bytes of any text file that users bring into UTF-8."""

import codecs
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import IO

import chardet
import numpy as np
import polars as pl

from simcore.errors import HeadtailError, InputError, quoted

BLOCK_BYTES = 2**23
SHOWN_WORDS = 3
# Unicode, and what spreadsheets and editors save. Rarer encodings have to be named.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (*range(1250, 1259), 850, 866, 874, 932, 949)),
    *("gb18030", "big5", "euc-jp", "koi8-r", "mac-roman", "iso8859-2"),
)
_WESTERN = "Windows-1252"
_LEAST_CONFIDENCE = 0.004  # chardet gives right answers about 0.01 to 0.2
_SAMPLE_BYTES = 2**16
_SAMPLE_WORDS = 2000
_NON_ASCII_WORD = re.compile(rb'[A-Za-z]{0,30}[\x80-\xff][^\s,;"]*')


class Decoder:
    """Decodes one file, strictly. Unless an encoding is named, the first non-ASCII text shows it.

    Afterwards `description` gives the encoding and a few words as they were read.
    """

    def __init__(self, file: str, encoding: str | None = None) -> None:
        self.file, self.encoding = file, encoding and _codec_name(encoding)
        self.words: list[str] = []
        self.line = 1  # of the next piece

    @property
    def description(self) -> str:
        words = f" ({', '.join(map(quoted, self.words))})" if self.words else ""
        return f"{self.encoding or 'utf-8'}{words}"

    def pieces(self, stream: IO[bytes], size: int = BLOCK_BYTES) -> Iterator[bytes]:
        """Yield UTF-8 with plain line feeds and no byte-order marks, about `size` bytes at a time.

        A piece holds whole characters, but may end in the middle of a line.
        """
        decoder, held = None, b""
        while data := stream.read(size) + stream.readline(size):
            if decoder is None and (self.encoding or not data.isascii() or b"\0" in data):
                self.encoding = self.encoding or _detected(data)
                decoder = codecs.getincrementaldecoder(self.encoding)()
            piece = held + (self._recoded(decoder, data) if decoder else data)
            # A carriage return may belong to a line feed in the next piece.
            held = b"\r" if piece.endswith(b"\r") else b""
            piece = piece.removesuffix(held)
            if b"\r" in piece:
                piece = (
                    piece.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
                )
            yield piece
            self.line += count_lines(piece)
        if decoder:
            self._recoded(decoder, b"")  # The file may end in the middle of a character.
        if held:
            yield b"\n"

    def _recoded(self, decoder: codecs.IncrementalDecoder, data: bytes) -> bytes:
        # Large files are mostly UTF-8, and checking that is far quicker than recoding it.
        is_plain = self.encoding == "utf-8" and not decoder.getstate()[0] and _is_utf_8(data)
        try:
            piece = data if is_plain else decoder.decode(data, final=not data).encode()
        except UnicodeError as error:
            raise self._refusal(error) from None
        if b"\xef" in piece:  # Files that were joined end to end keep their byte-order marks.
            piece = piece.replace(codecs.BOM_UTF8, b"")
        if not self.words and not piece.isascii():
            words = _non_ascii_words(piece)[:SHOWN_WORDS]
            self.words = [word.decode(errors="ignore")[:20] for word in words]
        return piece

    def _refusal(self, error: UnicodeError) -> InputError:
        line, what = self.line, "this"
        if isinstance(error, UnicodeDecodeError):
            before = error.object[: error.start].decode(self.encoding or "utf-8", "replace")
            line += before.count("\n") or before.count("\r")
            what = f"byte 0x{error.object[error.start]:02X}"
        return InputError(
            self.file,
            line,
            f"{what} is not {self.encoding} text. Mend this line, save the file as UTF-8, "
            "or name its encoding (--encoding), such as cp1252.",
        )


def count_lines(data: bytes) -> int:
    """Several times as fast as `bytes.count`, and it lets other threads run."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))


def _is_utf_8(data: bytes) -> bool:
    try:
        pl.Series([data]).cast(pl.String)
    except pl.exceptions.PolarsError:
        return False
    return True


def _non_ascii_words(data: bytes) -> list[bytes]:
    lines = (line for line in io.BytesIO(data) if not line.isascii())
    words = (found[0] for line in lines for found in _NON_ASCII_WORD.finditer(line))
    return list(dict.fromkeys(islice(words, _SAMPLE_WORDS)))


def _detected(data: bytes) -> str:
    """Damaged or doubtful text is taken for UTF-8, so that it is refused at its first bad line."""
    # Only non-ASCII words show the encoding. UTF-16, which has null bytes, is sampled as it is.
    sample = data[:_SAMPLE_BYTES] if b"\0" in data else b" ".join(_non_ascii_words(data))
    high_bytes = len(sample) - len(sample.decode("ascii", "ignore"))
    bad_bytes = len(sample) - len(sample.decode("utf-8", "ignore").encode())
    if b"\0" not in data and 3 * bad_bytes <= high_bytes:
        return "utf-8"
    guesses = chardet.detect_all(sample, ignore_threshold=True, include_encodings=_ENCODINGS)
    scores = {guess["encoding"]: guess["confidence"] for guess in guesses if guess["encoding"]}
    # A few loanwords, such as café and naïve, look as Czech as they look Western. Western files are
    # far commoner, so they get a head start, which shrinks as the words grow in number.
    scores[_WESTERN] = 2 * scores.get(_WESTERN, 0) + 0.04 / (len(sample.split()) + 3)
    scores["utf-8"] = max(scores.get("utf-8", 0), _LEAST_CONFIDENCE)
    return _codec_name(max(scores, key=scores.__getitem__))


def _codec_name(encoding: str) -> str:
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise HeadtailError(f"There is no encoding “{encoding}”. Try utf-8 or cp1252.") from None
    return codecs.lookup(encoding).name.removesuffix("-sig")
