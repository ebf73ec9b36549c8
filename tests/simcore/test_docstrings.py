"""Every public name of the library is documented, with an example that works."""

import doctest
import inspect
import re
from operator import attrgetter
from pathlib import Path

import numpy as np
import pytest

import simcore

METHODS = [
    f"{owner.__name__}.{name}"
    for owner in (simcore.Counts, simcore.Table, simcore.Thesaurus, simcore.Vectors)
    for name, member in vars(owner).items()
    if not name.startswith("_") and (inspect.isfunction(member) or isinstance(member, classmethod))
]


@pytest.mark.parametrize("name", [*simcore.__all__, *METHODS])
def test_a_public_name_has_its_sections_and_a_working_example(name, tmp_path, monkeypatch):
    if name == "read_wordnet":
        pytest.importorskip("wn")
    if name == "embed":
        pytest.importorskip("sentence_transformers")
    public = attrgetter(name)(simcore)
    text = inspect.cleandoc(public.__doc__ or "")
    _, *parts = re.split(r"^(\w+)\n-+\n", text, flags=re.M)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    assert {"Parameters", "Examples"} <= sections.keys()
    if not inspect.isclass(public) and inspect.signature(public).return_annotation is not None:
        assert "Returns" in sections
    if public is not simcore.HeadtailError:
        described = re.findall(
            r"\w+", " ".join(re.findall(r"^\S[^:\n]*", sections["Parameters"], re.M))
        )
        assert set(described) == set(inspect.signature(public).parameters) - {"self"}

    monkeypatch.chdir(tmp_path)
    names = {"simcore": simcore, "np": np, "Path": Path}
    examples = doctest.DocTestParser().get_doctest(text, names, name, None, 0)
    outcome = doctest.DocTestRunner(verbose=False).run(examples)
    assert outcome.attempted and not outcome.failed
