"""Word-aligned parallel text: source, target and 0-based i-j links, with tabs between them."""

import re
from functools import partial

import numpy as np

from simcore.corpus.tokens import Block, Reader, Tokens, after_last_line, column_of
from simcore.errors import InputError, quoted
from simcore.recipes import CountRecipe
from simcore.words import normal

LINE = re.compile(r"^[^\t\n]+\t[^\t\n]+\t(?:\d+-\d+ *)+[\t ]*$", re.M)
_LANGUAGES = re.compile(r"(?<![a-z])[a-z]{2,3}[-_]([a-z]{2,3})(?=[._-]|$)")


def aligned_reader(file: str, recipe: CountRecipe) -> Reader:
    in_name = _LANGUAGES.search(file.lower())
    language = recipe.language or (in_name[1] if in_name else None)
    if not language and recipe.context == "translation":
        cause = (
            "its target language is unknown. Give it (--language nl), or name the file en-nl.tsv."
        )
        raise InputError(file, None, cause)
    return Reader("aligned text", after_last_line, partial(_parse, language=language))


def _parse(block: Block, language: str | None) -> Tokens:
    sources: list[str] = []
    firsts, places, targets = [], [], []
    for number, line in enumerate(normal(block.data.decode()).split("\n"), block.first_line):
        if not line.strip():
            continue
        fields = line.split("\t")
        if len(fields) < 3 or any(field.strip() for field in fields[3:]):
            cause = (
                f"expected source, target and links with tabs between, found {len(fields)} parts."
            )
            raise InputError(block.file, number, cause)
        source, target = ([token for token in side.split(" ") if token] for side in fields[:2])
        for link in dict.fromkeys(fields[2].split()):
            ends = re.fullmatch(r"([0-9]{1,9})-([0-9]{1,9})", link)
            if not ends or int(ends[1]) >= len(source) or int(ends[2]) >= len(target):
                raise InputError(
                    block.file,
                    number,
                    f"the link {quoted(link)} does not join one of {len(source)} source tokens "
                    f"to one of {len(target)} target tokens. Links are i-j, counted from 0.",
                )
            places.append(len(sources) + int(ends[1]))
            targets.append(f"{language}:{target[int(ends[2])]}")
        firsts.append(len(sources))
        sources += source
    starts = np.isin(np.arange(len(sources)), firsts)
    return Tokens(
        column_of(sources), starts, links=(np.array(places, np.int64), column_of(targets))
    )
