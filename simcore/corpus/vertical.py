"""Vertical text, as CWB, Korp and TreeTagger write it: a token on each line, among XML tags."""

import re
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import partial
from typing import TypeVar
from xml.sax.saxutils import unescape

import numpy as np

from simcore.corpus.columns import MISSING, SIGNS_FOR_NO_LEMMA, Columns, roles_of, tokens_of
from simcore.corpus.recipe import CountRecipe
from simcore.corpus.scanner import scan
from simcore.corpus.tokens import Block, Reader, Tokens
from simcore.errors import InputError, quoted

T = TypeVar("T")

USUAL_COLUMNS = ("word", "pos", "lemma")
SAMPLE_TOKENS = 200

_SENTENCE_TAG = re.compile(rb"^ *</?(?:s|sentence|p|paragraph|text|doc)(?:[ />]|$)", re.M | re.I)
_ANY_TAG = re.compile(rb"^ *<[/!?]?[\w-][^\n]*>[ \t]*$", re.M)
_NAMED_COLUMNS = re.compile(r"<!-- *(?:#vrt )?positional[- ]attributes: *(.*?) *-->", re.I)


def vertical_reader(file: str, start: str, recipe: CountRecipe) -> Reader:
    declared = _NAMED_COLUMNS.search(start)
    names = recipe.columns or (declared[1].split() if declared else _usual_columns(file, start))
    parse = partial(_parse, roles=roles_of(file, names), recipe=recipe)
    return Reader("vertical", _before_last_sentence, parse)


def has_sentence_tags(start: str) -> bool:
    own_line = re.search(r"^</?(s|sentence)\b[^<]*>\s*$", start, re.M)
    return start.lstrip().startswith("<") and bool(own_line)


def has_token_lines(start: str) -> bool:
    """Do most lines hold single words with tabs between, as a tagger's output does?"""
    rows = [cells for _, cells in _first_tokens(start)]
    return _share(rows, lambda cells: len(cells) > 1 and " " not in "".join(cells[:3])) > 2 / 3


def _before_last_sentence(data: bytes) -> int:
    at = len(data)
    while (at := data.rfind(b"\n<", 0, at)) >= 0:
        if _SENTENCE_TAG.match(data, at + 1) and data.find(b"\n", at + 1) >= 0:
            return at + 1
    return data.rfind(b"\n\n") + 1


def _parse(block: Block, roles: dict[str, int], recipe: CountRecipe) -> Tokens:
    lines = scan(block.data, list(roles.values()))
    first_bytes = np.frombuffer(block.data, np.uint8)[lines.offsets]
    may_be_tags = np.flatnonzero(np.isin(first_bytes, [*b"< "]))

    def matching(pattern: re.Pattern[bytes]) -> np.ndarray:
        matches = np.zeros(len(lines.offsets), bool)
        offsets = lines.offsets[may_be_tags].tolist()
        matches[may_be_tags] = [bool(pattern.match(block.data, at)) for at in offsets]
        return matches

    breaks = matching(_SENTENCE_TAG)
    is_tag = matching(_ANY_TAG) & ((lines.widths == 1) | breaks)
    token_lines = np.flatnonzero((lines.widths > 0) & ~is_tag)
    needed = max(roles.values()) + 1
    # The scanner leaves out empty cells at a line's end, but an empty lemma is no fault.
    for line in token_lines[lines.widths[token_lines] < needed].tolist():
        at = int(lines.offsets[line])
        lines.widths[line] = block.data.count(b"\t", at, block.data.index(b"\n", at)) + 1
    lines.strings[:] = map(_value, lines.strings)
    columns = Columns(
        roles,
        range(needed, 2**31),
        f"expected {needed} tab-separated columns, found {{found}}. Name the columns (--columns) "
        "if they are not word, tag and lemma.",
    )
    breaks = breaks if breaks.any() else lines.widths == 0
    return tokens_of(block, lines, token_lines, breaks, columns, recipe)


def _value(text: str) -> str:
    """Undo XML escapes, and take the first member of a set such as |a|b|."""
    if len(text) > 2 and text[0] == text[-1] == "|":
        text = text.split("|")[1]
    return unescape(text, {"&quot;": '"', "&apos;": "'"}) if "&" in text else text


def _first_tokens(start: str) -> list[tuple[int, list[str]]]:
    """Return the line number and the cells of each of a file's first tokens."""
    lines = enumerate(start.split("\n"), 1)
    tokens = [
        (number, line)
        for number, line in lines
        if line.strip() and not (_ANY_TAG.match(line.encode()) and "\t" not in line.strip())
    ]
    return [
        (number, [_value(cell.strip()) for cell in line.rstrip().split("\t")])
        for number, line in tokens[:SAMPLE_TOKENS]
    ]


def _usual_columns(file: str, start: str) -> Sequence[str]:
    """Assume CWB's word, tag and lemma, but refuse a file whose first tokens say otherwise."""
    if not (tokens := _first_tokens(start)):
        return USUAL_COLUMNS[:1]
    line, first = tokens[0]
    rows = [cells for _, cells in tokens]
    width = sorted(map(len, rows))[len(rows) * 3 // 4]  # An odd line does not decide it.
    if width == 1 and _share(rows, lambda cells: " " in cells[0]) > 0.9:
        cause = f"{quoted(first[0])} is not one token. Vertical text has tabs between its columns."
        raise InputError(file, line, cause)
    columns = [[cells[at] for cells in rows if len(cells) >= width] for at in range(width)]
    likely, assumed = _likely_columns(columns), USUAL_COLUMNS[:width]
    if tuple(likely[:3]) != assumed:
        raise InputError(
            file,
            line,
            f"the columns do not look like word, tag and lemma: the first token is "
            f"{', '.join(map(quoted, first[:12]))}. Name the columns in order "
            f"(--columns {','.join(likely)}).",
        )
    return assumed


def _likely_columns(columns: list[list[str]]) -> list[str]:
    """Name each column by what its cells look like. One that has no use is called `other`."""
    numbers = [at for at, cells in enumerate(columns) if _share(cells, str.isdecimal) > 0.8]
    texts = [at for at in range(len(columns)) if at not in numbers]
    if not texts or len(columns) == 1:
        return ["word", *["other"] * (len(columns) - 1)]

    def lemmas_of(word: int) -> list[int]:
        return [at for at in texts if at != word and _are_lemmas(columns[at], columns[word])]

    # Tags are usually in capitals. So are some corpora's words, but those have lemmas.
    word = next(
        (at for at in texts if _share(columns[at], str.isupper) < 0.6 or lemmas_of(at)), texts[0]
    )
    names = dict(zip(numbers, ("ref", "dephead"), strict=False)) | {word: "word"}
    if len(numbers) > 1 and numbers[1] + 1 in texts:
        names.setdefault(numbers[1] + 1, "deprel")
    lemmas = lemmas_of(word)
    if tags := [at for at in texts if at not in names and at not in lemmas]:
        names[tags[0]] = "pos"
    unfilled = [at for at in tags[1:] if all(map(_is_placeholder, columns[at]))]
    if lemmas or unfilled:
        names[min(lemmas + unfilled)] = "lemma"
    return [names.get(at, "other") for at in range(len(columns))]


def _are_lemmas(cells: list[str], words: list[str]) -> bool:
    """Lemmas mostly resemble their words, and tags do not. Punctuation shows neither."""
    pairs = [
        (cell[:30], word[:30].lower())
        for cell, word in zip(cells, words, strict=True)
        if any(map(str.isalpha, word)) and not _is_placeholder(cell)
    ]
    alike = sum(
        cell[0] == word[0] or SequenceMatcher(None, cell.lower(), word).ratio() > 0.5
        for cell, word in pairs
    )
    return 3 * alike > len(pairs)


def _is_placeholder(cell: str) -> bool:
    return cell in MISSING or cell in SIGNS_FOR_NO_LEMMA


def _share(items: Sequence[T], holds: Callable[[T], bool]) -> float:
    return sum(map(holds, items)) / (len(items) or 1)
