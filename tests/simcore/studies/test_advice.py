"""What a language model is told, how its replies are read, and where a key may go."""

import pytest

from simcore.errors import HeadtailError
from simcore.studies.advice import message_for, read_reply
from simcore.studies.language_model import ChatServer
from simcore.studies.questions import RELATION, SENSE, SIMILARITY, Answer, Question

SIGNED = Question(
    "How?", (Answer("-1", "1"), Answer("1", "Up"), Answer("1.5", "Up", good=True)), "interval"
)


@pytest.mark.parametrize(
    ("question", "reply", "advice"),
    [
        (SENSE, "good sure", ("good", "sure")),
        (SENSE, " **Bad**, unsure.\n", ("bad", "unsure")),
        (SENSE, 'Answer: "good"', ("good", "")),
        (SENSE, "<think>Good? No.</think>\nbad (sure)", ("bad", "sure")),
        (RELATION, "Same kind", ("sibling", "")),
        (RELATION, "- antonym (Opposite)", ("antonym", "")),
        (RELATION, "Unrelated.", ("unrelated", "")),
        (SIMILARITY, "4.", ("4", "")),
        (SIGNED, "-1", ("-1", "")),
        (SIGNED, "1", ("1", "")),
        (SIGNED, "1.5", ("1.5", "")),
    ],
)
def test_a_reply_that_is_an_answer_is_read(question, reply, advice):
    assert read_reply(reply, question) == advice


@pytest.mark.parametrize(
    ("question", "replies"),
    [
        (
            SENSE,
            ["", "not good", "good or bad", "Good question! Hm.", "good?", "<think>good", "sure"],
        ),
        (SIMILARITY, ["4.5", "4,5", "3-4", "7", "-1", ".5", "4 out of 10"]),
        (SIGNED, ["Up"]),
    ],
)
def test_no_answer_is_guessed(question, replies):
    assert [reply for reply in replies if read_reply(reply, question)] == []


def test_the_model_sees_the_tags_and_sentences_that_annotators_see():
    examples = {"head": {"tag": "noun", "sentences": [["Two ", "cups", " fell."]]}}

    assert message_for("{pair}", "cup", "mug", examples).splitlines() == [
        "First word: cup (noun)",
        "Example: Two cups fell.",
        "Second word: mug",
    ]


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("", "whole address"),
        ("localhost:8000/v1", "whole address"),
        ("http://localhost:port/v1", "whole address"),
        ("http://me:secret@localhost/v1", "no password"),
        ("http://localhost/v1?key=secret", "no password"),
        ("http://elsewhere.invalid/v1", "only over https"),
    ],
)
def test_an_unfit_address_is_refused_before_any_connection(url, cause):
    with pytest.raises(HeadtailError, match=cause) as refusal:
        ChatServer(url, "secret", timeout=1, retries=0)
    assert "secret" not in str(refusal.value)
