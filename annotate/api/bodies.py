"""What the API takes: a JSON body for each operation, made from its options."""

from dataclasses import MISSING
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from django.shortcuts import get_object_or_404
from ninja import Field, Schema
from pydantic import create_model

from annotate.models.work import Work
from annotate.options.exports import ThesaurusExport
from annotate.options.runs import Bundle, FileFormat, Predictions, Retrain
from annotate.options.values import values_of
from simcore.options import Option, options_of


class Body(Schema, extra="forbid"):
    """The JSON body of a request. `body_of` makes one for an operation."""

    options: ClassVar[list[Option]] = []

    def values_for(self, user: Any) -> dict[str, Any]:
        """Return the options' values, with names replaced by stored work that the user sees."""
        return values_of(
            self.options,
            self.model_dump(),
            lambda kind, name: get_object_or_404(kind.visible_to(user), name=name),
        )


def body_of(name: str, options: list[Option]) -> Any:
    """Return a body with a field for each option. A request can never name a file."""
    fields = {option.name: _field(option) for option in options if option.kind is not Path}
    body = create_model(name, __base__=Body, **fields)
    body.options = options
    return body


def _field(option: Option) -> Any:
    kind: Any = str if issubclass(option.kind, Work) else option.kind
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


RetrainIn: Any = body_of("RetrainIn", options_of(Retrain))
PredictionsIn: Any = body_of("PredictionsIn", options_of(Predictions, FileFormat))
BundleIn: Any = body_of("BundleIn", options_of(Bundle, without=["run"]))
ThesaurusIn: Any = body_of("ThesaurusIn", options_of(ThesaurusExport, FileFormat))
