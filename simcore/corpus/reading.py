"""Finding a corpus's files, telling their formats, and streaming them in blocks."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from os import PathLike
from pathlib import Path

import numpy as np

from simcore.corpus import aligned
from simcore.corpus.columns import conll_reader, vertical_reader
from simcore.corpus.text import text_reader
from simcore.corpus.tokens import Block, Reader, Tokens
from simcore.errors import HeadtailError, InputError
from simcore.files.limits import MOST_GROWTH
from simcore.files.streams import encoding_of, ending, reading, undecodable
from simcore.progress import Progress
from simcore.recipes import CountRecipe

BLOCK_BYTES = 2**23
PARSED_BLOCK_BYTES = 2**17  # spaCy is slow, and progress is told once a block
MOST_SENTENCE_BYTES = 2**27
FREE_BYTES = 2**31  # Up to this size a file may unpack by any factor.
FORMAT_BY_ENDING = {
    ".conllu": "conllu",
    ".conllup": "conllu",
    ".conll": "conllx",
    ".conllx": "conllx",
    ".vrt": "vertical",
    ".vert": "vertical",
}
# A treebank's folder also holds its raw text and licence, so only the first kind found is read.
FOLDER_ENDINGS = (set(FORMAT_BY_ENDING), {".xml"}, {".tsv"}, {".txt"}, {""})
_ABOUT_A_CORPUS = re.compile(r"(.*\.)?(readme|licen[cs]e|copying|changelog)(\.\w+)?", re.I)

Paths = str | PathLike[str] | Iterable[str | PathLike[str]]


def find_files(paths: Paths, exclude: Iterable[str]) -> tuple[list[Path], list[Path]]:
    """Return the files to read, each once, and those that are left out."""
    given = [Path(paths)] if isinstance(paths, str | PathLike) else [Path(p) for p in paths]
    files: dict[Path, Path] = {}
    left_out: list[Path] = []
    for path in given:
        if not path.exists():
            raise HeadtailError(f"There is no file or folder {path}.")
        chosen, others = _in_folder(path) if path.is_dir() else ([path], [])
        files |= {file.resolve(): file for file in chosen}
        left_out += others
    for pattern in exclude:
        hits = [key for key, f in files.items() if fnmatch(f"/{f.as_posix()}", f"*/{pattern}")]
        if not hits:
            raise HeadtailError(f"The pattern {pattern} leaves out no file. Try *{pattern}*.")
        left_out += [files.pop(key) for key in hits]
    if not files:
        raise HeadtailError("No corpus file is left to read. They end in .conllu, .vrt or .txt.")
    return list(files.values()), left_out


def _in_folder(folder: Path) -> tuple[list[Path], list[Path]]:
    files = [
        file
        for file in sorted(folder.rglob("*"))
        if file.is_file() and not any(p.startswith(".") for p in file.relative_to(folder).parts)
    ]
    for endings in FOLDER_ENDINGS:
        chosen = {
            f for f in files if ending(f) in endings and not _ABOUT_A_CORPUS.fullmatch(f.name)
        }
        if chosen:
            return sorted(chosen), [file for file in files if file not in chosen]
    return [], files


def blocks(
    files: list[Path], recipe: CountRecipe, progress: Progress
) -> Iterator[tuple[Reader, Block]]:
    total, done = sum(file.stat().st_size for file in files) or 1, 0
    for file in files:
        reader, rest, line, unpacked = None, b"", 1, 0
        for data, position in _utf8(file, recipe):
            if (unpacked := unpacked + len(data)) > max(FREE_BYTES, MOST_GROWTH * position):
                cause = f"unpacks past the limit of {MOST_GROWTH} times its size."
                raise InputError(file.name, None, f"{cause} If it is a real corpus, unpack it.")
            reader = reader or _reader(file, data[:65536].decode(errors="replace"), recipe)
            rest += data
            if cut := reader.cut(rest):
                yield reader, Block(rest[:cut], file.name, line)
                rest, line = rest[cut:], line + _lines_in(rest, cut)
            elif len(rest) > MOST_SENTENCE_BYTES:
                cause = f"a sentence or line runs past the limit of {MOST_SENTENCE_BYTES >> 20} MB."
                raise InputError(file.name, line, cause)
            progress("Reading", (done + position) / total)
        if reader and rest:
            yield reader, Block(rest + b"\n", file.name, line)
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


def _reader(file: Path, start: str, recipe: CountRecipe) -> Reader:
    if "\0" in start:
        raise InputError(file.name, None, "is not text. Unpack it, or export it as CoNLL-U.")
    match recipe.format or FORMAT_BY_ENDING.get(ending(file)) or _format_by_look(start):
        case "conllu" | "conllx" as name:
            return conll_reader(file.name, start, recipe, strict=name == "conllu")
        case "vertical":
            return vertical_reader(file.name, start, recipe)
        case "aligned":
            return aligned.aligned_reader(file.name, recipe)
        case _:
            return text_reader(recipe)


def _format_by_look(start: str) -> str:
    if start.lstrip().startswith("<") and re.search(r"^</?(s|sentence)\b[^<]*>\s*$", start, re.M):
        return "vertical"
    if re.search(r"^(1(\t[^\t\n]*){7,}|# *global\.columns.*)$", start, re.M):
        return "conllx"
    return "aligned" if aligned.LINE.search(start) else "text"
