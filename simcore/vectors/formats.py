"""The records of a vector file: word2vec's text and binary formats, GloVe's and fastText's .vec."""

import codecs
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from simcore.errors import InputError, quoted
from simcore.files.limits import MOST_LINE_BYTES

MOST_DIMENSIONS = 20_000
MOST_WORD_BYTES = 2**14
LARGEST_BINARY_NUMBER = 1e9  # Bytes that are read out of step give far larger ones.
SAMPLED_LINES = 20

_HEADER = re.compile(rb"[ \t]*(\d{1,12})[ \t]+(\d{1,12})[ \t\r]*\n")
_NUMBER = re.compile(rb"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_ENDS_IN_NUMBER = re.compile(rb"[ \t][-+]?\d[-+.,\deE]*\s*$")
_NOT_ASCII_TEXT = re.compile(rb"[^\t-\r -~]")
# What a file is, by how it starts, for the files that are most often taken for vector files.
_OTHER_FORMATS = {
    (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"): "is a Python pickle, which Headtail "
    "never opens, since it can run code. In gensim, write it with save_word2vec_format.",
    (b"\xba\x16\x4f\x2f",): "is a whole fastText model. Give the .vec file that comes with it.",
    (b"\x93NUMPY",): "is a NumPy array, which has no words. Save it in word2vec's text format.",
    (b"\x1f\x8b", b"PK\3\4", b"\xfd7zXZ"): "is compressed, but its name does not say so. "
    "Give it the ending .gz, .zip or .xz.",
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): "is in UTF-16. Save it in UTF-8.",
}


class Record(NamedTuple):
    line: int  # A binary file's records are numbered as if each were a line.
    word: bytes
    numbers: bytes  # as the file has them, since most may never be needed


class TextFormat:
    """A line for each word, with the word and then its numbers."""

    batch_numbers = 2_000_000  # Each call of `matrix` is slow to start.

    def __init__(self, stream: io.BufferedReader, file: str, dimensions: int, total: int | None):
        self.stream, self.file, self.dimensions, self.total = stream, file, dimensions, total
        self.name = "GloVe text" if total is None else "word2vec text"

    def records(self) -> Iterator[Record]:
        number = 0 if self.total is None else 1
        while line := self.stream.readline(MOST_LINE_BYTES):
            number += 1
            if len(line) == MOST_LINE_BYTES:
                cause = f"is past the limit of {MOST_LINE_BYTES >> 20} MB for a line."
                raise InputError(self.file, number, cause)
            if line := line.rstrip():
                word, _, numbers = line.partition(b" ")
                if numbers.count(b" ") == self.dimensions - 1 and b"\t" not in line:
                    yield Record(number, word, numbers)
                else:
                    yield self._split_from_right(number, line)

    def _split_from_right(self, number: int, line: bytes) -> Record:
        """Split a line whose word has spaces or is one, or whose numbers have tabs between them."""
        parts = line.rsplit(None, self.dimensions)
        if len(parts) == self.dimensions and line[:1].isspace():
            parts.insert(0, b"")
        word, *numbers = parts
        if len(numbers) < self.dimensions or _ends_in_stray_number(word, numbers):
            cause = (
                f"has {len(line.split()) - 1:,} numbers after its word, but the file's vectors "
                f"have {self.dimensions:,}."
            )
            raise InputError(self.file, number, cause)
        return Record(number, word, b" ".join(numbers))

    def matrix(self, records: Sequence[Record]) -> np.ndarray:
        frame = pl.read_csv(
            b"\n".join(record.numbers for record in records),
            has_header=False,
            separator=" ",
            quote_char=None,
            schema=dict.fromkeys(map(str, range(self.dimensions)), pl.Float32),
            ignore_errors=True,
            encoding="utf8-lossy",
        )
        matrix = frame.to_numpy(order="c")
        if not (is_finite := np.isfinite(matrix)).all():
            row, column = np.argwhere(~is_finite)[0]
            text = records[row].numbers.split(b" ")[column].decode(errors="replace")
            cause = f"number {column + 1} of the vector is {quoted(text)}, not a finite number."
            raise InputError(self.file, records[row].line, cause)
        return matrix


class BinaryFormat:
    """For each word, the word, a space, its numbers in float32, and perhaps a line feed."""

    name = "word2vec binary"
    batch_numbers = 50_000  # So few stay in the cache.

    def __init__(self, stream: io.BufferedReader, file: str, dimensions: int, total: int):
        self.stream, self.file, self.dimensions, self.total = stream, file, dimensions, total

    def records(self) -> Iterator[Record]:
        size, data, start, number = 4 * self.dimensions, b"", 0, 1
        while True:
            if len(data) - start < MOST_WORD_BYTES + size:
                data, start = data[start:] + self.stream.read(MOST_LINE_BYTES), 0
            start += data.startswith(b"\n", start)
            if start == len(data):
                return
            number += 1
            # The search skips the first byte, since a word may be a space.
            space = data.find(b" ", start + 1, start + MOST_WORD_BYTES)
            if space < 0 or space + size >= len(data):
                cause = "has no whole word and vector. The file is damaged or cut short."
                raise InputError(self.file, number, cause)
            yield Record(number, data[start:space], data[space + 1 : space + 1 + size])
            start = space + 1 + size

    def matrix(self, records: Sequence[Record]) -> np.ndarray:
        data = b"".join(record.numbers for record in records)
        matrix = np.frombuffer(data, "<f4").reshape(len(records), -1).astype(np.float32, copy=False)
        if not (is_sound := (np.abs(matrix) < LARGEST_BINARY_NUMBER).all(axis=1)).all():
            line, word, _ = records[int(np.argmin(is_sound))]
            cause = (
                f"the vector of {quoted(word.decode(errors='replace'))} has a number that is huge "
                "or not finite. The file is damaged, or has a word with a space in it, which only "
                "the text format can hold."
            )
            raise InputError(self.file, line, cause)
        return matrix


Format = TextFormat | BinaryFormat


def open_format(stream: io.BufferedReader, file: str) -> Format:
    """Tell the format by the start of the file, whatever its name, and read past any header."""
    if stream.peek().startswith(codecs.BOM_UTF8):
        stream.read(len(codecs.BOM_UTF8))
    start = stream.peek()
    for signatures, cause in _OTHER_FORMATS.items():
        if start.startswith(signatures):
            raise InputError(file, None, cause)
    header = _HEADER.match(start)
    stream.read(header.end() if header else 0)
    lines = start[header.end() if header else 0 :].split(b"\n", SAMPLED_LINES)[:SAMPLED_LINES]
    lines = [line for line in lines if line.strip()]
    if not lines:
        raise InputError(file, None, "has no vectors.")
    has_numbers = 2 * sum(bool(_ENDS_IN_NUMBER.search(line[-50:])) for line in lines) >= len(lines)
    if header:
        total, dimensions = map(int, header.groups())
    elif has_numbers:
        total, dimensions = (
            None,
            Counter(len(line.split()) - 1 for line in lines).most_common()[0][0],
        )
    else:
        cause = "is not a word followed by numbers, nor a header such as “50000 300”."
        raise InputError(file, 1, cause)
    if not 1 <= dimensions <= MOST_DIMENSIONS:
        cause = f"gives {dimensions:,} dimensions. A vector can have 1 to {MOST_DIMENSIONS:,}."
        raise InputError(file, 1, cause)
    if total is not None and not has_numbers and any(map(_NOT_ASCII_TEXT.search, lines)):
        return BinaryFormat(stream, file, dimensions, total)
    return TextFormat(stream, file, dimensions, total)


def _ends_in_stray_number(word: bytes, numbers: list[bytes]) -> bool:
    """Tell a line with a number too many from a phrase such as “route 66” or “web 2.0”."""
    parts = word.split()
    if len(parts) < 2 or not _NUMBER.fullmatch(last := parts[-1]):
        return False
    decimals, *others = (len(text.partition(b".")[2]) for text in (last, *numbers))
    return abs(float(last)) <= 1 or last.startswith(b"-") or decimals >= min(others)
