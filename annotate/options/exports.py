"""Exporting a thesaurus, and the list of all that can be exported."""

from annotate.options.common import MORE
from annotate.options.runs import Bundle, FromRun, Predictions
from annotate.options.thesaurus import Lists
from simcore.options import Options, option
from simcore.thesaurus.language import require_language_tag


class ThesaurusExport(Lists):
    format: str | None = option(
        None,
        label="Kind of file",
        choices={"table": "A table", "skos": "SKOS, in Turtle", "solr": "Synonyms for Solr"},
        unset="by the file's ending",
    )
    language: str | None = option(
        None,
        "For SKOS: a tag such as en or pt-BR.",
        label="Language of the words",
        unset="that of the counts or the study",
        metavar="TAG",
        most=35,
        group=MORE,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.language:
            require_language_tag(self.language)


# What can be exported, and the options that each takes.
EXPORTS: dict[str, type[Options]] = {
    "pairs": Options,
    "labels": Options,
    "judgments": Options,
    "rates": FromRun,
    "predictions": Predictions,
    "thesaurus": ThesaurusExport,
    "bundle": Bundle,
    "counts": Options,
    "vectors": Options,
    "table": Options,
}
