import pytest

from simcore.words import capitalised, compound_parts, split_tags


@pytest.mark.parametrize("tag", ["#NN", "_NOUN", "/N", "|NOUN", "-n", "#n", ".n"])
def test_tags_are_split_off_a_tagged_vocabulary(tag):
    words = ["mouse", "C#", "vero#uudistus", "m/s", "ice_cream", "Paris"]
    tagged = [word + tag for word in words]
    split = split_tags(tagged)
    assert (split.words, split.tags) == (words, [tag[1:]] * 6)
    assert capitalised(tagged).tolist() == [False, True, False, False, False, True]


@pytest.mark.parametrize(
    "words",
    [["vero#uudistus", "työ#aika", "kesä#yö"], ["C#", "F#"], ["TCP/IP", "mouse"], ["#NN"], []],
)
def test_other_vocabularies_stay_as_they_are(words):
    split = split_tags(words)
    assert split.words == words
    assert not any(split.tags)


def test_the_tag_of_a_name_marks_a_name():
    assert capitalised(["paris#NP", "town#NN"]).tolist() == [True, False]


def test_compound_marks_stand_between_other_characters():
    assert compound_parts("vero#uudistus|työ_ryhmä") == ["vero", "uudistus", "työ", "ryhmä"]
    assert [compound_parts(word) for word in ("C#", "_", "#tag")] == [["C#"], ["_"], ["#tag"]]
