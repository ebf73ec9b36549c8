"""The question that a study asks of each pair. Sense is one such question, and the default."""

import math
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple, Self

from simcore.errors import HeadtailError, quoted
from simcore.terms import EASES

LEVELS = {
    "nominal": "Categories without an order",
    "ordinal": "A scale whose steps are in order",
    "interval": "A scale of numbers at known distances",
}
FEWEST_ANSWERS, MOST_ANSWERS = 2, 9
MOST_VALUE_LENGTH = 40
MOST_TEXT_LENGTH = 300  # of a prompt, a label or a help text


class BadQuestion(HeadtailError):
    """`key` is the setting at fault, and `answer` the place of its answer, counted from 0."""

    def __init__(self, message: str, key: str, answer: int | None = None) -> None:
        super().__init__(message)
        self.key, self.answer = key, answer


@dataclass(frozen=True)
class Answer:
    """`value` is what is stored and exported. `label` and `help` are what annotators read."""

    value: str
    label: str
    help: str = ""
    good: bool = False


class Button(NamedTuple):
    """One thing that an annotator can say with one key press."""

    answer: Answer
    ease: str  # empty if the question does not ask
    key: str  # the key to show
    codes: tuple[str, ...]  # the positions of the keys that press it, as browsers name them
    shift: bool = False


@dataclass(frozen=True)
class Question:
    """A prompt and its answers.

    `ease` says whether the same key press also says sure or unsure. In a `directed` question the
    order of the words matters, so a pair and its reverse are different items. `name` is set only
    for the built-in questions.
    """

    prompt: str
    answers: tuple[Answer, ...]
    level: str = "nominal"
    ease: bool = False
    directed: bool = False
    name: str = ""

    def __post_init__(self) -> None:
        _check_text(self.prompt, "prompt", MOST_TEXT_LENGTH)
        if self.level not in LEVELS:
            message = f"The level must be nominal, ordinal or interval, not {quoted(self.level)}."
            raise BadQuestion(message, "level")
        if not FEWEST_ANSWERS <= len(self.answers) <= MOST_ANSWERS:
            limits = f"{FEWEST_ANSWERS} to {MOST_ANSWERS} answers"
            raise BadQuestion(f"A question has {limits}, not {len(self.answers)}.", "answers")
        for place in range(len(self.answers)):
            self._check_answer(place)
        if not 0 < len(self.good) < len(self.answers):
            raise BadQuestion("Some answers, but not all, must count as good.", "answers")

    def _check_answer(self, place: int) -> None:
        answer, earlier = self.answers[place], self.values[:place]
        _check_text(answer.value, "value", MOST_VALUE_LENGTH, place)
        _check_text(answer.label, "label", MOST_TEXT_LENGTH, place)
        if answer.help:
            _check_text(answer.help, "help", MOST_TEXT_LENGTH, place)
        problem = ""
        if answer.value != answer.value.strip():
            problem = "starts or ends with a space"
        elif answer.value.lower() in map(str.lower, earlier):
            problem = "is given twice"
        elif self.level == "interval" and not _is_number(answer.value):
            problem = "is not a number, as it must be on an interval scale"
        elif self.level == "interval" and earlier and float(answer.value) <= float(earlier[-1]):
            problem = "must be larger than the one before it"
        if problem:
            raise BadQuestion(f"The value {quoted(answer.value)} {problem}.", "value", place)

    @property
    def values(self) -> tuple[str, ...]:
        return tuple(answer.value for answer in self.answers)

    @property
    def good(self) -> tuple[str, ...]:
        """The values of the answers that count as good."""
        return tuple(answer.value for answer in self.answers if answer.good)

    @property
    def is_scale(self) -> bool:
        return self.level != "nominal"

    @property
    def is_sense(self) -> bool:
        """Whether the answer is Sense itself, so that files and requests need no Answer."""
        return self.name == "sense"

    @property
    def columns(self) -> list[str]:
        """The columns that say what a judgment was."""
        columns = ["Sense"] if self.is_sense else ["Answer", "Sense"]
        return [*columns, "Ease"] if self.ease else columns

    @property
    def numbers(self) -> dict[str, float]:
        """Where each value lies: at itself on an interval scale, and else at its place from 1."""
        if self.level == "interval":
            return {value: float(value) for value in self.values}
        return {value: float(place) for place, value in enumerate(self.values, 1)}

    def nearest(self, value: str) -> Answer:
        """Return the answer with this value. A mean gets the nearest, and in a tie a bad one."""
        if value in self.values:
            return self.answers[self.values.index(value)]
        return min(self.answers, key=lambda a: (abs(float(a.value) - float(value)), a.good))

    def sense_of(self, value: str) -> str:
        return "good" if self.nearest(value).good else "bad"

    def right_answers(self, known: str) -> tuple[str, ...]:
        """What passes on a practice or check pair. On a scale, one step either way does too."""
        place, reach = self.values.index(known), 1 if self.is_scale and len(self.answers) > 3 else 0
        return self.values[max(place - reach, 0) : place + reach + 1]

    def label_of(self, value: str) -> str:
        return next((answer.label for answer in self.answers if answer.value == value), value)

    def with_good(self, values: Iterable[str]) -> Self:
        """Return the same question, with just these answers counting as good."""
        good = set(values)
        if unknown := sorted(good - set(self.values)):
            known = ", ".join(self.values)
            raise BadQuestion(f"{quoted(unknown[0])} is not one of the answers: {known}.", "good")
        if self.is_sense and good != set(self.good):
            raise BadQuestion("In the Sense question, only the answer good is good.", "good")
        answers = tuple(replace(answer, good=answer.value in good) for answer in self.answers)
        return replace(self, answers=answers)

    def buttons(self) -> list[Button]:
        """Number keys choose the answers in order. Where all values are digits, each is its key.

        With Ease, Shift makes an answer unsure. Sense has a key for each of its four buttons.
        """
        if self.is_sense:
            bad, good = self.answers
            four = ((bad, "sure"), (bad, "unsure"), (good, "unsure"), (good, "sure"))
            return [
                Button(answer, ease, letter, (f"Key{letter}", *_digit_keys(digit)))
                for (answer, ease), letter, digit in zip(four, "DFJK", "1234", strict=True)
            ]
        are_digits = set(self.values) <= set("0123456789")
        digits = self.values if are_digits else "123456789"
        return [
            Button(answer, ease, digit, _digit_keys(digit), shift=ease == "unsure")
            for ease in (EASES if self.ease else ("",))
            for answer, digit in zip(self.answers, digits, strict=False)
        ]

    def buttons_without_ease(self) -> list[Button]:
        """One button for each answer, pressed by the keys of both its Eases."""
        merged: dict[str, Button] = {}
        for button in self.buttons():
            first = merged.get(button.answer.value, button._replace(ease="", codes=()))
            merged[button.answer.value] = first._replace(codes=first.codes + button.codes)
        return list(merged.values())

    def as_dict(self) -> dict[str, Any]:
        return asdict(self) | {"answers": [asdict(answer) for answer in self.answers]}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        """The reverse of `as_dict`."""
        return cls(**{**stored, "answers": tuple(Answer(**a) for a in stored["answers"])})


def _digit_keys(digit: str) -> tuple[str, str]:
    return f"Digit{digit}", f"Numpad{digit}"


def _is_number(text: str) -> bool:
    try:
        return math.isfinite(float(text)) and text.isascii() and "_" not in text
    except ValueError:
        return False


def _check_text(text: str, key: str, most: int, answer: int | None = None) -> None:
    has_control = any(unicodedata.category(letter) in ("Cc", "Cs") for letter in text)
    if not text.strip() or len(text) > most or has_control:
        raise BadQuestion(f"The {key} must be one line of 1 to {most} characters.", key, answer)


def N_(text: str) -> str:
    """Mark a text for the annotators' translation catalogues. The page translates it."""
    return text


SENSE = Question(
    N_("Are the two words close in meaning?"),
    (Answer("bad", N_("Bad")), Answer("good", N_("Good"), good=True)),
    ease=True,
    name="sense",
)
RELATION = Question(
    N_("How is the second word related to the first?"),
    (
        Answer("synonym", N_("Synonym"), N_("It means the same: car – automobile"), True),
        Answer("antonym", N_("Opposite"), N_("It means the opposite: day – night")),
        Answer("broader", N_("Broader"), N_("It is more general: apple – fruit"), True),
        Answer("narrower", N_("Narrower"), N_("It is more specific: fruit – apple"), True),
        Answer("sibling", N_("Same kind"), N_("Both are of one kind: apple – pear"), True),
        Answer("related", N_("Related"), N_("They only share a topic: apple – orchard")),
        Answer("unrelated", N_("Unrelated"), N_("They have no connection: apple – tax")),
    ),
    directed=True,
    name="relation",
)
SIMILARITY = Question(
    N_("How similar are the two words in meaning?"),
    (
        Answer("0", N_("Not at all"), N_("apple – tax")),
        Answer("1", N_("Barely")),
        Answer("2", N_("Slightly"), N_("apple – orchard")),
        Answer("3", N_("Somewhat")),
        Answer("4", N_("Quite"), N_("apple – pear"), True),
        Answer("5", N_("Very"), good=True),
        Answer("6", N_("The same"), N_("car – automobile"), True),
    ),
    level="interval",
    name="similarity",
)
BUILT_IN = {question.name: question for question in (SENSE, RELATION, SIMILARITY)}


def stored_question(stored: Mapping[str, Any]) -> Question:
    """A study that stores no question asks Sense."""
    return Question.from_dict(stored) if stored else SENSE
