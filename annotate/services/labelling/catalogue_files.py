"""A study's catalogue as a PO file, for a researcher to download, edit and upload."""

import io
import re
from pathlib import Path

from babel.messages import Catalog, Message
from babel.messages.pofile import PoFileError, PoFileParser, write_po

from annotate.services.labelling.catalogues import (
    Catalogue,
    key_of,
    page_texts,
    question_context,
    question_texts,
)
from simcore.errors import InputError, quoted
from simcore.files.text import read_text
from simcore.studies.questions import Question

MOST_BYTES = 200_000
MOST_TEXT_LENGTH = 1000
# Babel would take a line that lacks a quotation mark, and drop a letter of it without a word.
_WELL_FORMED_LINE = re.compile(r'|#.*|((msgctxt|msgid|msgstr) +)?"([^"\\]|\\.)*"')
_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}(-[A-Za-z0-9]{2,8}){0,3}")
_INSTRUCTIONS = """\
# What the annotators of one Headtail study read.
# Write each translation between the quotation marks after msgstr, and leave msgid as it is.
# Keep each {placeholder}. Write \\" for a quotation mark inside a text.
# Set Language below to your language's code, such as sv or ar.
# The translations that come with Headtail are machine-translated."""


def keys_of(question: Question) -> set[str]:
    """Name every text that annotators of this question may read."""
    own = (key_of(text, question_context(text)) for text in question_texts(question))
    return {*own, *page_texts()}


def write_catalogue(catalogue: Catalogue, question: Question) -> bytes:
    written = Catalog(header_comment=_INSTRUCTIONS, project="Headtail", fuzzy=False)
    written.locale = catalogue.language.replace("-", "_")
    for text in question_texts(question):
        translation = catalogue.question_translation(question, text)
        written.add(text, translation, context=question_context(text))
    for text in page_texts():
        written.add(text, catalogue.translation(text))
    file = io.BytesIO()
    write_po(file, written, width=0)
    return file.getvalue()


class _Entries(Catalog):
    """Takes each entry from Babel's parser, and refuses what Babel would let pass."""

    def __init__(self, file: str) -> None:
        super().__init__()
        self.file = file
        self.by_key: dict[str, Message] = {}

    def __setitem__(self, text: object, entry: Message) -> None:
        key = key_of(str(text), entry.context)
        if earlier := self.by_key.get(key):
            cause = f"{quoted(str(text))} is already translated on line {earlier.lineno}."
            raise InputError(self.file, entry.lineno, cause)
        if text and len(entry.string or "") > MOST_TEXT_LENGTH:
            cause = f"the translation is past the limit of {MOST_TEXT_LENGTH:,} characters."
            raise InputError(self.file, entry.lineno, cause)
        self.by_key[key] = entry


def read_catalogue(path: Path, question: Question) -> Catalogue:
    """As in gettext, an entry that is empty or marked fuzzy is not used."""
    if path.is_file() and path.stat().st_size > MOST_BYTES:
        cause = f"is past the limit of {MOST_BYTES // 1000} kB for a catalogue."
        raise InputError(path.name, None, cause)
    entries = _parse(path.name, [line.strip() for line in read_text(path).split("\n")])
    known = keys_of(question)
    if known.isdisjoint(entries):
        cause = "holds none of the study's texts. Start from the file under Settings, Guidelines."
        raise InputError(path.name, None, cause)
    uploaded = {
        key: str(entry.string)
        for key, entry in entries.items()
        if key in known and str(entry.string).strip() and not entry.fuzzy
    }
    return Catalogue(_language(path.name, entries.get("")), uploaded)


def _parse(file: str, lines: list[str]) -> dict[str, Message]:
    keyword = "msgstr"
    for number, line in enumerate(lines, 1):
        if not _WELL_FORMED_LINE.fullmatch(line):
            cause = (
                "a line must be msgid or msgstr, and then one text in straight quotation marks. "
                'Write \\" for a quotation mark inside the text.'
            )
            raise InputError(file, number, cause)
        if line.startswith("msg"):
            previous, keyword = keyword, line.split()[0]
            if keyword == "msgstr" and previous != "msgid":
                raise InputError(file, number, "this msgstr has no msgid before it.")
        elif line.startswith("#") and keyword == "msgid":
            raise InputError(file, number, "the msgid before this comment has no msgstr.")
    entries = _Entries(file)
    parser = PoFileParser(entries, ignore_obsolete=True, abort_invalid=True)
    try:
        parser.parse(lines)
    except PoFileError as error:
        cause = str(error).removesuffix(f" on {error.lineno}")
        raise InputError(file, error.lineno + 1, f"{cause}.") from None
    except IndexError:
        cause = "a text after this entry belongs to no msgid."
        raise InputError(file, parser.offset + 1, cause) from None
    return entries.by_key


def _language(file: str, header: Message | None) -> str:
    """A file that names no language gets the code for an undetermined one."""
    named = header and re.search(r"^Language: *(\S.*)$", str(header.string), re.MULTILINE)
    if not header or not named:
        return "und"
    main, dash, rest = named[1].strip().partition("@")[0].replace("_", "-").partition("-")
    if not _LANGUAGE_CODE.fullmatch(code := main.lower() + dash + rest):
        cause = f"the Language must be a code such as sv or pt_BR, not {quoted(named[1])}."
        raise InputError(file, header.lineno, cause)
    return code
