"""The frames that a notebook really holds."""

import pytest

import simcore

pd = pytest.importorskip("pandas")
ROWS = pd.DataFrame(
    {
        "Head": "cat",
        "Tail": ["dog", "dog", "tax", "tax"],
        "Annotator": ["first", "second"] * 2,
        "Sense": ["good", "good", "bad", "bad"],
    }
)


@pytest.mark.parametrize(
    "frame",
    [
        ROWS.pivot(index=["Head", "Tail"], columns="Annotator", values="Sense"),
        ROWS.set_index("Annotator"),
        ROWS.set_index("Head", drop=False),
    ],
)
def test_a_named_index_counts_as_columns(frame):
    study = simcore.read_judgments(frame)

    assert len(study.judgments) == 4
    assert simcore.make_labels(study)["Tail", "Sense"].rows() == [("dog", "good"), ("tax", "bad")]


@pytest.mark.parametrize(
    "frame, cause",
    [
        (pd.concat([ROWS, ROWS["Sense"]], axis=1), "each column needs one name"),
        (ROWS.pivot(index=["Head", "Tail"], columns="Annotator"), "each column needs one name"),
        (ROWS["Head"], "as a pandas or polars DataFrame"),
    ],
)
def test_an_unclear_frame_is_refused_with_the_cause(frame, cause):
    with pytest.raises(simcore.HeadtailError, match=cause):
        simcore.read_judgments(frame)


@pytest.mark.parametrize("step", ["measure_agreement", "make_labels", "train_model"])
def test_a_frame_in_place_of_a_study_names_the_missing_step(step):
    with pytest.raises(simcore.HeadtailError, match="read_judgments"):
        getattr(simcore, step)(ROWS)
