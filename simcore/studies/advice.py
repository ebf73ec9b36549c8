"""Putting a study's question into words for a language model, and reading its replies."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from simcore.studies.questions import Question
from simcore.terms import EASES
from simcore.words import normal

PAIR = "{pair}"  # the place of the two words in a prompt
_THINKING = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)
# Emphasis, quotation marks and punctuation. A point before a digit belongs to a number.
_DECORATION = re.compile(r"""[*`"'“”‘’(),;!]|\.(?!\d)""")


class Advice(NamedTuple):
    answer: str  # one of the question's values
    ease: str  # empty if the question does not ask, or the model did not say


def prompt_for(question: Question, guide: str) -> str:
    """Write the prompt. How to reply comes last, since a small model otherwise rambles."""
    choices = [
        f"- {a.value}" if a.value.lower() == a.label.lower() else f"- {a.value} ({a.label})"
        for a in question.answers
    ]
    ease = ' After it, write "sure" or "unsure".' if question.ease else ""
    reply = f"Reply with exactly one of these answers.{ease} Write nothing else."
    asked = guide if question.prompt in guide else f"{guide}\n\n{question.prompt}"
    return "\n".join([asked, "", PAIR, "", reply, *choices])


def message_for(prompt: str, head: str, tail: str, examples: Mapping[str, Any] | None) -> str:
    """Put a pair into the prompt, with all that annotators see of it and nothing more."""
    lines = []
    for title, side, word in (("First word", "head", head), ("Second word", "tail", tail)):
        shown = (examples or {}).get(side) or {}
        lines.append(
            f"{title}: {word} ({shown['tag']})" if shown.get("tag") else f"{title}: {word}"
        )
        lines += [f"Example: {''.join(parts)}" for parts in shown.get("sentences", [])]
    before, _, after = prompt.rpartition(PAIR)
    return before + "\n".join(lines) + after


def read_reply(reply: str, question: Question) -> Advice | None:
    """Return the answer if the whole reply is one, by its value or its label, and else None.

    An answer is never picked out of a longer text, since "not good" has the word good in it too.
    """
    meanings = defaultdict(set)
    for answer in question.answers:
        for ease in ("", *EASES) if question.ease else ("",):
            for name in (answer.value, answer.label, f"{answer.value} {answer.label}"):
                meanings[_plain(f"{name} {ease}")].add(Advice(answer.value, ease))
    said = _plain(_THINKING.sub("", reply)).removeprefix("answer: ").removeprefix("- ")
    found = meanings[said] if said else set()
    if len(found) > 1:  # One answer's label is another's value, and the prompt asked for values.
        found = {advice for advice in found if _plain(" ".join(advice)) == said}
    return found.pop() if len(found) == 1 else None


def _plain(text: str) -> str:
    return " ".join(_DECORATION.sub(" ", normal(text).casefold()).split())
