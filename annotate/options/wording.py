"""What a study's annotators read."""

from simcore.options import Options, option


class Wording(Options):
    language: str | None = option(
        None,
        "The annotators' language: en, fi, nl, de, fr, es, or a catalogue of your own.",
        metavar="CODE_OR_PO_FILE",
    )
    standard_guide: str | None = option(
        None,
        "Whether your guidelines follow the standard guide or replace it.",
        choices=("keep", "replace"),
    )
