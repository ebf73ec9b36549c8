"""Choosing a corpus's files among those that were given, so that each text is read once."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatch
from glob import glob
from itertools import chain
from pathlib import Path

from simcore.errors import HeadtailError
from simcore.files.streams import ending, reading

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
COMPARED_BYTES = 2**16  # Only files that start alike for this long are compared whole.
_ABOUT_A_CORPUS = re.compile(r"(.*\.)?(readme|licen[cs]e|copying|changelog)(\.\w+)?", re.I)

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


@dataclass
class CorpusFiles:
    names: dict[Path, str]  # the files to read, each with its name in messages
    left_out: list[Path]
    repeated: list[tuple[Path, Path]]  # each repeat, with the file that is read in its place


def find_files(paths: Paths, exclude: Iterable[str]) -> CorpusFiles:
    given = [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(p) for p in paths]
    files: list[Path] = []
    left_out: list[Path] = []
    for path in chain.from_iterable(map(_matches, given)):
        if not (path.is_file() or path.is_dir()):
            raise HeadtailError(f"{path} is a pipe or a device. Save the corpus as a file first.")
        chosen, others = _in_folder(path) if path.is_dir() else ([path], [])
        files += chosen
        left_out += others
    for pattern in exclude:
        hits = {file for file in files if fnmatch(f"/{file.as_posix()}", f"*/{pattern}")}
        if not hits:
            raise HeadtailError(f"The pattern {pattern} leaves out no file. Try *{pattern}*.")
        files = [file for file in files if file not in hits]
        left_out += sorted(hits)
    if not files:
        raise HeadtailError(
            "There is no corpus file to read. Its name must end in .conllu, .vrt or .txt."
        )
    files, repeated = _without_repeats(files)
    return CorpusFiles(_distinct_names(files), left_out, repeated)


def _matches(path: Path) -> list[Path]:
    """A path may be a pattern that no shell has expanded, as on Windows or in a script."""
    if path.exists():
        return [path]
    if matches := sorted(glob(os.path.expanduser(path), recursive=True)):
        return [Path(match) for match in matches]
    raise HeadtailError(f"There is no file or folder {path}.")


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


def _without_repeats(files: list[Path]) -> tuple[list[Path], list[tuple[Path, Path]]]:
    """Files are compared by what they hold unpacked, so symbolic links count as copies."""
    same_start = defaultdict(list)
    for file in dict.fromkeys(files):
        with reading(file) as (stream, _):
            same_start[hashlib.sha256(stream.read(COMPARED_BYTES)).digest()].append(file)
    digests = {
        file: _digest(file) if len(alike) > 1 else start
        for start, alike in same_start.items()
        for file in alike
    }
    originals: dict[bytes, Path] = {}
    repeated = []
    for file in files:
        if digests[file] in originals:
            repeated.append((file, originals[digests[file]]))
        else:
            originals[digests[file]] = file
    return list(originals.values()), repeated


def _digest(file: Path) -> bytes:
    with reading(file) as (stream, _):
        return hashlib.file_digest(stream, "sha256").digest()  # type: ignore[call-overload]


def _distinct_names(files: list[Path]) -> dict[Path, str]:
    """Name each file briefly. Files with the same name get enough of their paths to differ."""
    namesakes = defaultdict(list)
    for file in files:
        namesakes[file.name].append(file.absolute())
    folders = {
        name: os.path.commonpath([file.parent for file in group])
        for name, group in namesakes.items()
    }
    return {file: file.absolute().relative_to(folders[file.name]).as_posix() for file in files}
