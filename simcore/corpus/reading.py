"""Telling the formats of a corpus's files, and streaming them in blocks of whole sentences."""

import codecs
import io
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from simcore.corpus import aligned
from simcore.corpus.columns import conll_reader
from simcore.corpus.finding import FORMAT_BY_ENDING
from simcore.corpus.text import text_reader
from simcore.corpus.tokens import Block, Reader, Tokens
from simcore.corpus.vertical import has_sentence_tags, has_token_lines, vertical_reader
from simcore.errors import InputError, quoted
from simcore.files.limits import MOST_GROWTH
from simcore.files.streams import encoding_of, ending, reading, undecodable
from simcore.progress import Progress
from simcore.recipes import CountRecipe
from simcore.words import split_tags

BLOCK_BYTES = 2**23
PARSED_BLOCK_BYTES = 2**17  # spaCy is slow, and progress is told once a block
MOST_SENTENCE_BYTES = 2**27
FREE_BYTES = 2**31  # Up to this size a file may unpack by any factor.


def blocks(
    files: Mapping[Path, str], recipe: CountRecipe, progress: Progress
) -> Iterator[tuple[Reader, Block]]:
    """`files` gives each file's name. What follows a block's last whole sentence starts the next."""
    total, done = sum(file.stat().st_size for file in files) or 1, 0
    for file, name in files.items():
        reader, rest, line, unpacked = None, b"", 1, 0
        for data, position in _utf8(file, recipe):
            if (unpacked := unpacked + len(data)) > max(FREE_BYTES, MOST_GROWTH * position):
                cause = f"unpacks past the limit of {MOST_GROWTH} times its size."
                raise InputError(name, None, f"{cause} If it is a real corpus, unpack it.")
            reader = reader or _reader(name, data[:65536].decode(errors="replace"), recipe)
            rest += data
            if cut := reader.cut(rest):
                yield reader, Block(rest[:cut], name, line)
                rest, line = rest[cut:], line + _lines_in(rest, cut)
            elif len(rest) > MOST_SENTENCE_BYTES:
                cause = f"a sentence or line runs past the limit of {MOST_SENTENCE_BYTES >> 20} MB."
                raise InputError(name, line, cause)
            progress("Reading", (done + position) / total)
        if reader and rest:
            yield reader, Block(rest + b"\n", name, line)
        done += file.stat().st_size


def _lines_in(data: bytes, size: int) -> int:
    """Several times as fast as `bytes.count`, and it lets other threads run."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8, size) == ord("\n")))


def parse(reader: Reader, block: Block) -> Tokens:
    try:
        return reader.parse(block)
    except UnicodeDecodeError:
        # The reader may have decoded only parts. The whole block tells the line.
        try:
            block.data.decode()
        except UnicodeDecodeError as error:
            raise undecodable(block.file, block.first_line, error) from None
        raise


def _utf8(file: Path, recipe: CountRecipe) -> Iterator[tuple[bytes, int]]:
    """Yield a file in pieces, as UTF-8 with plain line feeds, with the position reached in it."""
    size = PARSED_BLOCK_BYTES if recipe.parse else BLOCK_BYTES
    with reading(file) as (stream, position):
        sample = stream.read(4096) + stream.readline(4096)
        encoding = encoding_of(sample[: len(sample) & ~1], recipe.encoding, ["utf_8", "utf_16"])
        stream.seek(0)
        if codecs.lookup(encoding).name not in ("utf-8", "ascii"):
            text = io.TextIOWrapper(stream, encoding)
            try:
                while piece := text.read(size):
                    yield piece.encode(), position()
            except UnicodeError as error:
                raise InputError(file.name, None, f"is not {encoding} text: {error}.") from None
            return
        while data := stream.read(size) + stream.readline(size):
            if b"\r" in data:
                data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            yield data.replace(codecs.BOM_UTF8, b"") if b"\xef" in data else data, position()


def _reader(file: str, start: str, recipe: CountRecipe) -> Reader:
    if "\0" in start:
        raise InputError(file, None, "is not text. Unpack it, or export it as CoNLL-U.")
    match recipe.format or FORMAT_BY_ENDING.get(ending(Path(file))) or _format_by_look(file, start):
        case "conllu" | "conllx" as name:
            return conll_reader(file, start, recipe, strict=name == "conllu")
        case "vertical":
            return vertical_reader(file, start, recipe)
        case "aligned":
            return aligned.aligned_reader(file, recipe)
        case _:
            return text_reader(start, recipe)


def _format_by_look(file: str, start: str) -> str:
    if has_sentence_tags(start):
        return "vertical"
    if re.search(r"^(1(\t[^\t\n]*){7,}|# *global\.columns.*)$", start, re.M):
        return "conllx"
    if aligned.LINE.search(start):
        return "aligned"
    if has_token_lines(start):
        return "vertical"
    words = start.split(maxsplit=200)[:200]
    if any(split_tags(words).tags):
        raise InputError(
            file,
            None,
            f"its words carry tags, as in {quoted(' '.join(words[:4]))}, which would be counted "
            "as words. Put each word on a line, with a tab before its tag, or give --format text.",
        )
    return "text"
