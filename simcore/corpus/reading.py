"""Detecting the formats of a corpus's files, and streaming them in blocks of whole sentences."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from simcore.corpus import aligned
from simcore.corpus.columns import conll_reader
from simcore.corpus.finding import FORMAT_BY_ENDING
from simcore.corpus.recipe import CountRecipe
from simcore.corpus.text import text_reader
from simcore.corpus.tokens import Block, Reader
from simcore.corpus.vertical import has_sentence_tags, has_token_lines, vertical_reader
from simcore.errors import InputError, quoted
from simcore.files.decoding import BLOCK_BYTES, Decoder, count_lines
from simcore.files.limits import MOST_GROWTH
from simcore.files.streams import COMPRESSIONS, START_BYTES, ending, reading
from simcore.progress import Progress
from simcore.words import split_tags

PARSED_BLOCK_BYTES = 2**17  # spaCy is slow, and progress is reported after each block
MOST_SENTENCE_BYTES = 2**27
FREE_BYTES = 2**31  # Up to this size a file may unpack by any factor.
ZIP_START = b"PK\3\4"  # Word and Excel files are zip archives too.
_NOT_TEXT = "is not text. Unpack it, or export it as plain text or CoNLL-U."


class Corpus:
    """A corpus's files, each with its name, to be read once."""

    def __init__(self, files: Mapping[Path, str], recipe: CountRecipe) -> None:
        self.files, self.recipe = files, recipe
        self.encodings: dict[str, str] = {}  # those other than UTF-8, each with some sample words

    def blocks(self, progress: Progress) -> Iterator[tuple[Reader, Block]]:
        total, done = sum(file.stat().st_size for file in self.files) or 1, 0
        for file in self.files:
            for reader, block, position in self._blocks_of(file):
                yield reader, block
                progress("Reading", (done + position) / total)
            done += file.stat().st_size

    def _blocks_of(self, file: Path) -> Iterator[tuple[Reader, Block, int]]:
        """Yield a file's blocks, each with how many of the file's bytes have been read.

        A piece of the file seldom ends with a sentence, so its rest waits for the next piece.
        """
        name, size = self.files[file], PARSED_BLOCK_BYTES if self.recipe.parse else BLOCK_BYTES
        decoder = Decoder(name, self.recipe.encoding)
        is_packed = file.suffix.lower() in COMPRESSIONS
        reader, rest, line, unpacked = None, b"", 1, 0
        with reading(file) as (stream, position):
            if stream.read(len(ZIP_START)) == ZIP_START:
                raise InputError(name, None, _NOT_TEXT)
            stream.seek(0)
            for piece in decoder.pieces(stream, size):
                unpacked += len(piece)
                if unpacked > max(FREE_BYTES, MOST_GROWTH * position()):
                    cause = f"unpacks past the limit of {MOST_GROWTH} times its size."
                    raise InputError(name, None, f"{cause} If it is a real corpus, unpack it.")
                if reader is None:
                    reader = _reader(name, piece[:START_BYTES].decode(errors="ignore"), self.recipe)
                rest += piece
                if cut := reader.cut(rest):
                    # Recoding nearly always changes the length. `BlockOnDisk` notices the rest.
                    is_as_saved = stream.tell() == unpacked and not is_packed
                    place = (file.absolute(), unpacked - len(rest)) if is_as_saved else None
                    block, rest = Block(rest[:cut], name, line, place), rest[cut:]
                    yield reader, block, position()
                    line += count_lines(block.data)
                elif len(rest) > MOST_SENTENCE_BYTES:
                    limit = f"{MOST_SENTENCE_BYTES >> 20} MB"
                    raise InputError(
                        name, line, f"a sentence or line runs past the limit of {limit}."
                    )
            if reader and rest:
                yield reader, Block(rest + b"\n", name, line), position()
        if decoder.encoding and decoder.encoding != "utf-8":
            self.encodings.setdefault(decoder.encoding, decoder.description)


def _reader(file: str, start: str, recipe: CountRecipe) -> Reader:
    if "\0" in start:
        raise InputError(file, None, _NOT_TEXT)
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
            "as words. Put each word on a line, with a tab before its tag, or read the file as "
            "plain text (--format text).",
        )
    return "text"
