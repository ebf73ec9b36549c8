"""What the API takes: a JSON body for each operation, made from its options."""

from dataclasses import MISSING
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from django.shortcuts import get_object_or_404
from ninja import Field, Schema
from pydantic import AfterValidator, AliasChoices, BaseModel, create_model, model_validator

from annotate.limits import MOST_API_ITEMS, MOST_INVITATIONS
from annotate.models.work import Work
from annotate.options.exports import ThesaurusExport
from annotate.options.runs import Bundle, FileFormat, FromRun, Predictions, Retrain
from annotate.options.studies import ImportLabels, Invite, Overlap, Sample
from annotate.options.thesaurus import Lists
from annotate.options.values import values_of
from simcore import hints
from simcore.errors import HeadtailError, require_choice
from simcore.options import Option, options_of
from simcore.studies.question_files import question_of
from simcore.studies.questions import BUILT_IN, Question
from simcore.terms import IMPORTED, VARIABLES


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("a text cannot hold a NUL character")
    return text


# With a length to check, pydantic also refuses half of a surrogate pair.
Text = Annotated[str, Field(min_length=1), AfterValidator(_without_nul)]
_VARIABLE = rf"^({'|'.join(VARIABLES)}|{IMPORTED}:[\w.-]+)$"


class PairIn(BaseModel, extra="forbid"):
    """A row of a file of pairs. As in a file, the names may be in any letter case."""

    head: Text
    tail: Text
    split: str | None = Field(None, description="`train` or `test`. By default it is drawn.")
    variables: dict[Annotated[str, Field(pattern=_VARIABLE)], float | None] = Field(
        {}, description="Such as `Sim`, `Rank` or `imported:NAME`. A table gives its own."
    )

    @model_validator(mode="before")
    @classmethod
    def _in_any_letter_case(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        fields = {name.lower(): value for name, value in given.items()}
        if len(fields) < len(given):
            raise ValueError("a field is given twice")
        return fields

    def as_row(self) -> dict[str, Any]:
        return self.model_dump(exclude={"variables"}, exclude_unset=True) | self.variables


class JudgmentIn(PairIn):
    annotator: Text | None = Field(None, description="Without one, it is a ready-made label.")
    answer: Text | bool | float = Field(
        description="One of the question's answers, or `skip`. It may also be named `sense`.",
        validation_alias=AliasChoices("answer", "sense"),
    )
    ease: str | None = Field(None, description="`sure` or `unsure`, if the question asks.")
    kind: str | None = Field(None, description="`person` or `model`, in place of the request's.")
    ms: int | None = Field(None, description="How long the answer took, in milliseconds.")
    time: str | None = Field(None, description="When it was given, as in 2026-03-14T12:00:00Z.")


class Body(Schema, extra="forbid"):
    """The JSON body of a request. `body_of` makes one for an operation."""

    options: ClassVar[list[Option]] = []

    def values_for(self, user: Any) -> dict[str, Any]:
        """Return the options' values, with names replaced by stored work that the user sees."""
        return values_of(
            self.options,
            self.model_dump(include={option.name for option in self.options}),
            lambda kind, name: get_object_or_404(kind.visible_to(user), name=name),
        )


class _NewStudy(Body):
    name: Text = Field(description="The new study's name.")
    question: str | dict[str, Any] = Field(
        "sense",
        description=f"One of {', '.join(BUILT_IN)}, or an object with the keys of a question file.",
    )

    def asked(self) -> Question:
        if isinstance(self.question, dict):
            # A question that the API gave has a `name`, which follows from the rest.
            settings = {key: value for key, value in self.question.items() if key != "name"}
            try:
                return question_of(settings)
            except HeadtailError as error:
                raise HeadtailError(f"question: {error}") from None
        require_choice("question", self.question, BUILT_IN)
        return BUILT_IN[self.question]


class _GivenPairs(_NewStudy):
    pairs: list[PairIn] = Field([], max_length=MOST_API_ITEMS)


class _Pairs(Body):
    pairs: list[PairIn] = Field(min_length=1, max_length=MOST_API_ITEMS)


class _Judgments(Body):
    judgments: list[JudgmentIn] = Field(min_length=1, max_length=MOST_API_ITEMS)


class _Names(Body):
    names: list[Text] = Field(min_length=1, max_length=MOST_INVITATIONS)


class _Word(Body):
    word: Text


_FIELD_OF_FLAG = {"question": "question"}  # `body_of` adds the other options.


def naming_fields(message: str) -> str:
    """Make a message point to the API's fields, in place of a command's flags."""
    return hints.renamed(message, _FIELD_OF_FLAG)


def body_of(name: str, options: list[Option], base: type[Body] = Body) -> Any:
    """Return a body with a field for each option. A request can never name a file."""
    fields = {option.name: _field(option) for option in options if option.kind is not Path}
    body = create_model(name, __base__=base, **fields)
    body.options = [option for option in options if option.name in fields]
    _FIELD_OF_FLAG.update({option.command_flag: option.name for option in body.options})
    return body


def _field(option: Option) -> Any:
    kind: Any = Text if issubclass(option.kind, Work) else option.kind
    if option.choices:
        kind = Literal[tuple(option.labels())]
    elif kind in (int, float):
        kind = Annotated[kind, Field(ge=option.least, le=option.most)]
    if option.many:
        kind = list[kind]
    if option.default is None:
        kind = kind | None
    default: Any = ... if option.default is MISSING else option.default
    if isinstance(default, tuple):
        default = list(default)
    return kind, Field(default, description=option.description)


_IMPORT = options_of(ImportLabels, without=["encoding", "header"])
_IMPORT_PAIRS = [option for option in _IMPORT if option.name != "kind"]

StudyIn: Any = body_of("StudyIn", [*_IMPORT_PAIRS, *options_of(Overlap)], _GivenPairs)
SampleIn: Any = body_of("SampleIn", options_of(Sample, without=["table"]), _NewStudy)
PairsIn: Any = body_of("PairsIn", _IMPORT_PAIRS, _Pairs)
JudgmentsIn: Any = body_of("JudgmentsIn", _IMPORT, _Judgments)
InvitationsIn: Any = body_of("InvitationsIn", options_of(Invite), _Names)
BuildIn: Any = body_of("BuildIn", options_of(FromRun))
ListsIn: Any = body_of("ListsIn", options_of(Lists))
EntryIn: Any = body_of("EntryIn", options_of(Lists), _Word)
RetrainIn: Any = body_of("RetrainIn", options_of(Retrain))
PredictionsIn: Any = body_of("PredictionsIn", options_of(Predictions, FileFormat))
BundleIn: Any = body_of("BundleIn", options_of(Bundle, without=["run"]))
ThesaurusIn: Any = body_of("ThesaurusIn", options_of(ThesaurusExport, FileFormat))
