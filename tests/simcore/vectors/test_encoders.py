"""Encoding words with a real model."""

import json
import re

import numpy as np
import pytest

import simcore
from simcore.vectors.encoders import installed_models

sentence_transformers = pytest.importorskip("sentence_transformers")
MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def test_a_model_is_loaded_by_name_or_from_a_folder_but_its_code_never_runs(tmp_path):
    words = ["automobile", "dog", "ice_cream", "car", "foot#ball"]
    vectors = simcore.embed(words, MODEL)
    assert simcore.rank(vectors).neighbours("car")[0].tail == "automobile"
    assert vectors.recipe["model"] == MODEL
    assert re.fullmatch("[0-9a-f]{40}", vectors.recipe["revision"])
    assert MODEL in installed_models()

    model = sentence_transformers.SentenceTransformer(MODEL, local_files_only=True)
    expected = model.encode(["automobile", "dog", "ice cream", "car", "football"])
    np.testing.assert_allclose(vectors.matrix, expected, atol=1e-5)
    model.save(str(folder := tmp_path / "mine"), create_model_card=False)
    from_folder = simcore.embed(words, folder)
    np.testing.assert_allclose(from_folder.matrix, expected, atol=1e-5)
    assert from_folder.recipe["revision"].startswith("sha256:")

    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\nclass Pooling: ...")
    modules = json.loads((folder / "modules.json").read_text())
    modules[1]["type"] = "own.Pooling"
    (folder / "modules.json").write_text(json.dumps(modules))
    with pytest.raises(simcore.HeadtailError, match="code of its own"):
        simcore.embed(words, folder)
    assert not (tmp_path / "ran").exists()


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(simcore.HeadtailError, match="cannot be loaded"):
        simcore.embed(["cat"], tmp_path)
