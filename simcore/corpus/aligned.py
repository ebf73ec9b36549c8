"""Word-aligned parallel text: source, target and 0-based i-j links, with tabs between them."""

import re
from functools import partial

import numpy as np

from simcore.corpus.recipe import CountRecipe
from simcore.corpus.tokens import Block, BrokenSentence, Reader, Tokens, after_last_line, column_of
from simcore.errors import InputError, quoted
from simcore.words import normal

LINE = re.compile(r"^[^\t\n]+\t[^\t\n]+\t(?:\d+-\d+ *)+[\t ]*$", re.M)
_LINK = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")
_LANGUAGES = re.compile(r"(?<![a-z])[a-z]{2,3}[-_]([a-z]{2,3})(?=[._-]|$)")


def aligned_reader(file: str, recipe: CountRecipe) -> Reader:
    in_name = _LANGUAGES.search(file.lower())
    language = recipe.language or (in_name[1] if in_name else None)
    if not language and recipe.context == "translation":
        cause = (
            "its target language is unknown. Give the language (--language nl), or put it in the "
            "file's name, as in en-nl.tsv."
        )
        raise InputError(file, None, cause)
    return Reader("aligned text", after_last_line, partial(_parse, language=language))


def _parse(block: Block, language: str | None) -> Tokens:
    sources: list[str] = []
    firsts, places, targets, broken = [], [], [], []
    for number, line in enumerate(normal(block.data.decode()).split("\n"), block.first_line):
        if not line.strip():
            continue
        try:
            source, aligned = _sentence(line)
        except ValueError as fault:
            broken.append(BrokenSentence(block.file, number, str(fault)))
            continue
        for place, target in aligned:
            places.append(len(sources) + place)
            targets.append(f"{language}:{target}")
        firsts.append(len(sources))
        sources += source
    return Tokens(
        column_of(sources),
        np.isin(np.arange(len(sources)), firsts),
        alignments=(np.array(places, np.int64), column_of(targets)),
        broken=broken,
    )


def _sentence(line: str) -> tuple[list[str], list[tuple[int, str]]]:
    """Return a line's source tokens, and each alignment as a source place and a target token."""
    fields = line.split("\t")
    if len(fields) < 3 or any(field.strip() for field in fields[3:]):
        raise ValueError(
            f"expected source, target and links with tabs between, found {len(fields)} parts."
        )
    source, target = ([token for token in side.split(" ") if token] for side in fields[:2])
    aligned = []
    for link in dict.fromkeys(fields[2].split()):
        ends = _LINK.fullmatch(link)
        if not ends or int(ends[1]) >= len(source) or int(ends[2]) >= len(target):
            raise ValueError(
                f"the link {quoted(link)} does not join one of {len(source)} source tokens "
                f"to one of {len(target)} target tokens. Links are i-j, counted from 0."
            )
        aligned.append((int(ends[1]), target[int(ends[2])]))
    return source, aligned
