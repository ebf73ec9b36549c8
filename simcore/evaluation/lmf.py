"""Reading WN-LMF files with `wn`, within limits.

wn can unpack archives itself, but it trusts their members' names and sizes. So they are unpacked
here, and wn is given one plain document at a time. It accepts only the standard's DOCTYPE, so a
document cannot declare entities. The DTD that the DOCTYPE names is never fetched.
"""

import io
import re
import tarfile
import tempfile
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple
from xml.etree.ElementTree import ParseError, XMLPullParser

from simcore.errors import InputError
from simcore.evaluation.lexicons import Lexicon, Sense, require_wn
from simcore.files.streams import START_BYTES, ending, reading
from simcore.progress import Progress, silent

# The largest English wordnets have 115 MB and under 2 million tags.
MOST_BYTES = 400 * 2**20
MOST_TAGS = 8_000_000
HYPERNYMS = ("hypernym", "instance_hypernym")
_PROLOGUE = re.compile(
    rb"""\s*<\?xml[^>]*>(?>\s+|<!--.*?-->)*<!DOCTYPE\s+LexicalResource\s+SYSTEM\s+"""
    rb"""["'][^"']*(WN-LMF-[\d.]+dtd)["']\s*>""",
    re.DOTALL,
)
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
                        out.write(_with_standard_prologue(document.read(START_BYTES)))
                        while not start_only and (chunk := document.read(START_BYTES)):
                            out.write(chunk)
                    yield copy


def _with_standard_prologue(start: bytes) -> bytes:
    """wn wants the first two lines letter for letter, though XML allows other spellings."""
    start = start.removeprefix(b"\xef\xbb\xbf")
    if not (found := _PROLOGUE.match(start)):
        return start
    standard = (
        b'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE LexicalResource SYSTEM '
        b'"http://globalwordnet.github.io/schemas/%s">\n' % found[1]
    )
    rest = start[found.end() :].removeprefix(b"\r").removeprefix(b"\n")
    # Empty lines take the place of comments, so that errors still name the right line.
    return standard + b"\n" * (found[0].count(b"\n") - 1) + rest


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
                found += [_lexicon(one) for one in wn.lmf.load(document, Reporter)["lexicons"]]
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


def _lexicon(read: dict[str, Any]) -> Lexicon:
    """Keep what is needed. An extension's external entries and synsets have little but an id."""

    def name_of(one: dict[str, Any]) -> str:
        return f"{one['id']}:{one['version']}"

    extends = name_of(read["extends"]) if read.get("extends") else None
    requires = [name_of(other) for other in read.get("requires", ())]
    lexicon = Lexicon(name_of(read), read["label"], requires, extends)
    for synset in read.get("synsets", ()):
        if tag := synset.get("partOfSpeech"):
            lexicon.tags[synset["id"]] = tag
        if synset.get("ili", "") not in ("", "in"):  # "in" proposes a concept that has no index yet
            lexicon.concepts[synset["id"]] = synset["ili"]
        for relation in synset.get("relations", ()):
            if relation["relType"] in HYPERNYMS:
                lexicon.hypernyms.setdefault(synset["id"], []).append(relation["target"])
    for entry in read.get("entries", ()):
        forms = [form for form in entry.get("forms", ()) if not form.get("external")]
        if not entry.get("external"):
            lexicon.tags[entry["id"]] = entry["lemma"]["partOfSpeech"]
            forms.insert(0, entry["lemma"])
        lexicon.forms[entry["id"]] = [form["writtenForm"] for form in forms]
        lexicon.senses += [
            Sense(entry["id"], sense["synset"], int(sense.get("n") or position))
            for position, sense in enumerate(entry.get("senses", ()), 1)
            if not sense.get("external")
        ]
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

    tag = "Lexicon" if named("Lexicon") else "LexiconExtension"
    if not named(tag):
        raise InputError(path.name, None, _NOT_LMF)
    return Opening(
        path.name,
        named(tag, "id", "version")[0],
        named(tag, "label")[0],
        named(tag, "language")[0],
        ", ".join(
            name
            for needs in ("Extends", "Requires")
            for name in named(needs, "id", "ref", "version")
        ),
        ", ".join(named("Lemma", "writtenForm")[:5]),
    )
