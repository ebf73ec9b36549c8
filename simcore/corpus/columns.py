"""Corpora with a token on each line: CoNLL-U, CoNLL-U Plus, CoNLL-X, and vertical text."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from xml.sax.saxutils import unescape

import numpy as np

from simcore.corpus.scanner import Lines, scan
from simcore.corpus.tokens import Block, Column, Reader, Tokens
from simcore.errors import InputError, quoted
from simcore.recipes import CountRecipe

CONLLU = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
ROLES = ("id", "form", "lemma", "upos", "xpos", "head", "deprel")
OTHER_NAMES = {
    "word": "form",
    "ref": "id",
    "pos": "upos",
    "tag": "upos",
    "cpostag": "upos",
    "postag": "xpos",
    "dephead": "head",
}
MISSING = ("", "_")
NOT_A_TOKEN, NO_VALUE, MALFORMED = -1, -2, -3

_SENTENCE_TAG = re.compile(rb"^ *</?(?:s|sentence|p|paragraph|text|doc)(?:[ />]|$)", re.M | re.I)
_ANY_TAG = re.compile(rb"^ *<[/!?]?[\w-][^\n]*>[ \t]*$", re.M)
_NAMED_COLUMNS = re.compile(r"<!-- *(?:#vrt )?positional[- ]attributes: *(.*?) *-->", re.I)


def conll_reader(file: str, start: str, recipe: CountRecipe, strict: bool) -> Reader:
    """CoNLL-U has ten columns. CoNLL-X, which is not `strict`, may leave out the last two."""
    declared = re.search(r"^# *global\.columns *= *(.+)$", start, re.M)
    names = recipe.columns or (declared[1].split() if declared else CONLLU)
    roles = _roles(file, names)
    widths = range(len(names) if strict or names is not CONLLU else 8, len(names) + 1)
    mark, offset = (b"\n1\t", 1) if roles.get("id") == 0 else (b"\n\n", 2)
    return Reader(
        "CoNLL-U Plus" if declared else "CoNLL-U" if strict else "CoNLL-X",
        lambda data: data.rfind(mark) + offset if mark in data else 0,
        partial(_parse_conll, roles=roles, widths=widths, recipe=recipe),
    )


def vertical_reader(file: str, start: str, recipe: CountRecipe) -> Reader:
    """Unless the file or the recipe names them, the columns are CWB's usual word, tag, lemma."""
    declared = _NAMED_COLUMNS.search(start)
    lines = (
        line for line in start.split("\n") if line.strip() and not _ANY_TAG.match(line.encode())
    )
    usual = ("word", "pos", "lemma")[: next(lines, "").rstrip().count("\t") + 1]
    roles = _roles(file, recipe.columns or (declared[1].split() if declared else usual))
    return Reader(
        "vertical", _before_last_sentence, partial(_parse_vertical, roles=roles, recipe=recipe)
    )


def _before_last_sentence(data: bytes) -> int:
    at = len(data)
    while (at := data.rfind(b"\n<", 0, at)) >= 0:
        if _SENTENCE_TAG.match(data, at + 1) and data.find(b"\n", at + 1) >= 0:
            return at + 1
    return data.rfind(b"\n\n") + 1


def _roles(file: str, names: Sequence[str]) -> dict[str, int]:
    plain = [name.lower().rstrip("/") for name in names]
    if "upos" in plain:
        plain = ["xpos" if name == "pos" else name for name in plain]
    plain = [OTHER_NAMES.get(name, name) for name in plain]
    roles = {role: plain.index(role) for role in ROLES if role in plain}
    if not roles.keys() & {"form", "lemma"}:
        raise InputError(file, None, f"none of its columns ({', '.join(names)}) is form or lemma.")
    return roles


def _parse_conll(block: Block, roles: dict[str, int], widths: range, recipe: CountRecipe) -> Tokens:
    lines = scan(block.data, list(roles.values()), b"#")
    filled = np.flatnonzero(lines.widths)
    found = lines.widths[filled]
    _refuse_first(
        block,
        filled,
        (found < widths.start) | (found >= widths.stop),
        lambda k: (
            f"expected {widths[-1]} tab-separated columns, found {found[k]}. If an editor "
            "turned the tabs into spaces, or the file was cut short, export it again."
        ),
    )
    breaks = None if "id" in roles else np.diff(lines.offsets, append=len(block.data)) == 1
    return _tokens(block, lines, filled, breaks, roles, recipe)


def _parse_vertical(block: Block, roles: dict[str, int], recipe: CountRecipe) -> Tokens:
    lines = scan(block.data, list(roles.values()))

    def matching(pattern: re.Pattern[bytes]) -> np.ndarray:
        hit = np.zeros(len(lines.offsets), bool)
        opens = np.flatnonzero(
            np.isin(np.frombuffer(block.data, np.uint8)[lines.offsets], [*b"< "])
        )
        hit[opens] = [bool(pattern.match(block.data, at)) for at in lines.offsets[opens].tolist()]
        return hit

    breaks = matching(_SENTENCE_TAG)
    tags = matching(_ANY_TAG) & ((lines.widths == 1) | breaks)
    filled = np.flatnonzero((lines.widths > 0) & ~tags)
    found, needed = lines.widths[filled], max(roles.values()) + 1
    _refuse_first(
        block,
        filled,
        found < needed,
        lambda k: (
            f"expected {needed} tab-separated columns, found {found[k]}. Name the columns "
            "(--columns) if they are not word, tag and lemma."
        ),
    )
    lines.strings[:] = map(_vertical_value, lines.strings)
    return _tokens(
        block, lines, filled, breaks if breaks.any() else lines.widths == 0, roles, recipe
    )


def _vertical_value(text: str) -> str:
    """Undo XML escapes, take the first of a set such as |a|b|, and drop TreeTagger's <unknown>."""
    if len(text) > 2 and text[0] == text[-1] == "|":
        text = text.split("|")[1]
    text = unescape(text, {"&quot;": '"', "&apos;": "'"}) if "&" in text else text
    return "" if text == "<unknown>" else text


def _tokens(
    block: Block,
    lines: Lines,
    filled: np.ndarray,
    breaks: np.ndarray | None,
    roles: dict[str, int],
    recipe: CountRecipe,
) -> Tokens:
    """Make tokens of the `filled` lines. Sentences start at ID 1, or else after `breaks`."""

    def column(role: str) -> Column:
        absent = role not in roles
        ids = (
            np.zeros(len(filled), np.int32)
            if absent
            else lines.ids[list(roles).index(role)].take(filled)
        )
        return Column(ids, lines.strings)

    def first_given(role: str, other: str) -> Column:
        ids = column(role).ids
        if other in roles:
            missing = np.flatnonzero(is_missing.take(ids))
            ids[missing] = lines.ids[list(roles).index(other)][filled[missing]]
        return Column(ids, lines.strings)

    is_missing = np.fromiter(map(MISSING.__contains__, lines.strings), bool)

    if "id" in roles:
        numbers = _numbers(block, filled, column("id"), "ID", NO_VALUE)
        filled, numbers = filled[numbers != NOT_A_TOKEN], numbers[numbers != NOT_A_TOKEN]
        starts, before = numbers == 1, np.append(0, numbers[:-1])
        _refuse_first(
            block,
            filled,
            ~starts & (numbers != before + 1),
            lambda k: f"ID {numbers[k]} follows ID {before[k]}. A line is missing or repeated.",
        )
    else:
        assert breaks is not None
        starts = np.diff(np.cumsum(breaks)[filled], prepend=-1) > 0
    tokens = Tokens(first_given("lemma", "form"), starts, forms=first_given("form", "lemma"))
    _refuse_first(
        block, filled, tokens.lemmas.ids == 0, lambda k: "the token has no form or lemma."
    )
    if roles.keys() & {"upos", "xpos"}:
        tokens.tags = column("xpos") if recipe.tag_column == "xpos" else first_given("upos", "xpos")
    if roles.keys() >= {"head", "deprel"} and not is_missing.take(column("head").ids).all():
        tokens.heads = _heads(block, filled, column("head"), starts)
        tokens.relations = column("deprel")
    return tokens


def _heads(block: Block, filled: np.ndarray, column: Column, starts: np.ndarray) -> np.ndarray:
    numbers = _numbers(block, filled, column, "HEAD", NOT_A_TOKEN)
    sentence, firsts = np.cumsum(starts) - 1, np.flatnonzero(starts)
    lengths = np.diff(firsts, append=len(starts))[sentence]
    heads = np.where(numbers > 0, firsts[sentence] + numbers - 1, -1)
    _refuse_first(
        block,
        filled,
        (numbers > lengths) | (heads == np.arange(len(heads))),
        lambda k: f"HEAD {numbers[k]} is not another token of this sentence of {lengths[k]}.",
    )
    return heads


def _numbers(
    block: Block, filled: np.ndarray, column: Column, name: str, forbidden: int
) -> np.ndarray:
    def number(text: str) -> int:
        if re.fullmatch(r"[0-9]{1,9}", text):
            return int(text)
        if re.fullmatch(r"[0-9]+[-.][0-9]+", text):  # a multiword range or an empty node
            return NOT_A_TOKEN
        return NO_VALUE if text in MISSING else MALFORMED

    values, used = np.zeros(len(column.strings), np.int32), column.used()
    values[used] = [number(column.strings[i]) for i in used.tolist()]
    numbers = values.take(column.ids)
    _refuse_first(
        block,
        filled,
        (numbers == MALFORMED) | (numbers == forbidden),
        lambda k: (
            f"{name} is {quoted(column.strings[column.ids[k]])}, not a token's number. "
            "Name the columns (--columns) if they stand in another order."
        ),
    )
    return numbers


def _refuse_first(
    block: Block, filled: np.ndarray, wrong: np.ndarray, cause: Callable[[int], str]
) -> None:
    if wrong.any():
        first = int(wrong.argmax())
        raise InputError(block.file, block.first_line + int(filled[first]), cause(first))
