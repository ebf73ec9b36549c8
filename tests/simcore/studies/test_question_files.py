import io

import pytest

from simcore.errors import HeadtailError, InputError
from simcore.studies.question_files import as_toml, question_from, read_question
from simcore.studies.questions import BUILT_IN

SCALE = """\
prompt = "Kuinka lähellä {sanat} ovat?"  # a { in a comment
level = "ordinal"
answers = [
  { value = "1", label = "Unrelated" },
  { value = 2, label = "Related", help = "omena ja \\"pöytä\\"" },
  { value = "3", good = true },
]
"""
AS_TABLES = """\
prompt = "Close?"

[[answers]]
value = "no"

[[answers]]
good = true
value = "No"
"""


def read(text, encoding="utf-8"):
    return read_question(io.BytesIO(text.encode(encoding)), "q.toml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_question_is_read_however_it_was_saved(encoding):
    question = read(SCALE.replace("\n", "\r\n"), encoding)

    assert (question.values, question.good, question.level) == (("1", "2", "3"), ("3",), "ordinal")
    assert [answer.label for answer in question.answers] == ["Unrelated", "Related", "3"]
    assert question.answers[1].help == 'omena ja "pöytä"'
    assert read(as_toml(question)) == question


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_copy_of_a_built_in_question_is_that_question(name):
    assert read(as_toml(BUILT_IN[name])) == question_from(name) == BUILT_IN[name]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (SCALE.replace('"ordinal"', "ordinal"), 2, "not valid TOML"),
        (SCALE.removesuffix("]\n"), 6, "not valid TOML"),
        (SCALE.replace("ordinal", "ratio"), 2, "nominal, ordinal or interval"),
        (SCALE.replace("level", "levle"), 2, "no key “levle”"),
        (SCALE.replace("help", "hint"), 5, "Answer 2: There is no key “hint”"),
        (SCALE.replace('"3"', '"1"'), 6, "given twice"),
        (SCALE.replace('value = "3", ', ""), 6, "value is missing"),
        (SCALE.replace("true", '"yes"'), 6, "true or false"),
        (SCALE.replace("true", "false"), 3, "must count as good"),
        ('prompt = "?"\nanswers = ["a", "b"]', 2, "Write each answer like"),
        (AS_TABLES, 8, "given twice"),
        ("", None, "prompt is missing"),
        pytest.param("#" * 200_000, None, "past the limit", id="long"),
    ],
)
def test_a_bad_file_gets_its_line_and_cause(text, line, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        read(text)

    assert refusal.value.line == line


def test_an_unknown_name_gets_the_choices():
    with pytest.raises(HeadtailError, match="sense, relation, similarity, or give a TOML file"):
        question_from("relations")
