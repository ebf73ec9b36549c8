"""Quicker runs, for the many tests that need a run but are not about the models themselves."""

from functools import cache

import pytest


@cache
def _spaces_of_toy(toy_table):
    from simcore.features.spaces import prepare

    return prepare(toy_table.counts)


@pytest.fixture
def full_training():
    """Ask for this in order to train just as the product does, as in another process."""


@pytest.fixture(autouse=True)
def _quick_training(request, monkeypatch):
    """Use a smaller forest and fewer folds, and prepare the toy counts' spaces only once.

    A bundle's many PDF figures get the kind of font that is quicker to embed.
    """
    if not {"db", "transactional_db"} & set(request.fixturenames):
        return
    if "toy_table" not in request.fixturenames or "full_training" in request.fixturenames:
        return
    from simcore.features.spaces import prepare
    from simcore.figures import painting

    toy_table = request.getfixturevalue("toy_table")

    def prepared(counts, progress):
        toy = toy_table.counts
        has_its_names = (counts.words, counts.attributes) == (toy.words, toy.attributes)
        is_toy = has_its_names and not (counts.matrix != toy.matrix).nnz
        return _spaces_of_toy(toy_table) if is_toy else prepare(counts, progress)

    monkeypatch.setattr("annotate.services.runs.features.prepare", prepared)
    monkeypatch.setattr("simcore.runs.classifiers.TREES", 3)
    monkeypatch.setattr("simcore.runs.validation.FOLDS", 3)
    monkeypatch.setitem(painting._STYLE, "pdf.fonttype", 3)
