"""Importing word vectors, and making them with an encoder."""

from annotate.models import Counts
from annotate.options.common import MORE
from simcore.options import Options, option


class ImportVectors(Options):
    words: Counts | None = option(None, label="Keep only the words of these counts")
    max_words: int | None = option(
        None,
        "Published files start with the most frequent words.",
        label="Keep only this many words",
        least=1,
        unset="all",
    )
    encoding: str | None = option(
        None,
        "Give this only if the file is not in UTF-8. Examples are latin-1 and cp1250.",
        most=30,
        group=MORE,
    )


class Embed(Options):
    model: str = option(
        help="A sentence-transformers model, such as sentence-transformers/all-MiniLM-L6-v2.",
        metavar="NAME_OR_FOLDER",
    )
    words: Counts = option(label="Encode the words of these counts")
