import random
from collections import Counter

import numpy as np
import pytest

from simcore import Counts, HeadtailError, rank, read_counts, read_table
from simcore.counts.files import counts_frame
from simcore.counts.matrix import MOST_COUNT
from simcore.files import text


@pytest.fixture
def written(tmp_path):
    def written(content, name="counts.tsv"):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return tmp_path / name

    return written


def test_batches_add_up_as_one_file(written, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 500)
    rng = random.Random(0)
    rows = [
        (f"ä{rng.randrange(90)}", f"a{rng.randrange(90)}", rng.randrange(3)) for _ in range(300)
    ]
    cells = Counter()
    for word, attribute, count in rows:
        cells[word, attribute] += count
    counts = read_counts(written("".join("{}\t{}\t{}\n".format(*row) for row in rows)))

    assert counts_frame(counts).rows() == sorted((*cell, n) for cell, n in (+cells).items())
    assert counts.attributes == sorted({attribute for _, attribute in +cells})
    empty = {word for word, _ in cells} - set(counts.words)
    assert empty and all("has no attributes" in counts.why_dropped(word) for word in empty)


def test_byblos_compact_rows_are_read_without_what_it_filtered(written):
    rows = "apple\tamod:red\t3\t___FILTERED___\t9\tdobj:eat\t7\npear\tdobj:eat\t2\n"
    counts = read_counts(written(rows + "___FILTERED___\tamod:odd\t4\n", "a.events.filtered"))
    assert counts_frame(counts).rows() == [
        ("apple", "amod:red", 3),
        ("apple", "dobj:eat", 7),
        ("pear", "dobj:eat", 2),
    ]
    assert counts.report["dropped"][0]["count"] == 2


@pytest.mark.parametrize(
    ("read", "name", "readable"),
    [
        (read_counts, "a.events", "a.events.strings"),
        (read_counts, "a.events.filtered", "a.events.filtered.strings"),
        (read_table, "a.sims", "a.sims.neighbours.strings"),
        (read_table, "a.sims.neighbours", "a.sims.neighbours.strings"),
    ],
)
def test_byblos_number_coded_files_are_refused(written, read, name, readable):
    with pytest.raises(HeadtailError, match=f"numbers in place of words. Use {readable},"):
        read(written("1\t1\t3\t2\t7\n1\t3\t2\t-1\t1\n", name))


def test_a_tag_does_not_make_a_word_a_name(written):
    counts = read_counts(written("mouse#NN\tx\t1\nrat#NN\tx\t2\nParis#NP\tx\t1\n"))
    assert counts.is_name.tolist() == [True, False, False]


def test_counts_are_refused_past_a_limit_and_ranked_up_to_it(written):
    with pytest.raises(HeadtailError, match="line 2: count “1e39” is past the limit"):
        read_counts(written("a\tx\t1\nb\tx\t1e39\n"))
    with pytest.raises(HeadtailError, match="past the limit"):
        Counts(np.array([[1e39]]), ["a"], ["x"])
    counts = Counts(np.array([[1, 1, 0], [1, 0.5, 0], [0, 1e-9, 1]]) * MOST_COUNT, "abc", "xyz")
    for measure in ("radius", "cosine"):
        nearest = rank(counts, measure=measure).neighbours("a")[0]
        assert nearest.tail == "b" and np.isfinite(nearest.score), measure
