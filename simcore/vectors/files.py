"""Reading vectors from a file of any size, and writing them as text."""

import io
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
import polars as pl

from simcore.errors import HeadtailError, InputError, quoted
from simcore.files.limits import MOST_LINE_BYTES
from simcore.files.streams import reading
from simcore.progress import Progress, silent
from simcore.vectors.formats import Format, Record, open_format
from simcore.vectors.matrix import Vectors, spellings
from simcore.words import normal

MOST_NUMBERS = 10**9  # words × dimensions, which is 4 GB
BATCH_NUMBERS = 2_000_000  # written at a time
RECORDS_PER_REPORT = 5000
TEXT_ENDINGS = (".vec", ".txt")

# Why a word is left out. Each reason follows "3 words".
_BLANK = "made only of spaces"
_REPEATED = "listed before (the first vector is kept)"
_ZERO = "with a vector of zeros"
_CUT_OFF = "cut off in the middle of a letter"
_UNREADABLE = "with bytes that are not text"


def read_vectors(
    path: str | Path,
    words: Sequence[str] | None = None,
    max_words: int | None = None,
    encoding: str | None = None,
    progress: Progress = silent,
) -> Vectors:
    r"""Read word vectors. Only those that are kept take memory.

    Parameters
    ----------
    path : str or Path
        A word2vec file in text or binary, a GloVe file or a fastText .vec file. It may be
        compressed as .gz, .xz, .bz2 or .zip.
    words : sequence of str, optional
        Keep only these words, in any spelling that `Vectors.rows_of` finds.
    max_words : int, optional
        Stop once this many words are kept.
    encoding : str, optional
        The encoding of the words. By default UTF-8.
    progress : callable, optional
        Called with a stage's name and the share of it that is done.

    Returns
    -------
    Vectors
        The vectors in the file's order. The `report` says which words were left out, and why.

    Examples
    --------
    >>> _ = Path("pets.vec").write_text("3 2\ncat 1 0\ndog 3 4\ncar 0 1\n")
    >>> simcore.read_vectors("pets.vec", max_words=2).words
    ['cat', 'dog']
    """
    path = Path(path)
    if max_words is not None and max_words < 1:
        raise HeadtailError("The number of words to keep must be at least 1.")
    with _opened(path) as (stream, position):
        source, size = open_format(stream, path.name), max(path.stat().st_size, 1)
        kept = _Kept(source, words, max_words, encoding or "utf-8")
        kept.read(lambda: progress("Reading", min(position() / size, 1)))
    if not kept.words:
        raise InputError(path.name, None, "has no vector" + (" of these words." if words else "s."))
    dropped = [{"count": n, "what": "words", "why": why} for why, n in kept.dropped.items()]
    return Vectors(
        np.frombuffer(kept.numbers, np.float32).reshape(len(kept.words), -1),
        list(kept.words),
        recipe={"file": path.name, "max_words": max_words, "encoding": encoding},
        report={"read_as": source.name, "dropped": dropped},
    )


def write_vectors(vectors: Vectors, stream: IO[bytes]) -> None:
    """Write word2vec's text format, with enough digits to read back the same numbers.

    Other programs take a space for the end of the word. So it becomes an underscore or, if that
    spelling is taken, a non-breaking space.
    """

    def written(word: str) -> str:
        if len(parts := word.encode().split()) == 1:
            return word
        joined = b"_".join(parts).decode()
        return "\xa0".join(part.decode() for part in parts) if joined in vectors.rows else joined

    n_words, dimensions = vectors.matrix.shape
    stream.write(f"{n_words} {dimensions}\n".encode())
    for first in range(0, n_words, step := BATCH_NUMBERS // dimensions):
        words = pl.Series("word", map(written, vectors.words[first : first + step]))
        frame = pl.DataFrame(vectors.matrix[first : first + step], orient="row")
        frame.insert_column(0, words)
        text = frame.write_csv(include_header=False, separator=" ", quote_style="never")
        stream.write(text.encode())


@contextmanager
def _opened(path: Path) -> Iterator[tuple[io.BufferedReader, Callable[[], int]]]:
    """As `reading`, but a zip archive is opened too, since GloVe and fastText come in those."""
    with ExitStack() as stack:
        stream: Any
        stream, position = stack.enter_context(reading(path))
        try:
            if path.suffix.lower() == ".zip":
                archive = stack.enter_context(zipfile.ZipFile(stream))
                stream = stack.enter_context(archive.open(_member(archive, path)))
            yield io.BufferedReader(stream, MOST_LINE_BYTES), position
        except (zipfile.BadZipFile, NotImplementedError) as error:
            raise InputError(path.name, None, f"cannot be unpacked: {error}.") from error


def _member(archive: zipfile.ZipFile, path: Path) -> str:
    files = [Path(member.filename) for member in archive.infolist() if not member.is_dir()]
    names = [
        file.as_posix()
        for file in files
        if file.suffix.lower() in (*TEXT_ENDINGS, ".bin")
        and not file.name.lower().startswith((".", "readme", "licen"))
    ]
    if len(names) != 1:
        held = ", ".join(map(quoted, names[:5])) or "no .vec, .txt or .bin file"
        raise InputError(path.name, None, f"holds {held}. Unpack it, and give one vector file.")
    if archive.getinfo(names[0]).flag_bits & 1:
        raise InputError(path.name, None, "has a password. Unpack it first.")
    return names[0]


class _Kept:
    """The words and numbers that have been kept of a file so far."""

    def __init__(
        self, source: Format, words: Sequence[str] | None, most: int | None, encoding: str
    ) -> None:
        try:
            b" ".decode(encoding)
        except (LookupError, UnicodeError):
            raise HeadtailError(
                f"Words cannot be read in the encoding {quoted(encoding)}."
            ) from None
        self.source, self.most, self.encoding = source, most or MOST_NUMBERS, encoding
        self.wanted = None if words is None else {s for forms in spellings(words) for s in forms}
        self.words: dict[str, None] = {}
        self.numbers = bytearray()  # Unlike a list of arrays, this needs no second copy at the end.
        self.dropped: Counter[str] = Counter()
        self.batch: list[tuple[str, Record]] = []  # whose numbers are still to be read
        self.first_unreadable: int | None = None
        self.readable_beyond_ascii = 0

    def read(self, report: Callable[[], None]) -> None:
        source, n_records, line = self.source, 0, 1
        if self.wanted is None:
            self._check_size(min(source.total or 0, self.most))
        batch_size = source.batch_numbers // source.dimensions
        try:
            for record in source.records():
                if n_records % RECORDS_PER_REPORT == 0:
                    report()
                n_records, line = n_records + 1, record.line
                if source.total is not None and n_records > source.total:
                    cause = f"is past the {source.total:,} words that the first line announces."
                    raise InputError(source.file, line, cause)
                word = self._word_of(record)
                if word and (self.wanted is None or word in self.wanted):
                    self.batch.append((word, record))
                    if len(self.batch) >= min(batch_size, self.most - len(self.words)):
                        self._keep_batch()
                        if len(self.words) == self.most:
                            break
        except InputError:
            self._keep_batch()  # An earlier line may be damaged too, and be the cause.
            raise
        self._keep_batch()
        if len(self.words) < self.most and n_records < (source.total or 0):
            raise InputError(
                source.file,
                line,
                f"the file ends after {n_records:,} words, but its first line announces "
                f"{source.total:,}. If it was cut on purpose, correct that line.",
            )
        # A few broken words are usual. If most beyond ASCII are, the encoding is another one.
        if self.dropped[_UNREADABLE] > self.readable_beyond_ascii:
            cause = (
                f"the word is not in {self.encoding}. Give the file's encoding (--encoding), such "
                "as latin-1."
            )
            raise InputError(source.file, self.first_unreadable, cause)

    def _word_of(self, record: Record) -> str | None:
        """Return the record's word, or count why it has none."""
        try:
            word = normal(record.word.decode(self.encoding))
        except UnicodeDecodeError as error:
            is_cut_off = error.reason == "unexpected end of data"
            self.dropped[_CUT_OFF if is_cut_off else _UNREADABLE] += 1
            self.first_unreadable = self.first_unreadable or record.line
            return None
        if not word.strip():
            self.dropped[_BLANK] += 1
            return None
        self.readable_beyond_ascii += not word.isascii()
        return word

    def _keep_batch(self) -> None:
        batch, self.batch = self.batch, []
        if not batch:
            return
        self._check_size(len(self.words) + len(batch))
        matrix = self.source.matrix([record for _, record in batch])
        rows, filled = [], (matrix != 0).any(axis=1).tolist()
        for row, ((word, _), is_filled) in enumerate(zip(batch, filled, strict=True)):
            if is_filled and word not in self.words:
                self.words[word] = None
                rows.append(row)
            else:
                self.dropped[_REPEATED if is_filled else _ZERO] += 1
        self.numbers += (matrix if len(rows) == len(matrix) else matrix[rows]).data

    def _check_size(self, n_words: int) -> None:
        if n_words > (most := MOST_NUMBERS // self.source.dimensions):
            raise InputError(
                self.source.file,
                None,
                f"is past the limit of {most:,} words for vectors of this length. Keep only the "
                "first words, or those of some counts.",
            )
