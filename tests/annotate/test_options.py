"""One declaration gives a form, a command and an API body the same default and limits."""

from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.http import Http404
from pydantic import ValidationError

from annotate.api.bodies import body_of
from annotate.forms.fields import Form
from annotate.management.arguments import add_options
from annotate.models import Table
from annotate.options.values import values_of
from simcore.errors import HeadtailError
from simcore.options import Options, option, options_of


class Example(Options):
    top: int = option(10, "Keeps 100% of these.", least=1, most=99)
    tables: Sequence[Table] = option((), flag="table")
    guide: Path | None = option(None)


class ExampleForm(Form):
    options = options_of(Example)


ExampleIn = body_of("ExampleIn", options_of(Example))


def from_command(*words):
    parser = ArgumentParser()
    add_options(parser, options_of(Example))
    assert "Keeps 100% of these. Default: 10." in parser.format_help()
    given = vars(parser.parse_args(words))
    return Example(**values_of(options_of(Example), given, lambda kind, name: kind.named(name)))


@pytest.fixture
def owner(db):
    owner = User.objects.create(username="owner")
    for name in ("a", "b"):
        Table.objects.create(owner=owner, name=name)
    return owner


def test_the_default_is_the_same_everywhere(owner):
    assert from_command().top == ExampleForm(user=owner)["top"].initial == ExampleIn().top == 10


@pytest.mark.parametrize("top", [0, 100])
def test_the_limits_are_the_same_everywhere(owner, top):
    with pytest.raises(HeadtailError, match="at least 1 and at most 99"):
        from_command("--top", str(top))
    with pytest.raises(HeadtailError, match="at least 1 and at most 99"):
        Example(top=top)
    with pytest.raises(ValidationError):
        ExampleIn(top=top)
    assert list(ExampleForm({"top": top}, user=owner).errors) == ["top"]


def test_a_repeated_option_names_stored_work(owner):
    tables = list(Table.objects.order_by("name"))
    form = ExampleForm({"top": 1, "tables": ["a", "b"]}, user=owner)

    assert from_command("--table", "a", "--table", "b").tables == tables
    assert ExampleIn(tables=["a", "b"]).values_for(owner)["tables"] == tables
    assert form.is_valid()
    assert list(form.cleaned_data["tables"]) == tables


def test_forms_and_the_api_offer_only_work_that_the_user_may_see(owner):
    other = User.objects.create(username="other")
    Table.objects.create(owner=other, name="own")

    assert "tables" in ExampleForm({"top": 1, "tables": ["a"]}, user=other).errors
    with pytest.raises(Http404):
        ExampleIn(tables=["a"]).values_for(other)


def test_a_request_cannot_name_a_file_on_the_server():
    with pytest.raises(ValidationError, match="guide"):
        ExampleIn(guide="guide.txt")
