"""A question as a TOML file."""

import json
import re
import tomllib
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from simcore.errors import HeadtailError, InputError, quoted
from simcore.files.streams import reading
from simcore.studies.questions import BUILT_IN, Answer, BadQuestion, Question
from simcore.words import normal

MOST_BYTES = 100_000
_QUESTION_KEYS = {"prompt": str, "level": str, "ease": bool, "directed": bool, "answers": list}
_ANSWER_KEYS = {"value": str, "label": str, "help": str, "good": bool}
_KINDS = {str: "a text in quotation marks", bool: "true or false", list: "a list of answers"}
_TEXT_OR_COMMENT = re.compile(r'''"""[\s\S]*?"""|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|#.*''')


def question_from(source: str | Path) -> Question:
    """Return the built-in question of this name, or else the one in this file."""
    if built_in := BUILT_IN.get(str(source).lower()):
        return built_in
    path = Path(source)
    if not path.suffix and not path.exists():
        raise HeadtailError(
            f"There is no question {quoted(str(source))}. "
            f"Choose from {', '.join(BUILT_IN)}, or give a TOML file."
        )
    with reading(path) as (stream, _):
        return read_question(stream, path.name)


def read_question(stream: IO[bytes], file: str) -> Question:
    from simcore.files.decoding import Decoder  # Every command loads this module, and this is slow.

    data = b""
    for piece in Decoder(file).pieces(stream, MOST_BYTES):
        data += piece
        if len(data) > MOST_BYTES:
            raise InputError(file, None, f"is past the limit of {MOST_BYTES:,} bytes.")
    text = data.decode()
    try:
        return question_of(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        cause, _, place = str(error).rpartition(" (at ")
        numbered = re.match(r"line (\d+)", place)
        line = int(numbered[1]) if numbered else text.rstrip().count("\n") + 1
        raise InputError(file, line, f"is not valid TOML. {cause}.") from None
    except RecursionError:
        raise InputError(file, None, "has brackets that are nested too deeply.") from None
    except BadQuestion as error:
        which = "" if error.answer is None else f"Answer {error.answer + 1}: "
        raise InputError(file, _line_of(error, text), f"{which}{error}") from None


def question_of(settings: dict[str, Any]) -> Question:
    """Make a question of what a file or a form says."""
    given = _checked(settings, _QUESTION_KEYS, required=("prompt", "answers"))
    answers = tuple(_answer(answer, place) for place, answer in enumerate(given.pop("answers")))
    question = Question(answers=answers, **given)
    # A copy of a built-in question is that question, with its keys and translations.
    for known in BUILT_IN.values():
        if asks_the_same(question, known) and (question.good == known.good or not known.is_sense):
            return replace(question, name=known.name)
    return question


def asks_the_same(one: Question, other: Question) -> bool:
    """Whether annotators see no difference. Other answers may count as good."""

    def as_seen(question: Question) -> tuple[Any, ...]:
        answers = [(answer.value, answer.label, answer.help) for answer in question.answers]
        return question.prompt, question.level, question.ease, question.directed, answers

    return as_seen(one) == as_seen(other)


def _answer(settings: Any, place: int) -> Answer:
    if not isinstance(settings, dict):
        raise BadQuestion('Write each answer like { value = "1", label = "Unrelated" }.', "answers")
    if type(settings.get("value")) in (int, float):
        settings = settings | {"value": str(settings["value"])}
    given = _checked(settings, _ANSWER_KEYS, ("value",), place)
    return Answer(**{"label": given["value"]} | given)


def _checked(
    settings: dict[str, Any], keys: dict[str, type], required: tuple, answer: int | None = None
) -> dict[str, Any]:
    for key, value in settings.items():
        if key not in keys:
            message = f"There is no key {quoted(key)}. The keys here are {', '.join(keys)}."
            raise BadQuestion(message, key, answer)
        if not isinstance(value, keys[key]):
            raise BadQuestion(f"The key {key} takes {_KINDS[keys[key]]}.", key, answer)
    for key in required:
        if key not in settings:
            raise BadQuestion(f"The key {key} is missing.", key, answer)
    return {key: normal(v) if isinstance(v, str) else v for key, v in settings.items()}


def _line_of(error: BadQuestion, text: str) -> int | None:
    """Find the key at fault, or else the start of its answer. tomllib keeps no line numbers."""
    bare = _TEXT_OR_COMMENT.sub(lambda found: "\n" * found[0].count("\n"), text)
    starts = [found.start() for found in re.finditer(r"\{|\[\[", bare)]
    start, end, found_at = 0, len(bare), None
    if error.answer is not None and error.answer < len(starts):
        start, end = [*starts, end][error.answer : error.answer + 2]
        found_at = start
    if key := re.compile(rf"\b{re.escape(error.key)}\s*[=\].]").search(bare, start, end):
        found_at = key.start()
    return None if found_at is None else bare.count("\n", 0, found_at) + 1


def as_toml(question: Question) -> str:
    def setting(key: str, value: str | bool) -> str:
        # JSON and TOML write a line of text, and a truth value, alike.
        return f"{key} = {json.dumps(value, ensure_ascii=False)}"

    lines = [setting(key, getattr(question, key)) for key in _QUESTION_KEYS if key != "answers"]
    lines.append("answers = [")
    for answer in question.answers:
        settings = (setting(key, value) for key in _ANSWER_KEYS if (value := getattr(answer, key)))
        lines.append(f"  {{ {', '.join(settings)} }},")
    return "\n".join([*lines, "]", ""])
