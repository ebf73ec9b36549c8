"""A page names a form's field where a command names its flag."""

import ast
import re
from pathlib import Path

import pytest
from django.core.management import CommandError, get_commands, load_command_class

import annotate.urls  # noqa: F401 (It loads every form.)
from annotate.forms.fields import Form, as_form_error
from annotate.forms.refusals import naming_fields, refuse
from annotate.forms.tables import CorpusForm
from annotate.models import Job
from simcore.errors import HeadtailError, InputError, quoted
from simcore.hints import flags_in, renamed
from simcore.options import Option

ROOT = Path(__file__).parents[2]
FLAG = re.compile(r"(?<![\w-])--[a-z]")
# No page can reach these.
FOR_COMMANDS_ONLY = (
    "annotate/cli.py",
    "annotate/management/",
    "annotate/server/",
    "annotate/services/maintenance/backups.py",
    "annotate/services/studies/advisers.py",
    "simcore/studies/language_model.py",
)


def texts_in(node):
    """Yield each string but the docstrings, with an x for each value that is filled in."""
    if isinstance(node, ast.JoinedStr):
        yield "".join(part.value if isinstance(part, ast.Constant) else "x" for part in node.values)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        for child in ast.iter_child_nodes(node):
            yield from texts_in(child)


@pytest.fixture(scope="module")
def messages():
    paths = [path for package in ("annotate", "simcore") for path in (ROOT / package).rglob("*.py")]
    sources = {path.relative_to(ROOT).as_posix(): path.read_text("utf-8") for path in paths}
    found = [
        (name, text)
        for name, source in sources.items()
        if FLAG.search(source) and not name.startswith(FOR_COMMANDS_ONLY)
        for text in texts_in(ast.parse(source))
        if FLAG.search(text)
    ]
    assert len(found) > 15
    return found


def test_no_message_in_the_source_shows_a_flag_on_a_page(messages):
    left = [(name, text) for name, text in messages if FLAG.search(naming_fields(text))]

    assert left == [], "simcore/hints.py says how a message points to an option."


def test_every_flag_in_a_message_is_one_that_a_command_takes(messages):
    names = [name for name, app in get_commands().items() if app == "annotate"]
    parsers = [load_command_class("annotate", name).create_parser("", name) for name in names]
    taken = set(re.findall(r"--([a-z-]+)", " ".join(parser.format_help() for parser in parsers)))

    assert {flag for _, text in messages for flag in flags_in(text)} <= taken


def test_every_message_stands_beside_the_field_that_it_points_to(messages):
    for _, text in messages:
        for flag in flags_in(text):
            option = Option(name="field", label="Its label", flag=flag)
            form = type("OneField", (Form,), {"options": [option]})(data={})

            refuse(form, text)

            assert list(form.errors) == ["field"] and "(“Its label”" in form.errors["field"][0]


@pytest.mark.parametrize(
    "message",
    [
        str(InputError("mine (--columns).tsv", 3, "the count is empty.")),
        str(InputError("--columns", None, "the file is empty.")),
        f"{quoted('a word (--columns) here')} is paired with itself.",
    ],
)
def test_a_users_own_text_is_not_altered(message):
    assert renamed(message, {"columns": "Columns"}) == message
    assert renamed(f"{message} Name them (--columns).", {}) == f"{message} Name them."


def test_a_check_inside_a_form_names_the_field_too(db):
    class Strict(CorpusForm):
        def clean(self):
            with as_form_error():
                raise HeadtailError("Keep the sentences (--no-sentences, --threads 2).")

    form = Strict(data={})

    label = form["drop_sentences"].label
    assert form.errors["drop_sentences"] == [f"Keep the sentences (“{label}”)."]


def test_a_job_without_a_form_and_a_refusal_page_name_the_field(signed_in, owner, monkeypatch):
    message = "Lower the cut-off (--min-frequency 1)."
    worded = f"Lower the cut-off (“{CorpusForm()['min_frequency'].label}”: 1)."
    job = Job.objects.create(owner=owner, state="failed", message=message, arguments={})
    assert worded in signed_in.get(job.get_absolute_url()).text

    def refuse_it(job):
        raise HeadtailError(message)

    monkeypatch.setattr("annotate.services.jobs.queue.queue", refuse_it)
    assert worded in signed_in.post(job.get_absolute_url(), {"queue": ""}).text


def test_a_command_still_names_its_flag(command, tmp_path):
    (path := tmp_path / "text.txt").write_text("the cat sat\n")

    with pytest.raises(CommandError, match=r"\(--parse "):
        command("count", "mine", path)
