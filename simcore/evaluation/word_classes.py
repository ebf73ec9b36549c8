"""Which part of speech each word of a table has, and how that is known."""

from dataclasses import dataclass

from simcore.errors import require_choice
from simcore.parts_of_speech import PARTS_OF_SPEECH, UNKNOWN, WORD_CLASSES, word_class
from simcore.tables.table import Table
from simcore.words import split_tags


@dataclass(frozen=True)
class WordClass:
    """A word's part of speech, or several if the table does not show which of them it is."""

    candidates: tuple[str, ...]
    is_assumed: bool = False


def word_classes(table: Table, part_of_speech: str | None = None) -> list[WordClass]:
    """Return the class of each of a table's words. `part_of_speech` sets it for all of them.

    Otherwise the first of these that is known decides: a tag on the word, as in run#VB; the
    word's commonest tag in the corpus; the tags that were counted. Failing all, it is a noun.
    """
    if part_of_speech:
        require_choice("part of speech", part_of_speech, PARTS_OF_SPEECH)
        return [WordClass((part_of_speech,))] * len(table.words)
    numbers = [word_class(tag) for tag in split_tags(table.words).tags]
    if table.counts is not None and table.counts.word_classes is not None:
        for row, number in enumerate(table.counts.word_classes.tolist()):
            if numbers[row] == UNKNOWN:
                numbers[row] = number
    classes = {number: WordClass((name,)) for number, name in enumerate(WORD_CLASSES)}
    classes[UNKNOWN] = _by_recipe(table)
    return [classes[number] for number in numbers]


def _by_recipe(table: Table) -> WordClass:
    source = table.counts.recipe if table.counts is not None else {}
    tags = table.recipe.get("word_tags") or source.get("word_tags")
    numbers = {word_class(tag) for tag in tags or ()}
    candidates = tuple(WORD_CLASSES[number] for number in sorted(numbers - {UNKNOWN}))
    is_certain = len(numbers) == len(candidates) == 1
    return WordClass(candidates or ("noun",), is_assumed=not is_certain)
