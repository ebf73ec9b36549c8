"""Corpora with a token on each line: the CoNLL formats, and what vertical text shares with them.

A block is handled as whole columns, never token by token. The scanner has given each distinct
string a number, so a question such as "is this a token's number?" is asked once for each string.
"""

import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from simcore.corpus.broken import Faults
from simcore.corpus.recipe import CountRecipe
from simcore.corpus.scanner import Lines, scan
from simcore.corpus.tokens import Block, Column, Reader, Tokens
from simcore.errors import InputError, quoted
from simcore.words import has_letter_or_digit

CONLLU = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
ROLES = ("id", "form", "lemma", "upos", "xpos", "head", "deprel")
OTHER_NAMES = {
    "word": "form",
    "baseform": "lemma",
    "ref": "id",
    "pos": "upos",
    "tag": "upos",
    "cpostag": "upos",
    "postag": "xpos",
    "dephead": "head",
}
# What tools write where they have no value. In Korp, | is the empty set.
MISSING = frozenset(
    {"", "_", "|", "||", "__UNDEF__", "__NULL__", "<unknown>", "<UNKNOWN>", "[unknown]"}
    | {"<unk>", "<UNK>", "[UNK]", "<none>", "<nolem>", "@card@", "@ord@", "-PRON-"}
)
# These are true lemmas of punctuation. Beside a word, they mean that its lemma is unknown.
SIGNS_FOR_NO_LEMMA = frozenset({"-", "--", "?", "??", "???", "*"})
# The codes for an ID or a HEAD that is not a number.
NOT_A_TOKEN, NO_VALUE, MALFORMED = -1, -2, -3


class Columns(NamedTuple):
    """What a format expects of a token's line."""

    roles: dict[str, int]  # the place of each of ROLES that the file has
    widths: range  # how many columns a line may have
    wrong_width: str  # the message for a line that has {found} columns instead


def conll_reader(file: str, start: str, recipe: CountRecipe, strict: bool) -> Reader:
    """CoNLL-U has ten columns. CoNLL-X, which is not `strict`, may leave out the last two."""
    declared = re.search(r"^# *global\.columns *= *(.+)$", start, re.M)
    names = recipe.columns or (declared[1].split() if declared else CONLLU)
    columns = Columns(
        roles_of(file, names),
        range(len(names) if strict or names is not CONLLU else 8, len(names) + 1),
        f"expected {len(names)} tab-separated columns, found {{found}}. If an editor turned the "
        "tabs into spaces, or the file was cut short, export it again.",
    )
    # A block ends before the last token with ID 1, or else after the last empty line.
    mark, offset = (b"\n1\t", 1) if columns.roles.get("id") == 0 else (b"\n\n", 2)
    return Reader(
        "CoNLL-U Plus" if declared else "CoNLL-U" if strict else "CoNLL-X",
        lambda data: data.rfind(mark) + offset if mark in data else 0,
        partial(_parse_conll, columns=columns, recipe=recipe),
    )


def roles_of(file: str, names: Sequence[str]) -> dict[str, int]:
    """Find the columns that counting needs among a file's column names."""
    plain = [name.lower().rstrip("/") for name in names]
    if "upos" in plain:
        plain = ["xpos" if name == "pos" else name for name in plain]
    plain = [OTHER_NAMES.get(name, name) for name in plain]
    roles = {role: plain.index(role) for role in ROLES if role in plain}
    if not roles.keys() & {"form", "lemma"}:
        raise InputError(file, None, f"none of its columns ({', '.join(names)}) is form or lemma.")
    return roles


def _parse_conll(block: Block, columns: Columns, recipe: CountRecipe) -> Tokens:
    lines = scan(block.data, list(columns.roles.values()), comment=b"#")
    is_empty = np.diff(lines.offsets, append=len(block.data)) == 1
    return tokens_of(block, lines, np.flatnonzero(lines.widths), is_empty, columns, recipe)


def tokens_of(
    block: Block,
    lines: Lines,
    token_lines: np.ndarray,
    breaks: np.ndarray,
    columns: Columns,
    recipe: CountRecipe,
) -> Tokens:
    """Make tokens of the `token_lines`, and set aside each sentence that has a fault.

    `breaks` marks the lines that end a sentence, such as empty ones.
    """
    roles = columns.roles
    is_missing = np.fromiter(map(MISSING.__contains__, lines.strings), bool)

    def column(role: str, otherwise: str | None = None) -> Column:
        """A role's cells. Where one is missing, the cell of the `otherwise` role stands in."""
        if role not in roles:
            empty = Column(np.zeros(len(token_lines), np.int32), lines.strings)
            return column(otherwise) if otherwise else empty
        ids = lines.ids[list(roles).index(role)].take(token_lines)
        if otherwise in roles:
            missing = np.flatnonzero(is_missing.take(ids))
            ids[missing] = lines.ids[list(roles).index(otherwise)][token_lines[missing]]
        return Column(ids, lines.strings)

    if "id" in roles:
        ids = column("id").numbers(_token_number)
        is_token = ids != NOT_A_TOKEN
        token_lines, ids = token_lines[is_token], ids[is_token]
    faults = Faults(block, token_lines)
    widths = lines.widths[token_lines]
    misshapen = (widths < columns.widths.start) | (widths >= columns.widths.stop)
    faults.note(misshapen, lambda k: columns.wrong_width.format(found=widths[k]))
    starts = np.diff(np.cumsum(breaks, dtype=np.int32)[token_lines], prepend=-1) > 0
    if "id" in roles:
        _note_non_numbers(faults, ids < 0, column("id"), "ID")
        starts = _starts_by_id(faults, ids, starts, misshapen)

    forms = column("form", "lemma")
    lemmas = _without_signs(column("lemma", "form"), forms)
    faults.note(lemmas.ids == 0, lambda k: "the token has no form or lemma.")
    has_trees = roles.keys() >= {"head", "deprel"} and not is_missing.take(column("head").ids).all()
    heads = _checked_heads(faults, column("head"), starts) if has_trees else None

    sound, broken = faults.by_sentence(starts)
    tokens = Tokens(lemmas.at(sound), starts[sound], forms=forms.at(sound), broken=broken)
    if roles.keys() & {"upos", "xpos"}:
        tags = column("xpos") if recipe.tag_column == "xpos" else column("upos", "xpos")
        tokens.tags = tags.at(sound)
    if heads is not None:
        # A governor is as far from its token as before, since only whole sentences have gone.
        distances = heads[sound]
        tokens.heads = np.where(distances == 0, -1, np.arange(len(tokens)) + distances)
        tokens.relations = column("deprel").at(sound)
    return tokens


def _starts_by_id(
    faults: Faults, ids: np.ndarray, after_break: np.ndarray, misshapen: np.ndarray
) -> np.ndarray:
    """Mark each sentence's first token, and note the IDs that are out of order.

    A sentence starts at ID 1. One that has lost its first line starts after a break, where the
    numbering jumps, so that it does not take the sentence before it down too. But a break after
    a misshapen line starts nothing: it is a line break inside a token, which parsers do write.
    """
    previous = np.append(0, ids[:-1])
    jumps = ids != previous + 1
    starts = (ids == 1) | (after_break & jumps & ~np.append(False, misshapen[:-1]))
    faults.note(
        jumps & (ids != 1),
        lambda k: f"ID {ids[k]} follows ID {max(previous[k], 0)}. A line is missing or repeated.",
    )
    return starts


def _without_signs(lemmas: Column, forms: Column) -> Column:
    """Give a word its form where its lemma is only a sign such as - or ?."""
    is_sign = np.fromiter(map(SIGNS_FOR_NO_LEMMA.__contains__, lemmas.strings), bool)
    signs = np.flatnonzero(is_sign.take(lemmas.ids))
    words = signs[forms.at(signs).test(has_letter_or_digit)]
    lemmas.ids[words] = forms.ids[words]
    return lemmas


def _checked_heads(faults: Faults, column: Column, starts: np.ndarray) -> np.ndarray:
    """Return how many places after each token its governor stands. A root has 0."""
    numbers = column.numbers(_token_number)
    _note_non_numbers(faults, (numbers < 0) & (numbers != NO_VALUE), column, "HEAD")
    firsts = np.flatnonzero(starts)
    sizes = np.diff(firsts, append=len(starts))
    lengths = np.repeat(sizes, sizes)
    own_numbers = np.arange(1, len(starts) + 1) - np.repeat(firsts, sizes)
    faults.note(
        (numbers > lengths) | (numbers == own_numbers),
        lambda k: f"HEAD {numbers[k]} is not another token of this sentence of {lengths[k]}.",
    )
    return np.where(numbers > 0, numbers - own_numbers, 0)


def _token_number(text: str) -> int:
    if re.fullmatch(r"[0-9]{1,9}", text):
        return int(text)
    if re.fullmatch(r"[0-9]+[-.][0-9]+", text):  # a multiword range or an empty node
        return NOT_A_TOKEN
    return NO_VALUE if text in MISSING else MALFORMED


def _note_non_numbers(faults: Faults, wrong: np.ndarray, column: Column, name: str) -> None:
    faults.note(
        wrong,
        lambda k: (
            f"{name} is {quoted(column.strings[column.ids[k]])}, not a token's number. "
            "Name the columns (--columns) if they stand in another order."
        ),
    )
