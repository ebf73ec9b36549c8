"""Reading WN-LMF files with `wn`, within limits.

wn would unpack an archive too, but under its members' own names and to any size. Here it is given
one plain document at a time. It accepts only the standard's own DOCTYPE line, so a document can
declare no entities, and the DTD that the line names is never fetched.
"""

import io
import tarfile
import tempfile
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple
from xml.etree.ElementTree import ParseError, XMLPullParser

from simcore.errors import InputError
from simcore.evaluation.lexicons import HYPERNYMS, Lexicon, require_wn
from simcore.files.streams import START_BYTES, ending, reading
from simcore.progress import Progress, silent

# The largest English wordnets have 115 MB and under 2 million tags.
MOST_BYTES = 400 * 2**20
MOST_TAGS = 8_000_000
_NOT_LMF = (
    "is not a wordnet in WN-LMF: XML that begins with an XML declaration and a DOCTYPE line, "
    "as .xml, .xml.gz or .xml.xz, or as .xml in a tar archive."
)


class _Limited(io.RawIOBase):
    def __init__(self, path: Path, stream: IO[bytes]) -> None:
        self.path, self.stream, self.size, self.tags = path, stream, 0, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.stream.read(len(buffer))
        self.size, self.tags = self.size + len(data), self.tags + data.count(b"<")
        if self.size > MOST_BYTES or self.tags > MOST_TAGS:
            limit = f"{MOST_BYTES >> 20} MB unpacked, or {MOST_TAGS:,} tags"
            raise InputError(self.path.name, None, f"is past the limit for a wordnet: {limit}.")
        buffer[: len(data)] = data
        return len(data)


def files_of(path: Path) -> list[Path]:
    """A file, or a folder's XML files."""
    return sorted(f for f in path.rglob("*") if ending(f) == ".xml") if path.is_dir() else [path]


def _documents(path: Path, start_only: bool = False) -> Generator[Path, None, None]:
    """Yield a temporary copy of each XML document, or of its start."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "wordnet.xml")
        for file in files_of(path):
            with reading(file) as (unpacked, _):
                stream = io.BufferedReader(_Limited(file, unpacked), START_BYTES)
                is_tar = stream.peek(512)[257:262] == b"ustar"
                for document in _members(stream) if is_tar else [stream]:
                    with copy.open("wb") as out:
                        out.write(document.read(START_BYTES).removeprefix(b"\xef\xbb\xbf"))
                        while not start_only and (chunk := document.read(START_BYTES)):
                            out.write(chunk)
                    yield copy


def _members(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    with tarfile.open(fileobj=stream, mode="r|") as archive:
        for member in archive:
            name = Path(member.name)
            is_plain = member.isfile() and not member.issparse()
            if is_plain and name.suffix == ".xml" and not name.name.startswith("."):
                yield archive.extractfile(member)  # type: ignore[misc]


def _require_lmf(path: Path, document: Path) -> None:
    with suppress(UnicodeDecodeError):
        if require_wn().lmf.is_lmf(document):
            return
    raise InputError(path.name, None, _NOT_LMF)


def read_lexicons(path: Path, progress: Progress = silent) -> list[Lexicon]:
    """Read a WN-LMF file, or a folder or tar archive of them; compressed or not."""
    wn, found = require_wn(), []

    class Reporter(wn.util.ProgressHandler):  # type: ignore[name-defined]
        done = 0

        def update(self, n: int = 1, force: bool = False) -> None:
            self.done += n
            if not self.done % 20_000:
                progress(f"Reading {path.name}", self.done / self.kwargs["total"])

    try:
        with closing(_documents(path)) as documents:
            for document in documents:
                _require_lmf(path, document)
                found += [_nouns(path, one) for one in wn.lmf.load(document, Reporter)["lexicons"]]
    except wn.lmf.LMFError as error:
        line = getattr(error.__cause__, "lineno", None)
        raise InputError(path.name, line, f"is not valid WN-LMF: {error}.") from None
    except (AssertionError, KeyError, TypeError, ValueError):  # how wn reports a bad attribute
        cause = "is not valid WN-LMF: an attribute is missing or malformed."
        raise InputError(path.name, None, cause) from None
    except tarfile.TarError as error:
        raise InputError(path.name, None, f"is a damaged archive ({error}).") from None
    if not found:
        raise InputError(path.name, None, _NOT_LMF)
    return found


def _nouns(path: Path, read: dict[str, Any]) -> Lexicon:
    if read.get("extends"):
        cause = "extends another lexicon. Only whole lexicons can be read."
        raise InputError(path.name, None, cause)
    requires = [f"{other['id']}:{other['version']}" for other in read.get("requires", ())]
    lexicon, parts = Lexicon(f"{read['id']}:{read['version']}", read["label"], requires), {}
    for synset in read.get("synsets", ()):
        parts[synset["id"]] = synset.get("partOfSpeech")
        if synset["ili"] not in ("", "in"):  # "in" proposes a concept that has no index yet
            lexicon.concepts[synset["id"]] = synset["ili"]
        for relation in synset.get("relations", ()):
            if relation["relType"] in HYPERNYMS:
                lexicon.hypernyms[synset["id"]].append(relation["target"])
    for entry in read.get("entries", ()):
        for sense in entry.get("senses", ()):
            if (parts.get(sense["synset"]) or entry["lemma"]["partOfSpeech"]) == "n":
                forms = (entry["lemma"], *entry.get("forms", ()))
                lexicon.nouns += [(form["writtenForm"], sense["synset"]) for form in forms]
    return lexicon


class Opening(NamedTuple):
    file: str
    lexicon: str
    label: str
    language: str
    borrows_from: str
    first_words: str


def opening_of(path: Path) -> Opening:
    """Say what a file's first lexicon is, from its first lines alone."""
    parser: Any = XMLPullParser(["start"])
    with (
        closing(_documents(path, start_only=True)) as documents,
        suppress(ParseError, tarfile.TarError),
    ):
        if document := next(documents, None):
            _require_lmf(path, document)
            parser.feed(document.read_bytes())
    elements = []
    with suppress(ParseError):  # The import will name the line.
        for _, element in parser.read_events():
            elements.append(element)

    def named(tag: str, *attributes: str) -> list[str]:
        found = (element.attrib for element in elements if element.tag == tag)
        return [":".join(filter(None, map(one.get, attributes))) for one in found]

    if not named("Lexicon"):
        raise InputError(path.name, None, _NOT_LMF)
    return Opening(
        path.name,
        named("Lexicon", "id", "version")[0],
        named("Lexicon", "label")[0],
        named("Lexicon", "language")[0],
        ", ".join(named("Requires", "id", "ref", "version")),
        ", ".join(named("Lemma", "writtenForm")[:5]),
    )
